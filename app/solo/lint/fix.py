"""The repairs that cannot change what an author meant. Every other byte stays as it is."""

import codecs
import difflib
import os
import re
import stat
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from solo.skill.model import Diagnostic
from solo.skill.reading import read

ENTRY = re.compile(rb"([\w.-]+:[ \t]+)([^\s\"'|>#].*)", re.S)
# `#42` is text, but `# remember to reword this` may well be a comment.
COMMENT = re.compile(rb"[ \t]#\s")


@dataclass(frozen=True)
class Repair:
    file: str
    before: bytes
    after: bytes
    old_mode: int
    mode: int
    codes: tuple[str, ...]


def plan(root: Path, diagnostics: Iterable[Diagnostic]) -> list[Repair]:
    by_file: dict[str, list[Diagnostic]] = {}
    for d in diagnostics:
        by_file.setdefault(d.file, []).append(d)
    repairs = [_repair(root, file, found) for file, found in sorted(by_file.items())]
    return [repair for repair in repairs if repair]


def apply(root: Path, repair: Repair) -> None:
    path = (root / repair.file).resolve()
    if repair.after == repair.before:
        path.chmod(repair.mode)
        return
    # By rename, so that a full disk or a crash leaves the old file whole.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".solo-") as folder:
        new = Path(folder, path.name)
        new.write_bytes(repair.after)
        new.chmod(repair.mode)
        if os.geteuid() == 0:
            os.chown(new, path.stat().st_uid, path.stat().st_gid)
        new.replace(path)


def diff(repair: Repair, name: str) -> bytes:
    """In the form that `git apply` takes."""
    old, new = os.fsencode(f"a/{name}"), os.fsencode(f"b/{name}")
    lines = [b"diff --git %s %s\n" % (old, new)]
    if repair.mode != repair.old_mode:
        lines += [b"old mode 100644\n", b"new mode 100755\n"]
    lines += difflib.diff_bytes(difflib.unified_diff, _lines(repair.before), _lines(repair.after), old, new)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _repair(root: Path, file: str, diagnostics: list[Diagnostic]) -> Repair | None:
    path = root / file
    # A link may lead to any file of the user's.
    if not (before := read(path)) or not path.resolve().is_relative_to(root.resolve()):
        return None
    old_mode = stat.S_IMODE(path.stat().st_mode)
    data, mode, codes = before, old_mode, []
    for d in diagnostics:
        was = data, mode
        if d.code in ("bom", "script-bom"):
            data = data.removeprefix(codecs.BOM_UTF8)
        elif d.code == "crlf-script":
            data = data.replace(b"\r\n", b"\n")
        elif d.code == "not-executable":
            mode |= stat.S_IXUSR | (mode & 0o044) >> 2
        elif d.code in ("unquoted-value", "comment-cut") and d.line:
            data = _quote(data, d.line)
        codes += [d.code] * ((data, mode) != was)
    return Repair(file, before, data, old_mode, mode, tuple(codes)) if codes else None


def _quote(data: bytes, line: int) -> bytes:
    """Quotes the plain value that takes in `line`, with the indented lines that continue it."""
    lines = _lines(data)
    first = next((n for n in range(line - 1, 0, -1) if not lines[n][:1].isspace()), 0)
    last = first
    while last + 1 < len(lines) and lines[last + 1][:1].isspace():
        last += 1
    entry = ENTRY.fullmatch(b"".join(lines[first : last + 1]).rstrip())
    if not entry or COMMENT.search(entry[2]):
        return data
    start = sum(map(len, lines[:first])) + entry.start(2)
    value = entry[2].replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    return data[:start] + b'"' + value + b'"' + data[start + len(entry[2]) :]


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)
