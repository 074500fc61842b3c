"""Everything that can be found in one shipped file by reading it alone."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from solo.lint import outside, risk, shell
from solo.lint.keys import keys_in
from solo.skill.model import Diagnostic, Severity
from solo.skill.programs import INTERPRETERS, extension
from solo.skill.python import python_script
from solo.skill.reading import read, until_changed
from solo.skill.script import Script

LANGUAGES = {".py": "python", ".sh": "shell", ".bash": "shell", ".js": "node", ".mjs": "node", ".cjs": "node"}
SHEBANG = re.compile(rb"#!.*?\b(?:(?P<python>python|uv)|(?P<node>node)|(?P<shell>(?:ba|da)?sh))[\d.]*\b")
# Bulk that nobody types: `solo pack` still searches it for keys.
UNREAD = re.compile(
    r"\.(?:png|jpe?g|gif|webp|ico|svg|pdf|[ot]tf|woff2?|xsd|zip|gz|mp[34]|min\.js|map|lock)$", re.I
)
# Files that are there to be copied, filled in or tested against, and not to be run as they are.
SPECIMEN = re.compile(
    r"(?:^|/)(?:assets|templates?|examples?|samples?|fixtures?|tests?|evals|references?|vendor)/"
)


class Facts(NamedTuple):
    diagnostics: tuple[Diagnostic, ...] = ()
    script: Script = Script()
    shebang: bool = False
    hosts: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()


@until_changed
def facts(root: Path, file: str) -> Facts:
    data = b"" if UNREAD.search(file) else read(f"{root}/{file}")
    if not data or b"\0" in data[:8192]:
        return Facts()
    text = data.decode("utf-8-sig", "replace")
    found = [*keys_in(data, file), *risk.hidden_text(text, file)]
    shebang = text.startswith("#!")
    if not shebang and extension(file) not in INTERPRETERS:
        return Facts(tuple(found))
    named = SHEBANG.match(data.removeprefix(codecs.BOM_UTF8))
    language = LANGUAGES.get(extension(file)) or (named.lastgroup if named and not extension(file) else None)
    script = _read_script(root, file, language, data)
    found += [*risk.risky_code(text, file), *_first_line(data, file, language), *_syntax(script, file)]
    if language == "shell":
        found += _shell_script(text.replace("\r\n", "\n"), file)
    if not SPECIMEN.search(file):
        found += outside.home_paths(text, file)
    variables = risk.variables_in(text, shell=language == "shell")
    return Facts(tuple(found), script, shebang, frozenset(risk.hosts_in(text)), frozenset(variables))


def _read_script(root: Path, file: str, language: str | None, data: bytes) -> Script:
    if language == "python":
        return python_script(root, file)
    if language == "node":
        from solo.lint.javascript import read_javascript

        return read_javascript(data)
    if language == "shell":
        return Script(shell.syntax_fault(data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")))
    return Script()


def _first_line(data: bytes, file: str, language: str | None) -> Iterator[Diagnostic]:
    if data.startswith(codecs.BOM_UTF8 + b"#!"):
        message = f"a byte order mark hides the shebang of {file}"
        yield Diagnostic("script-bom", "warning", file, 1, message, "`solo validate --fix` removes it")
    first = data.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0]
    if first.endswith(b"\r") and (first.startswith(b"#!") or language == "shell"):
        harm = "a shell cannot read it" if language == "shell" else "its shebang names no program"
        severity: Severity = "error" if language == "shell" and not SPECIMEN.search(file) else "warning"
        message = f"{file} has CRLF line ends, so {harm}"
        hint = "`solo validate --fix` converts them to LF"
        yield Diagnostic("crlf-script", severity, file, 1, message, hint)


def _syntax(script: Script, file: str) -> Iterator[Diagnostic]:
    if fault := script.fault:
        severity: Severity = "error" if fault.certain and not SPECIMEN.search(file) else "warning"
        message = f"{file} {'has' if fault.certain else 'may have'} a syntax error: {fault.message}"
        yield Diagnostic("script-syntax", severity, file, fault.line, message)


def _shell_script(text: str, file: str) -> Iterator[Diagnostic]:
    for row, mark, problem in shell.broken_continuations(text):
        yield Diagnostic("broken-continuation", "warning", file, row + 1, problem, None, mark)
    if re.match(r"#!.*[/ ]sh\b", text):
        for row, mark, advice in shell.bashisms(text):
            message = f"`{mark}` needs bash, but the shebang asks for sh"
            yield Diagnostic("bashism", "warning", file, row + 1, message, f"{advice}, or name bash", mark)
