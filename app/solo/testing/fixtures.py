"""The set-up of a saved case: copies of what the run was given, without secrets or this machine's paths."""

import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath
from stat import S_ISREG
from typing import Any

from solo.engine.environment import values_of
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.home import state_folder
from solo.lint.keys import hide_keys
from solo.secrets import mask
from solo.testing.evidence import as_text
from solo.testing.fields import leaves, users_path
from solo.testing.match import ANYTHING

MOST_FILES = 500
MOST_BYTES = 20 * 2**20
PROVIDER_SETTING = r"(ANTHROPIC|CLAUDE|OPENAI)_(API_KEY|BASE_URL)|OLLAMA_HOST"

is_private = re.compile(
    r"(^|/)(\.git|node_modules|\.env(\.[^/]*)?|\.ssh|\.netrc|\.npmrc|\.pypirc)(/|$)"
).search


class Fixtures:
    def __init__(self, runner: Runner, case_name: str) -> None:
        self._runner, self._root = runner, runner.root
        slug = re.sub(r"\W+", "-", case_name.lower())[:40].strip("-") or "case"
        folders = (f"tests/solo/{slug}" + f"-{n}" * (n > 1) for n in itertools.count(1))
        self._folder = next(folder for folder in folders if not os.path.lexists(self._root / folder))
        self._files: dict[str, tuple[bytes, int]] = {}
        self._moved: dict[str, str] = {}  # a path that the user typed -> its name in the workspace
        local = {self._root, runner.state.revision.project, state_folder(), Path.home()}
        paths = [re.escape(str(path)) + r"(?![\w-])" for path in sorted(local, reverse=True) if path.name]
        temporary = re.escape(tempfile.gettempdir()) + "/"
        self._local = re.compile(rf"""(?<![\w.])(?:{"|".join([*paths, temporary])})[^\s"':,;)]*""")

    def set_up(self, inputs: Collection[str]) -> dict[str, Any]:
        runner, options = self._runner, self._runner.options
        files = {name: self._copy(f"work/{name}", f"files/{name}") for name in options.files}
        values = {name: value for name, value in options.values.items() if name in inputs}
        for name, value in values.items():
            if os.path.isabs(value) and os.path.isfile(value):
                values[name] = self._moved[value] = f"inputs/{len(files) + 1}/{os.path.basename(value)}"
                files[values[name]] = self.keep(values[name], self._read(Path(value)))
        env = values_of(runner.state.revision.passed)
        if runner.skill.model:  # the recording stands in for the provider
            env = {name: value for name, value in env.items() if not re.fullmatch(PROVIDER_SETTING, name)}
        needs = [name for name, value in (env | values).items() if self._is_personal(value)]
        return {
            "project": self._project(),
            "files": {name: path for name, path in files.items() if path},
            "inputs": {name: value for name, value in values.items() if name not in needs},
            "env": {name: value for name, value in env.items() if name not in needs},
            "needs": needs,
        }

    def scrub(self, text: str) -> str:
        return hide_keys(mask(text, self._runner.secrets))

    def moved(self, text: str) -> str:
        for old, new in self._moved.items():
            text = text.replace(old, new)
        return text

    def steady(self, text: str) -> str:
        """Puts `...` for what another day or another machine would print differently."""
        days = "|".join({str(date.today()), str(datetime.now(UTC).date())})
        text = re.sub(rf"(?:{days})(?:[T _]\d\d:\d\d[\d:.]*(?:Z|[-+]\d\d:?\d\d)?)?", ANYTHING, text)
        lines = [line if hide_keys(line) == line else ANYTHING for line in text.split("\n")]
        return self._local.sub(ANYTHING, "\n".join(lines))

    def command(self, text: str) -> str:
        text = text.replace(str(self._root), "$SKILL_DIR").replace("$WORKSPACE", "$TRAESKILL_TMP/../work")
        return self.scrub(re.sub(re.escape(str(Path.home())) + r"(?=/)", "$HOME", text))

    def stdin(self, path: Path, file_name: str) -> Any:
        data = self._read(path)
        text = as_text(data) if len(data) <= 2000 else None
        return {"file": self.keep(file_name, data)} if text is None else self.scrub(text)

    def keep(self, name: str, data: bytes, mode: int = 0o644) -> str:
        """Returns the path, from the skill's folder, that the data will have."""
        if (text := as_text(data)) is not None:
            data = self.scrub(text).encode()
        elif any(secret.encode() in data for secret in self._runner.secrets):
            raise SoloError(f"{name} holds a secret that cannot be taken out, so the case was not saved.")
        self._files[name] = data, 0o755 if mode & 0o100 else 0o644
        _check_size(len(self._files), sum(len(data) for data, _ in self._files.values()))
        return f"{self._folder}/{name}"

    @contextmanager
    def written(self) -> Iterator[None]:
        """Writes the copies, and takes them back if the case cannot be written."""
        folder = self._root / self._folder
        if leaves(self._root, folder):
            raise SoloError(f"{self._root / 'tests'} leads out of the skill's folder, so nothing was saved.")
        try:
            for name, (data, mode) in self._files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
                (folder / name).chmod(mode)
            yield
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def _is_personal(self, value: str) -> bool:
        return self.scrub(value) != value or bool(self._local.search(value) or users_path(value))

    def _project(self) -> str | None:
        project = self._runner.state.revision.project
        if project.is_relative_to(self._root):
            return None if project == self._root else project.relative_to(self._root).as_posix()
        # The steps get the skill anyway, and a second copy of it would go stale.
        inner = f"work/{self._root.relative_to(project)}/" if self._root.is_relative_to(project) else "\0"
        return self._copy("work", "project", inner) or os.path.dirname(self.keep("project/.gitkeep", b""))

    def _copy(self, top: str, name: str, without: str = "\0") -> str | None:
        """Keeps a file or folder as the run saw it. Returns None if nothing of it may be kept."""
        entries = {
            path: entry
            for path, entry in self._runner.state.revision.source.entries.items()
            if f"{path}/".startswith(f"{top}/") and not path.startswith(without)
            if S_ISREG(entry.mode) and not is_private(path)
        }
        _check_size(len(entries), sum(entry.size for entry in entries.values()))
        for path, entry in entries.items():
            data = self._runner.store.blob(entry.digest).read_bytes()
            self.keep(str(PurePosixPath(name + path.removeprefix(top))), data, entry.mode)
        return f"{self._folder}/{name}" if entries else None

    def _read(self, path: Path) -> bytes:
        _check_size(1, path.stat().st_size)
        return path.read_bytes()


def _check_size(files: int, size: int) -> None:
    if files > MOST_FILES or size > MOST_BYTES:
        raise SoloError(
            f"A case keeps at most {MOST_FILES} files and {MOST_BYTES >> 20} MiB of the run's input. "
            "Run the skill on a small sample with --project, and save that."
        )
