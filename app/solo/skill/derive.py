"""Derives steps from the commands that an ordinary skill shows its reader."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from solo.skill import programs
from solo.skill.blocks import Chunk, split_block
from solo.skill.bundle import Bundle
from solo.skill.compiler import Compiler
from solo.skill.model import Code, Input, Step
from solo.skill.quoting import literal
from solo.skill.shell import parse
from solo.skill.template import File, Slot

_SHELL = {"bash", "sh", "shell", "zsh", "console", "shell-session", "shellscript"}
_UNTAGGED = {"", "text", "txt", "plaintext"}
# A slash command, a sentence or a line of output, where a command should stand.
_NOT_A_COMMAND = re.compile(
    r"/[\w:-]+(?:\s|$)|[A-Z][a-z]+(?:[:,']| [a-z]+ [a-z]| ?$)|[^\x00-\x7f]|[-*+>|}\])]|\d+[.)]? |\.\.\.$|\w+: |//"
)
_OUTPUT_LABEL = re.compile(
    r"(?:^\W*(?:(?:expected|example|sample) )?(?:output|result)s?|\b(?:prints|outputs|should see)|输出(?:示例|结果)?)\W*$",
    re.I,
)
_RUN = re.compile(
    r"(?:\b(?:run|runs|running|re-?run|execute|invoke|call)\b(?:\W+\w+){0,3}|运行\w{0,4}|执行\w{0,4})\W*$",
    re.I,
)
_OFFERS = re.compile(r"(?:^|[:：]|\b(?:with|using|use|via|then)|使用|用)[\s*]*$", re.I)
_SCRIPT_FOLDER = re.compile(
    r"(?:(?:scripts?|bin|tools)/(?:(?!(?:lib|tests?|vendor|templates?)/)[^/]+/)*)?[^/]+"
)
_NOT_A_SCRIPT = re.compile(r"[_.].*|test_.*|conftest\.py|setup\.py|.*[._](?:test|spec|config|min|d)\.\w+")


def derive_steps(code: Sequence[Code], compiler: Compiler) -> Iterator[Step]:
    found = [(index, chunks) for index, each in enumerate(code) if (chunks := _chunks(each, compiler.bundle))]
    shown = {chunk.text for index, chunks in found if code[index].language is not None for chunk in chunks}
    for index, chunks in found:
        source = code[index]
        if source.language is None:
            # Prose often repeats a command, to talk about it.
            if source.text in shown:
                continue
            shown.add(source.text)
        elif output := _labelled_output(code[index + 1 : index + 2]):
            chunks[-1] = replace(
                chunks[-1], output=chunks[-1].output or (output if len(chunks) == 1 else None)
            )
        previous = None
        for chunk in chunks:
            step = compiler.compile(_step(source, chunk))
            previous = replace(step, variant=True) if previous and _is_variant(step, previous) else step
            yield previous


def unmentioned_scripts(steps: Sequence[Step], compiler: Compiler) -> Iterator[Step]:
    words = {programs.base_name(word) for step in steps for call in step.calls for word in call.argv}
    run = {script for step in steps for script in step.scripts}
    for path in bundled_scripts(compiler.bundle):
        name = programs.base_name(path)
        if path in run or (name in words and len(compiler.bundle.by_name[name]) == 1):
            continue
        step = compiler.compile(
            Step("", "", "derived", path, invocation(path), manual="no command mentions it")
        )
        assert step.template
        arguments = Slot("", Input(f"{path} arguments", required=False), many=True)
        yield replace(step, template=replace(step.template, parts=(*step.template.parts, " ", arguments)))


def bundled_scripts(bundle: Bundle) -> list[str]:
    """The files that are there to be run, as far as their names tell."""

    def is_script(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        in_package = "/" in folder and f"{folder}/__init__.py" in bundle.files
        runnable = programs.extension(name) in programs.INTERPRETERS or (
            "." not in name and folder in ("scripts", "bin") and name.islower()
        )
        return runnable and not in_package and not _NOT_A_SCRIPT.fullmatch(name)

    return sorted(path for path in bundle.files if _SCRIPT_FOLDER.fullmatch(path) and is_script(path))


def invocation(script: str) -> str:
    interpreter = programs.INTERPRETERS.get(programs.extension(script))
    path = literal(f"./{script}" if script.startswith("-") else script)
    return f"{interpreter} {path}" if interpreter else path


def _step(code: Code, chunk: Chunk) -> Step:
    line = code.line + chunk.row
    return Step(
        id="",
        key="",
        kind="derived",
        title=chunk.title or code.heading or chunk.text.partition("\n")[0],
        command=chunk.text,
        line=line,
        end_line=line + chunk.text.count("\n"),
        manual="it is labelled as a bad example" if code.bad or chunk.bad else None,
        expected_output=chunk.output,
    )


def _is_variant(step: Step, previous: Step) -> bool:
    """Another way to call the same script, unless it goes on from what that call made."""
    parts = step.template.parts if step.template else ()
    if any(isinstance(part, File) and part.maker for part in parts):
        return False
    follows = step.title != previous.title and re.match(r"(?:step \d|then\b|第.步|然后)", step.title, re.I)
    return bool(step.scripts) and step.scripts == previous.scripts and not follows


def _labelled_output(following: Sequence[Code]) -> str | None:
    return next((code.text.strip("\n") for code in following if _is_output(code)), None)


def _is_output(code: Code) -> bool:
    return code.language is not None and len(code.lead) < 60 and bool(_OUTPUT_LABEL.search(code.lead))


def _chunks(code: Code, bundle: Bundle) -> list[Chunk]:
    if code.language is None:
        text = code.text.removeprefix("$ ")
        # Claude Code runs !`command` itself when it loads the skill.
        return [Chunk(text, 0)] if not code.lead.endswith("!") and _is_meant(text, code, bundle) else []
    if code.language in _SHELL:
        if _is_output(code) and not _starts_as_command(code.text.lstrip("$ \n"), bundle):
            return []
        return [chunk for chunk in split_block(code.text) if _is_command(chunk.text, bundle)]
    return _untagged(code, bundle) if code.language in _UNTAGGED and not _is_output(code) else []


def _is_command(text: str, bundle: Bundle) -> bool:
    return not _NOT_A_COMMAND.match(text) or _starts_as_command(text, bundle) or parse(text).stateful


def _untagged(code: Code, bundle: Bundle) -> list[Chunk]:
    lines = [line.strip().removeprefix("$ ") for line in code.text.split("\n")]
    meant = [row for row, line in enumerate(lines) if _is_meant(line.rstrip("\\ "), code, bundle)]
    if not meant:
        return []
    first = next(line for line in lines if line and not line.startswith("#"))
    if _starts_as_command(first, bundle) or first == lines[meant[0]]:
        chunks = split_block(code.text)
        rows = set(meant)
        return [
            chunk
            for chunk in chunks
            if not rows.isdisjoint(range(chunk.row, chunk.row + chunk.text.count("\n") + 1))
            or (programs.COMMON.fullmatch(chunk.text.split()[0]) and _is_command(chunk.text, bundle))
        ]
    # Prose or a diagram, with a command here and there.
    chunks = []
    for row in meant:
        last = next((n for n in range(row, len(lines)) if not lines[n].endswith("\\")), row)
        if row == 0 or not lines[row - 1].endswith("\\"):
            chunks += [replace(chunk, row=row) for chunk in split_block("\n".join(lines[row : last + 1]))[:1]]
    return chunks


def _starts_as_command(text: str, bundle: Bundle) -> bool:
    first = "".join(text.split(maxsplit=1)[:1])
    is_script = bundle.find_script(first.strip("\"'"))
    return bool(programs.COMMON.fullmatch(first) or re.match(r"[A-Z_]+=", first) or is_script)


def _is_meant(text: str, code: Code, bundle: Bundle) -> bool:
    """Whether text that no shell fence vouches for is a command for the reader to run."""
    if not text or text.startswith("#") or (" " not in text and not _RUN.search(code.lead[-60:])):
        return text.startswith("./") and code.language is not None and bool(bundle.find_script(text))
    told = bool(_RUN.search(code.lead[-60:]))
    if _invokes_script(text, bundle, told):
        return True
    if not code.numbered or code.bad or not _is_command(text, bundle):
        return False
    first, _, rest = text.partition(" ")
    if programs.COMMON.fullmatch(first):
        alone = first in ("make", "pytest", "ls", "pwd", "date", "mypy", "yarn")
        return (told and alone) or (bool(rest) and (told or bool(_OFFERS.search(code.lead[-60:]))))
    is_call = re.fullmatch(r"(?:\./[\w./-]+|[a-z][a-z0-9-]*)", first) and not re.search(r"\w\(| = ", text)
    just_told = re.search(r"(?:\brun|\bexecute|运行|执行)\W*$", code.lead[-20:], re.I)
    return bool(just_told and is_call and (rest or "/" in first))


def _invokes_script(text: str, bundle: Bundle, told: bool) -> bool:
    names = re.findall(r"[^\s/\"'`;|&()]+", text)
    if bundle.by_name.keys().isdisjoint(names) and " -m " not in text:
        return False
    for words in parse(text).commands:
        argv = [word.text for word in words]
        target = programs.target(argv)
        if target is None:
            continue
        is_module = target > 0 and argv[target - 1] == "-m"
        match = bundle.find_script(argv[target].replace(".", "/") + ".py" if is_module else argv[target])
        if match and not (is_module and match.by_name) and target:
            return True
        runnable = programs.extension(argv[target]) in (*programs.INTERPRETERS, "")
        # A path followed by a dash, an arrow or a remark is a row of a listing.
        listed = re.match(r"\S+(?:\s{2,}(?!-)|\s+(?:[-–—→←:(#]+\s|[(（]|[^\x00-\x7f]))", text)
        if match and not is_module and runnable and not listed and (told or len(argv) > 1):
            return True
    return False
