"""Builds NAME.skill: the same bytes from the same files, whenever and wherever they were saved."""

import hashlib
import io
import re
import stat
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from solo.errors import SoloError
from solo.lint.check import check
from solo.lint.keys import embedded_keys
from solo.release.contents import contents
from solo.skill.load import load_skill
from solo.skill.model import Diagnostic, Skill

LARGEST = 256 * 2**20


class Refused(SoloError):
    """The skill is not fit to ship, or its version is taken. Unlike wrong usage, this exits with 1."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = diagnostics


@dataclass(frozen=True)
class Archive:
    name: str
    version: str | None
    data: bytes
    files: tuple[str, ...]
    left_out: tuple[str, ...]

    @property
    def file_name(self) -> str:
        return f"{self.name}.skill"

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def pack(root: Path) -> Archive:
    skill = load_skill(root)
    try:
        files, left_out = contents(root)
    except SoloError as error:
        raise Refused(str(error)) from None
    if sum(path.stat().st_size for path in files.values()) > LARGEST:
        raise Refused(
            f"{root} is over the limit of {LARGEST >> 20} MiB. Name what is not needed in .skillignore."
        )
    if faults := _faults(skill, files):
        count = "1 error" if len(faults) == 1 else f"{len(faults)} errors"
        raise Refused(f"{skill.name} was not packed: mend the {count} above.", faults)
    if not re.fullmatch(r"\w[\w. -]*", skill.name):
        raise Refused(f"{skill.name!r} cannot name an archive. Use lower-case letters, digits and hyphens.")
    return Archive(skill.name, skill.version, _zip(skill.name, files), tuple(files), tuple(left_out))


def _faults(skill: Skill, files: Mapping[str, Path]) -> list[Diagnostic]:
    faults = [each for each in check(skill).diagnostics if each.severity == "error"]
    # Every packed file is searched, whatever the skill has asked the linter to ignore.
    faults += [replace(key, severity="error") for name in files for key in embedded_keys(skill.root, name)]
    needed = {skill.file, *(script for step in skill.steps if step.line for script in step.scripts)}
    hint = "add a `!` line for it to .skillignore, or move it"
    for name in sorted(needed.intersection(skill.files).difference(files)):
        faults.append(Diagnostic("left-out", "error", name, None, "the skill needs this ignored file", hint))
    return list(dict.fromkeys(faults))


def _zip(top: str, files: Mapping[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, path in files.items():
            if re.search(r"[\x00-\x1f\ud800-\udfff\\]", name):
                raise Refused(f"{name!r} is not a name that every system can unpack. Rename the file.")
            entry = zipfile.ZipInfo(f"{top}/{name}")  # dated 1980-01-01
            entry.external_attr = (stat.S_IFREG | (0o755 if path.stat().st_mode & 0o100 else 0o644)) << 16
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
