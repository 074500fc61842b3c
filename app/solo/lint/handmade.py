"""Flags given to a script that has no argparse parser, judged by its text alone."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from solo.skill.model import Skill
from solo.skill.programs import INTERPRETERS, extension
from solo.skill.reading import read_text
from solo.skill.usage import Misuse

READS_ARGUMENTS = r"argv|ARGV|\b(?:Deno|Bun)\.args|\$\{?[1-9@*#]|getopts|parseArgs|\bclick\b|commander"
SPELLED_FLAG = r"""["']--[a-z][\w-]*["' =]|--[a-z][\w-]*\)"""
# The script hands its words on, or takes flags that it never spells out.
UNKNOWABLE = (
    r"\$\{?[@*]|\+=\(|ArgumentParser|\.\.\.\w*(?:args|argv|rest)|[*+] *(?:sys\.)?argv|os\.exec"
    r"|(?i:starts_?with)\(.--?.\).*\n?.*(?:slice|substring|replace|strip|\[2:)|ignore_unknown|allowUnknown"
    r"|\b(?:typer|fire|absl|hydra|tyro|cyclopts|docopt|runpy|unittest|pytest|yargs|minimist|parseArgs)\b"
)


def unmentioned_flags(skill: Skill, script: str, words: Sequence[str]) -> Iterator[Misuse]:
    flags = [match[0] for word in words if (match := re.match(r"--[a-z][\w-]+(?==|$)", word))]
    if not flags or "--" in words or extension(script) not in INTERPRETERS:
        return
    own = read_text(skill.root / script)
    if all(flag in own for flag in flags):
        return
    source = _with_helpers(skill, script, own)
    reads = re.search(READS_ARGUMENTS, source)
    if not source.strip() or re.search(UNKNOWABLE, source) or (reads and not re.search(SPELLED_FLAG, source)):
        return
    hint = "the flag is nowhere in its source" if reads else "it never reads its command line"
    for flag in flags:
        if flag not in source and flag not in ("--help", "--version"):
            yield Misuse("unknown-flag", flag, f"has no {flag}", hint)


def _with_helpers(skill: Skill, script: str, source: str) -> str:
    """The script's text, and that of each bundled script that it may import or start."""
    named = set(re.findall(r"[\w-]+", source))
    named.discard("scripts")
    others = [file for file in skill.files if extension(file) in INTERPRETERS and file != script]
    helpers = [file for file in others if named.intersection(posixpath.splitext(file)[0].split("/")[-2:])]
    return "\n".join([source, *(read_text(skill.root / file) for file in helpers)])
