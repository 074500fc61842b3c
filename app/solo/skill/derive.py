"""Derives steps from the commands that an ordinary skill shows its reader."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from solo.skill import programs
from solo.skill.blocks import Chunk
from solo.skill.bundle import Bundle
from solo.skill.compiler import Compiler
from solo.skill.labels import labelled_reason
from solo.skill.mentions import completed
from solo.skill.model import Code, Input, Step
from solo.skill.quoting import literal
from solo.skill.selection import commands_in, is_output
from solo.skill.template import File, Slot, extended

_SCRIPT_FOLDER = re.compile(
    r"(?:(?:scripts?|bin|tools)/(?:(?!(?:lib|tests?|vendor|templates?)/)[^/]+/)*)?[^/]+"
)
_NOT_A_SCRIPT = re.compile(r"[_.].*|test_.*|conftest\.py|setup\.py|.*[._](?:test|spec|config|min|d)\.\w+")


def derive_steps(code: Sequence[Code], compiler: Compiler) -> Iterator[Step]:
    found = [
        (index, chunks) for index, each in enumerate(code) if (chunks := commands_in(each, compiler.bundle))
    ]
    shown = {chunk.text for index, chunks in found if code[index].language is not None for chunk in chunks}
    called = {
        programs.base_name(word) for _, chunks in found for chunk in chunks for word in _with_arguments(chunk)
    }
    for index, chunks in found:
        source = code[index]
        if source.language is None:
            # Prose often repeats a command, or names its script, to talk about it.
            if source.text in shown or (" " not in source.text and programs.base_name(source.text) in called):
                continue
            shown.add(source.text)
        elif output := _labelled_output(code[index + 1 : index + 2]):
            labelled = output if len(chunks) == 1 else None
            chunks[-1] = replace(chunks[-1], output=chunks[-1].output or labelled)
        previous = None
        for chunk in chunks:
            step = compiler.compile(_step(source, chunk), mention=source.language is None)
            step = completed(step, source.tail, compiler.bundle) if source.language is None else step
            previous = replace(step, variant=True) if previous and _is_variant(step, previous) else step
            yield previous


def _with_arguments(chunk: Chunk) -> list[str]:
    words = chunk.text.replace('"', "").split()
    return words if len(words) > 1 else []


def unmentioned_scripts(steps: Sequence[Step], compiler: Compiler) -> Iterator[Step]:
    words = {programs.base_name(word) for step in steps for call in step.calls for word in call.argv}
    run = {script for step in steps for script in step.scripts}
    for path in bundled_scripts(compiler.bundle):
        name = programs.base_name(path)
        if path in run or (name in words and len(compiler.bundle.by_name[name]) == 1):
            continue
        step = Step("", "", "derived", path, invocation(path), manual="no command mentions it")
        arguments = Slot("", Input(f"{path} arguments", required=False), many=True)
        yield extended(compiler.compile(step), [" ", arguments])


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
    title = chunk.title or code.heading or chunk.text.partition("\n")[0]
    # A comment such as "or from a file" goes on from the one before it, and says little alone.
    if chunk.title and code.heading and re.match(r"(?:or|and) ", title):
        title = f"{code.heading}, {title}"
    return Step(
        id="",
        key="",
        kind="derived",
        title=title,
        command=chunk.text,
        line=line,
        end_line=line + chunk.text.count("\n"),
        manual=labelled_reason(code, chunk),
        expected_output=chunk.output,
    )


def _is_variant(step: Step, previous: Step) -> bool:
    """Another way to call the same script, unless it goes on from what that call made."""
    parts = step.template.parts if step.template else ()
    if any(isinstance(part, File) and part.makers for part in parts):
        return False
    follows = step.title != previous.title and re.match(r"(?:step \d|then\b|第.步|然后)", step.title, re.I)
    return bool(step.scripts) and step.scripts == previous.scripts and not follows


def _labelled_output(following: Sequence[Code]) -> str | None:
    return next((code.text.strip("\n") for code in following if is_output(code)), None)
