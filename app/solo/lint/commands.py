"""Whether each documented command can work: its shell syntax, and how it calls a bundled script."""

import functools
import os
import re
from collections.abc import Iterator

from solo.lint import shell
from solo.lint.bundled import facts
from solo.lint.documents import Document
from solo.lint.handmade import unmentioned_flags
from solo.skill.model import Call, Code, Diagnostic, Severity, Skill, Step
from solo.skill.script import Fault
from solo.skill.shell import parse
from solo.skill.usage import misuses


def check_commands(skill: Skill, document: Document) -> Iterator[Diagnostic]:
    inline = {code.line for code in document.code if code.language is None}
    for step in document.steps:
        yield from _shell(document, step)
        for call in step.calls:
            if call.script and call.target is not None:
                whole = call.line not in inline and document.file == skill.file
                yield from _arguments(skill, document, step, call, whole)
                # "Run `scripts/x.py`" names a script, and leaves it to the reader how to start it.
                if call.line not in inline or len(call.argv) > 1 or call.argv[0].startswith("./"):
                    yield from _execution(skill, document, call)
    for code in document.code:
        if code.language in ("bash", "sh", "shell", "zsh") and not code.bad:
            yield from _continuations(document, code.text, code.line)
        if code.language is not None and (harm := _unclosed(document, code)):
            message = f"this code block is not closed, so {harm}"
            hint = "close it; a block that holds another needs a longer fence than the inner one"
            yield Diagnostic("unclosed-fence", "warning", document.file, code.line - 1, message, hint)


def _unclosed(document: Document, code: Code) -> str | None:
    after = document.lines[code.line - 1 + len(code.text.splitlines()) :]
    if code.text.strip() and not any(map(str.strip, after)):
        return "the rest of the file reads as code"
    # Other inner blocks are mostly parts of a template, which a model reads well enough.
    last = code.text.rpartition("```")[2] if "```" in code.text else ""
    if re.match(r"(?:bash|sh|shell)\n", last) and "scripts/" in last:
        return "it swallows the commands of the next one"
    return None


def _shell(document: Document, step: Step) -> Iterator[Diagnostic]:
    first, declared = step.line or 1, step.kind in ("pre", "declared", "post")
    if declared:
        first = document.line_of(step.command.partition("\n")[0][:20], first, first)
        yield from _continuations(document, step.command, first)
    elif not step.syntax_error or (parsed := parse(step.command)).holes or parsed.optional:
        return  # with placeholders it is a pattern for a command, and need not parse
    fault, bashisms = _read(step.command)
    for row, mark, advice in bashisms if declared else ():
        message = f"`{mark}` needs bash, but declared steps run under POSIX sh"
        yield Diagnostic("bashism", "error", document.file, first + row, message, advice, mark)
    if fault and (declared or fault.certain):
        severity: Severity = "error" if fault.certain else "warning"
        message = f"the shell cannot parse this command: {fault.message}"
        yield Diagnostic("command-syntax", severity, document.file, first + fault.line - 1, message)


@functools.lru_cache(maxsize=2048)
def _read(command: str) -> tuple[Fault | None, list[tuple[int, str, str]]]:
    return shell.syntax_fault(command.encode()), list(shell.bashisms(command))


def _continuations(document: Document, text: str, first: int) -> Iterator[Diagnostic]:
    hint = "end each line but the last with a backslash and nothing after it; put comments above the command"
    for row, mark, problem in shell.broken_continuations(text):
        yield Diagnostic("broken-continuation", "error", document.file, first + row, problem, hint, mark)


def _arguments(skill: Skill, document: Document, step: Step, call: Call, whole: bool) -> Iterator[Diagnostic]:
    assert call.script and call.target is not None
    parser = facts(skill.root, call.script).script.interface
    if call.argv[0] == "xargs" or step.expected_exit_code:
        return
    words = call.argv[call.target + 1 :]
    counted = whole and not any(index > call.target for index in call.dynamic) and "[" not in step.command
    for misuse in misuses(parser, words, counted) if parser else unmentioned_flags(skill, call.script, words):
        line = document.line_of(misuse.word, call.line, step.end_line)
        severity: Severity = "error" if parser and misuse.code != "missing-argument" else "warning"
        message = f"{call.script} {misuse.problem}"
        yield Diagnostic(misuse.code, severity, document.file, line, message, misuse.hint, misuse.word)


def _execution(skill: Skill, document: Document, call: Call) -> Iterator[Diagnostic]:
    """A script that is run by its own name needs the exec bit and a sound shebang."""
    assert call.script
    if call.target != 0 and not (call.target == 1 and call.argv[0] in ("sudo", "exec", "time", "nohup")):
        return
    path, found = skill.root / call.script, facts(skill.root, call.script)
    if not os.path.isfile(path) or "/" not in call.argv[call.target or 0]:
        return
    place = f"{document.file}:{call.line} runs it directly"
    chmod = rf"chmod\b.*(?:{re.escape(path.name)}|\*)"
    if not path.stat().st_mode & 0o100 and not re.search(chmod, skill.text):
        hint = f"{place}; chmod +x it, or run `solo validate --fix`"
        yield Diagnostic("not-executable", "error", call.script, 1, f"{call.script} is not executable", hint)
    if not found.shebang and path.suffix in (".py", ".js", ".mjs", ".rb", ".pl"):
        hint = f"{place}; add a line such as #!/usr/bin/env python3, or name the interpreter there"
        yield Diagnostic("no-shebang", "error", call.script, 1, f"{call.script} has no shebang", hint)
    for fault in found.diagnostics:
        if fault.code in ("crlf-script", "script-bom") and fault.severity != "error":
            yield Diagnostic(fault.code, "error", fault.file, fault.line, fault.message, fault.hint)
