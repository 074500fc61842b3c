"""Reads a skill folder into the model. Executes nothing, and reports every fault as a diagnostic."""

import os
from dataclasses import replace
from itertools import islice
from pathlib import Path

from markdown_it.token import Token

from solo.skill import contract, declared, entry, markdown, shell
from solo.skill.bundle import Bundle
from solo.skill.compiler import Compiler
from solo.skill.config import read_config
from solo.skill.derive import derive_steps, unmentioned_scripts
from solo.skill.files import list_files, skill_file_in
from solo.skill.frontmatter import Frontmatter, read_frontmatter
from solo.skill.identity import with_keys
from solo.skill.model import Diagnostic, Skill
from solo.skill.parameters import Parameter, as_schema, read_parameters
from solo.skill.servers import declared_server
from solo.skill.yamltree import YamlLimit

MAX_BYTES = 2_000_000
MAX_STEPS = 5_000


class _Unreadable(Exception):
    def __init__(self, code: str, line: int | None, message: str, hint: str | None = None) -> None:
        self.fault = (code, line, message, hint)


def load_skill(path: Path) -> Skill:
    """Takes a skill's folder or its SKILL.md."""
    path = Path(os.path.abspath(path))
    is_file = os.path.isfile(path) or (path.name.lower() == "skill.md" and not os.path.isdir(path))
    root = path.parent if is_file else path
    file = path.name if is_file else skill_file_in(root) or "SKILL.md"
    skill = Skill(root, file, root.name, files=list_files(root))
    try:
        skill = _load(_with_text(skill))
    except YamlLimit as error:
        return _broken(skill, "limit", error.line, error.message, None)
    except _Unreadable as error:
        return _broken(skill, *error.fault)
    ordered = sorted(skill.diagnostics, key=lambda each: (each.file != file, each.line or 0))
    return replace(skill, diagnostics=tuple(ordered))


def _broken(skill: Skill, code: str, line: int | None, message: str, hint: str | None) -> Skill:
    fault = Diagnostic(code, "error", skill.file, line, message, hint)
    return replace(skill, broken=True, diagnostics=(fault,))


