"""The frontmatter of a contract skill: trigger, scope, requires, provides and constraints."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from solo.skill.frontmatter import Frontmatter
from solo.skill.model import Diagnostic, Requirement, Severity, Step
from solo.skill.requirements import BadEntry, read_constraint, read_requirement
from solo.skill.yamltree import YamlList, YamlMap


@dataclass
class Faults:
    """The rules that a contract breaks. `refuse` is for those with no safe default: nothing may run."""

    file: str
    diagnostics: list[Diagnostic] = field(default_factory=list)
    refused: bool = False

    def report(self, code: str, line: int, message: str, hint: str, severity: Severity = "error") -> None:
        self.diagnostics.append(Diagnostic(code, severity, self.file, line, message, hint))

    def refuse(self, code: str, line: int, message: str, hint: str) -> None:
        self.report(code, line, message, hint)
        self.refused = True


def leaves_workspace(path: str) -> bool:
    depth = 0
    for part in path.split("/"):
        depth += -1 if part == ".." else part not in ("", ".")
        if depth < 0:
            return True
    return path.startswith(("/", "~", "$"))


def check_fields(front: Frontmatter, faults: Faults) -> None:
    examples = {"trigger": "three ways to ask for it", "scope": "globs such as src/**", "requires": "tools"}
    for key, example in examples.items():
        if key not in front.fields:
            hint = f"add `{key}:` to the frontmatter, with a list of {example}"
            faults.report(f"missing-{key}", front.line or 1, f"a contract skill needs `{key}`", hint)
    if "trigger" in front.fields and (count := len(dict(_entries(front, "trigger", faults)))) < 3:
        message = f"`trigger` needs three or more different phrasings, and has {count}"
        faults.report("few-triggers", front.fields.lines["trigger"], message, "add other ways to ask for it")
    # Without these, steps would see more files, or run on fewer conditions, than their author allowed.
    faults.refused |= bool(front.guessed & {"scope", "requires", "constraints"})


def read_scope(front: Frontmatter, faults: Faults) -> tuple[str, ...] | None:
    if "scope" not in front.fields or "scope" in front.guessed:
        return None
    entries = _entries(front, "scope", faults)
    hint = "name the project files that the steps need, such as src/** or package.json"
    if not entries:
        faults.refuse("invalid-scope", front.fields.lines["scope"], "`scope` names no files", hint)
    for glob, line in entries:
        if re.fullmatch(r"[*/.]+", glob) and ".." not in glob and not glob.endswith("/.*") and glob != ".*":
            faults.refuse("catch-all-scope", line, f"the scope `{glob}` takes in everything", hint)
        elif leaves_workspace(glob):
            faults.refuse("invalid-scope", line, f"the scope `{glob}` is outside the project", hint)
    return tuple(glob for glob, _ in entries)


def read_requirements(front: Frontmatter, faults: Faults) -> tuple[Requirement, ...]:
    found = []
    for key, read in (("requires", read_requirement), ("constraints", read_constraint)):
        for text, line in _entries(front, key, faults):
            try:
                requirement = read(text, line)
            except BadEntry as error:
                report = faults.report if error.meant else faults.refuse
                report(f"invalid-{key}", line, f"`{text}` is not a valid entry of `{key}`", str(error))
                if error.meant:
                    found.append(read_requirement(error.meant, line))
                continue
            if requirement:
                found.append(requirement)
            else:
                hint = "solo checks `target-os` and `min-ram`; check others in a pre_check"
                faults.report("unknown-constraint", line, f"`{text}` is not checked", hint, "warning")
    return tuple(found)


def check_provides(front: Frontmatter, steps: Iterable[Step], files: Iterable[str], faults: Faults) -> None:
    evidence = " ".join([*(f"{step.title} {step.command}" for step in steps), *files]).lower()
    for capability, line in _entries(front, "provides", faults):
        # Four letters are enough to see "deployment" in "deploy.sh"; Chinese words are mostly two characters.
        stems = [word[:4] for word in re.findall(r"[a-z0-9]{2,}|[^\W_a-z0-9]{2}", capability.lower())]
        if not any(stem in evidence for stem in stems):
            message = f"no step, title or script appears to provide `{capability}`"
            hint = "add the step, give it a `name` that says so, or remove the capability"
            faults.report("unimplemented-capability", line, message, hint, "warning")


def _entries(front: Frontmatter, key: str, faults: Faults) -> list[tuple[str, int]]:
    """A field's entries with their lines. An unquoted `- min-ram: 2GB` is a mapping, and means the same."""
    value = front.fields.get(key)
    if value is None or key in front.guessed:
        return []
    line = front.fields.lines[key]
    entries = []
    for item, at in zip(value, value.lines, strict=True) if isinstance(value, YamlList) else [(value, line)]:
        if isinstance(item, str) and item.strip():
            entries.append((item.strip(), at))
        elif isinstance(item, YamlMap) and key != "scope" and all(isinstance(v, str) for v in item.values()):
            entries += [(f"{name}: {text}", item.lines[name]) for name, text in item.items()]
        else:
            report = faults.report if key in ("trigger", "provides") else faults.refuse
            report(f"invalid-{key}", at, f"each entry of `{key}` must be text", 'write a list of `- "text"`')
    return entries
