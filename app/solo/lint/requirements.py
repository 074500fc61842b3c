"""The conditions in `metadata.openclaw`, under which OpenClaw offers a skill."""

from collections.abc import Iterator, Mapping

from solo.skill.model import Diagnostic, Requirement, Skill


def openclaw_requirements(skill: Skill) -> list[Requirement]:
    settings = _field(skill.frontmatter.get("metadata"), "openclaw")
    requires = None if _field(settings, "always") == "true" else _field(settings, "requires")
    line = skill.key_lines.get("metadata")
    found = [Requirement(name, "tool", (name,), line=line) for name in _names(requires, "bins")]
    found += [Requirement(name, "env", (name,), line=line) for name in _names(requires, "env")]
    if names := _names(requires, "anyBins"):
        found.append(Requirement(" or ".join(names), "tool", names, line=line))
    if names := _names(settings, "os"):
        found.append(Requirement(f"os {' or '.join(names)}", "os", names, line=line))
    return found


def gates(skill: Skill) -> Iterator[Diagnostic]:
    if wanted := openclaw_requirements(skill):
        message = f"OpenClaw offers the skill only with {', '.join(each.text for each in wanted)}"
        hint = "`solo validate --probe` checks this machine"
        yield Diagnostic("openclaw-gated", "note", skill.file, wanted[0].line, message, hint)


def _field(mapping: object, key: str) -> object:
    return mapping.get(key) if isinstance(mapping, Mapping) else None


def _names(mapping: object, key: str) -> tuple[str, ...]:
    value = _field(mapping, key)
    items = value if isinstance(value, list) else [value]
    return tuple(name for name in items if isinstance(name, str) and name)