def _with_text(skill: Skill) -> Skill:
    path = skill.root / skill.file
    if not os.path.isfile(path):
        problem = "is a link that leads to no file" if os.path.islink(path) else "is missing"
        raise _Unreadable("missing-skill", None, f"{path} {problem}")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            message = f"{skill.file} is larger than the limit of {MAX_BYTES // 10**6} MB"
            raise _Unreadable("limit", None, message, "move reference material into other files")
        text = data.decode("utf-8-sig")
    except OSError as error:
        raise _Unreadable("unreadable", None, f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise _not_utf8(skill.file, error.object, error.start) from None
    # UTF-16 without a BOM can be valid UTF-8, with a NUL beside every letter.
    if b"\0" in data:
        raise _not_utf8(skill.file, data, data.index(b"\0"))
    faults = []
    if data.startswith(b"\xef\xbb\xbf"):
        message = "the file starts with a byte order mark, which hides the frontmatter from some hosts"
        faults.append(Diagnostic("bom", "error", skill.file, 1, message, "save it as UTF-8 without BOM"))
    if skill.file != "SKILL.md":
        message = f"hosts look for SKILL.md, and this file is named {skill.file}"
        faults.append(Diagnostic("file-name", "error", skill.file, None, message, "rename it to SKILL.md"))
    return replace(skill, text=text.replace("\r\n", "\n").replace("\r", "\n"), diagnostics=tuple(faults))


def _not_utf8(file: str, data: bytes, offset: int) -> _Unreadable:
    message = f"{file} is not UTF-8 text: byte 0x{data[offset]:02x} at position {offset}"
    return _Unreadable("not-utf8", data.count(b"\n", 0, offset) + 1, message, "save it as UTF-8")


def _load(skill: Skill) -> Skill:
    front = read_frontmatter(skill.text, skill.file)
    lines = skill.text.split("\n")
    body = "\n".join(lines[front.body_line - 1 :])
    tokens = markdown.parse_blocks(body, front.body_line)
    if line := markdown.too_deep(tokens):
        message = f"quotes or lists nest past the limit of {markdown.MAX_NESTING} levels"
        raise _Unreadable("limit", line, message)
    parameters, faults = read_parameters(tokens, lines, skill.file)
    config, config_faults = read_config(skill.root, skill.files)
    skill = replace(
        _with_metadata(skill, front, tokens),
        body=body,
        code=tuple(markdown.find_code(tokens)),
        links=tuple(markdown.find_links(tokens)),
        model=config,
        parameters=None if parameters is None else as_schema(parameters),
    )
    if front.line is None:
        message = "the file has no frontmatter, so most hosts skip this skill"
        hint = f"start it with a line of ---, `name: {skill.root.name}`, `description: ...` and ---"
        front.report("no-frontmatter", 1, message, hint)
    compiler = Compiler(Bundle(skill.root, skill.name, skill.files), skill.file)
    sections = declared.find_sections(tokens, lines)
    if front.fields.keys() >= {"trigger", "scope"} or declared.declares_steps(sections):
        skill = _with_contract(skill, front, sections, compiler)
    elif config:
        skill = replace(skill, steps=(replace(entry.model_step(config, compiler), id="1"),))
    else:
        skill = _with_derived(skill, parameters, compiler)
    _check_nesting(skill)
    faults += [*skill.diagnostics, *front.diagnostics, *config_faults, *compiler.diagnostics]
    return replace(skill, steps=with_keys(skill.steps), diagnostics=tuple(faults))


def _with_metadata(skill: Skill, front: Frontmatter, tokens: list[Token]) -> Skill:
    name, description = front.fields.get("name"), front.fields.get("description")
    if front.line is None:
        name, description = markdown.title_and_description(tokens)
    return replace(
        skill,
        name=name.strip() if isinstance(name, str) and name.strip() else skill.name,
        description=description.strip() if isinstance(description, str) else "",
        body_line=front.body_line,
        frontmatter=front.fields,
        frontmatter_line=front.line,
        key_lines=front.fields.lines,
    )


def _with_contract(
    skill: Skill, front: Frontmatter, sections: dict[str, declared.Section], compiler: Compiler
) -> Skill:
    faults = contract.Faults(skill.file)
    contract.check_fields(front, faults)
    scope = contract.read_scope(front, faults)
    requirements = contract.read_requirements(front, faults)
    steps = declared.read_steps(sections, faults)
    _check_count(len(steps))
    if steps:
        contract.check_provides(front, steps, skill.files, faults)
    return replace(
        skill,
        contract=True,
        scope=scope,
        requirements=requirements,
        steps=tuple(map(compiler.compile, steps)),
        diagnostics=(*skill.diagnostics, *faults.diagnostics),
        broken=faults.refused,
    )


def _with_derived(skill: Skill, parameters: list[Parameter] | None, compiler: Compiler) -> Skill:
    steps = list(islice(derive_steps(skill.code, compiler), MAX_STEPS + 1))
    _check_count(len(steps))
    script = None
    if parameters is not None:
        server = declared_server(skill.frontmatter)
        if script := entry.entry_script(compiler.bundle, steps, skill.body):
            steps.insert(0, entry.tool_step(parameters, script, compiler))
        elif step := entry.mcp_step(parameters, skill.name, skill.body, server):
            steps.insert(0, step)
    steps += list(islice(unmentioned_scripts(steps, compiler), max(MAX_STEPS - len(steps), 0)))
    numbered = tuple(replace(step, id=str(number)) for number, step in enumerate(steps, 1))
    return replace(skill, steps=numbered, entry=script)


def _check_nesting(skill: Skill) -> None:
    for step in skill.steps:
        if step.syntax_error and shell.parse(step.command).too_deep:
            message = f"a command nests past the limit of {shell.MAX_NESTING} levels"
            raise _Unreadable("limit", step.line, message)


def _check_count(steps: int) -> None:
    if steps > MAX_STEPS:
        message = f"the skill has more steps than the limit of {MAX_STEPS:,}"
        raise _Unreadable("limit", None, message, "split it")
