"""What is known about a failed step, and the line of its output that says the most."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from solo.sandbox.request import Ending
from solo.skill.model import Skill, Step

_LINES, _WIDTH = 80, 1000  # how much of the output is searched for a cause
_WORDS, _SCRIPT_BYTES = 200, 1 << 18  # and how much of the command and its scripts

_EXCEPTION = re.compile(r"(?:Uncaught )?[\w.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|Exception in thread")
_VERDICT = re.compile(r"npm (?:error|ERR!) |ERROR: |(?:error|fatal)\S*: ")
_TELLING = re.compile(
    r"(?i)\b(?:error|fatal|fail(?:ed|ure)?|panic(?:ked)?|cannot|can't|could not|couldn't|unable to|invalid"
    r"|denied|not found|no such|unknown|unrecognized|unexpected|illegal|missing|required|bad)\b"
    r"|错误|失败|不存在|[✗✘❌×]"
)
_NOISE = re.compile(
    r"at .*[:(]|Node\.js v\d|[\W_]*$|Try '.*' for|(?i:warning\b|hint:|note:|\[notice\])|make\S*: \*\*\*"
    r"|npm (?:error|ERR!)(?: (?:A complete|Log files|You can rerun|code |errno |syscall | ).*)?$"
)


@dataclass(frozen=True)
class Hint:
    code: str
    text: str
    variable: str | None = None  # the one to pass


@dataclass(frozen=True)
class Failure:
    step: Step
    command: str  # as it ran
    skill: Skill
    project: Path
    workspace: Path  # holds work/, tmp/, out/ and skill/
    cwd: Path
    exit_code: int | None
    ending: Ending
    output: str  # its end, as plain text
    env: Mapping[str, str]
    network: bool
    confined: bool
    writable: Sequence[Path]

    @cached_property
    def lines(self) -> list[str]:
        return [line[:_WIDTH] for line in self.output.rstrip().split("\n")[-_LINES:]]

    def find(self, *patterns: str) -> re.Match[str] | None:
        """The match on the last line that has one: later lines are nearer to the failure."""
        matches = (re.search(pattern, line) for line in reversed(self.lines) for pattern in patterns)
        return next(filter(None, matches), None)

    @cached_property
    def words(self) -> list[str]:
        lexer = shlex.shlex(self.command[:10_000], posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:  # a here-document need not balance its quotes
            words = self.command[:10_000].split()
        return [
            re.sub(r"\$\{?(\w+)\}?", lambda name: self.env.get(name[1], name[0]), word)
            for word in words[:_WORDS]
        ]

    @cached_property
    def scripts(self) -> dict[Path, str]:
        """The scripts that the command names, each with its text."""
        paths = [
            *map(self.path, self.words),
            *(self.workspace / "skill" / name for name in self.step.scripts),
        ]
        texts: dict[Path, str] = {}
        for path in paths:
            if path.is_relative_to(self.workspace) and os.path.isfile(path) and os.access(path, os.R_OK):
                with path.open("rb") as file:
                    text = file.read(_SCRIPT_BYTES).decode(errors="replace")
                is_script = path.suffix in (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
                if is_script or text.startswith(("#!", "\ufeff#!")):
                    texts[path] = text
        return texts

    def path(self, word: str) -> Path:
        """A relative path counts from where the command's last `cd` led, unless only the start has it."""
        folder = self.cwd.joinpath(*(to for verb, to in pairwise(self.words) if verb == "cd"))
        path, from_start = (Path(os.path.normpath(each / word)) for each in (folder, self.cwd))
        return from_start if os.path.exists(from_start) and not os.path.exists(path) else path

    def paths(self, pattern: str) -> Iterator[Path]:
        """What looks like a path on the lines that match: quoted text, or else bare words."""
        for line in reversed(self.lines):
            if re.search(pattern, line):
                message = re.sub(r"^\S+: (?:(?:line )?\d+: )?(?=.*: )", "", line)  # without who is speaking
                quoted = re.findall(r"""(?<!\w)['"‘`]([^'"’`]+)['"’`]""", message)
                bare = re.findall(r"(?<!\S)/[^:]+(?=: )|[^\s:]*[./][^\s:,)]*\w|[^\s:]+(?=: )", message)
                yield from map(self.path, quoted or bare)

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.env.get("PATH"))

    def name(self, path: Path) -> str:
        """A file in the workspace goes by its name in the author's folder."""
        for part in ("work", "skill"):
            if path.is_relative_to(self.workspace / part):
                return str(path.relative_to(self.workspace / part))
        return str(path)


def error_line(output: str) -> str | None:
    output = re.sub(r"\n +(?:cause:|Caused by:|[├╰]─▶) ", ": ", output)  # uv's first line alone names nothing
    lines = [line[:_WIDTH] for line in output.split("\n") if line.strip()]
    telling = [line for line in lines if not _NOISE.match(line.strip())]
    found = (
        _after_traceback(lines)
        or [line for line in telling if _EXCEPTION.match(line)][-1:]
        # npm, pip and uv state the cause first, and go on with advice and consequences.
        or [line for line in telling if _VERDICT.match(line)][:1]
        or [line for line in telling if _TELLING.search(line)][-1:]
        or telling[-1:]
        or lines[-1:]
    )
    return found[0].strip()[:300] if found else None


def _after_traceback(lines: list[str]) -> list[str]:
    """Python's exception follows its last indented frame, whatever the class is called."""
    frames = [number for number, line in enumerate(lines) if line.startswith('  File "')]
    return [line for line in lines[frames[-1] :] if not line.startswith(" ")][:1] if frames else []
