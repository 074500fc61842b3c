"""Applies the hosts' rules to one skill."""

import codecs
import functools
import json
import re
from collections.abc import Iterable
from dataclasses import replace

from solo.lint.hosts import BAD_YAML, GRADED, HOSTS, ODDITIES, WORST_LAST, Host, Verdict, degraded
from solo.skill.model import Diagnostic, Skill
from solo.skill.reading import read
from solo.skill.yamltree import YamlError, YamlMap, read_yaml


def verdicts(skill: Skill, diagnostics: Iterable[Diagnostic]) -> dict[str, Verdict]:
    odd = [d for d in diagnostics if d.code in ODDITIES]
    return {name: _verdict(skill, name, odd) for name in HOSTS}


def graded(skill: Skill, d: Diagnostic) -> Diagnostic:
    if d.code not in GRADED or not _in_frontmatter(skill, d):
        return d
    minded = any(effect(skill, host, d) for host in HOSTS.values() if host.version)
    # A contract's fields decide what runs, so they must be exact whatever the hosts do.
    is_rule = skill.contract and d.severity == "error"
    return replace(d, severity="error" if minded or is_rule else "warning")


def effect(skill: Skill, host: Host, d: Diagnostic) -> Verdict | None:
    if d.code in GRADED and not _in_frontmatter(skill, d):
        return None
    if d.code not in host.rules:
        return None if host.version else Verdict("unknown", f"its docs do not cover {d.code}")
    lines = skill.key_lines
    key = max(lines, key=lambda name: lines[name] if lines[name] <= (d.line or 0) else 0, default="")
    if d.code in host.only_in and key not in host.only_in[d.code]:
        return None
    if d.code in BAD_YAML and _can_repair(skill, host):
        return None
    after = (d.line or 0) > skill.key_lines.get("description", 0)
    if d.code == "dashes-in-value" and after and "---" not in skill.description:
        return None
    if d.code == "not-utf8" and host.reads_utf16 and read(skill.root / d.file).startswith(codecs.BOM_UTF16):
        return None
    return host.rules[d.code]


def described(skill: Skill, host: str) -> str:
    """The text that a host has to describe the skill with, before any cut."""
    keys = ("description", "when_to_use") if host == "claude-code" else ("description",)
    texts = [text for key in keys if isinstance(text := skill.frontmatter.get(key), str)]
    return " - ".join(" ".join(text.split()) for text in texts if text.strip())


def frontmatter_lines(skill: Skill) -> list[str]:
    return skill.text.split("\n", skill.body_line)[skill.frontmatter_line or 0 : max(skill.body_line - 2, 0)]


def _verdict(skill: Skill, name: str, diagnostics: list[Diagnostic]) -> Verdict:
    host = HOSTS[name]
    found = [verdict for d in diagnostics if (verdict := effect(skill, host, d))]
    if host.description_limit and len(described(skill, name)) > host.description_limit:
        found.append(degraded(f"it cuts the description at {host.description_limit:,} characters"))
    return max(found, key=lambda verdict: WORST_LAST.index(verdict.status), default=Verdict("loads"))


def _in_frontmatter(skill: Skill, d: Diagnostic) -> bool:
    return d.file == skill.file and (d.line or 0) < skill.body_line


def _can_repair(skill: Skill, host: Host) -> bool:
    return _parses_requoted("\n".join(frontmatter_lines(skill)), host.requotes, host.reads_tabs)


@functools.lru_cache(maxsize=8)
def _parses_requoted(source: str, pattern: str, reads_tabs: bool) -> bool:
    source = re.sub(pattern, lambda m: m[1] + json.dumps(m["value"], ensure_ascii=False), source, flags=re.M)
    try:
        return isinstance(read_yaml(source.replace("\t", "  ") if reads_tabs else source), YamlMap)
    except YamlError:
        return False
