"""What a command line really runs, behind its wrappers and interpreters."""

import re
from collections.abc import Sequence

INTERPRETERS = {
    ".py": "python3",
    ".sh": "bash",
    ".bash": "bash",
    ".rb": "ruby",
    ".pl": "perl",
    ".R": "Rscript",
    ".php": "php",
    ".ps1": "pwsh",
    ".swift": "swift",
    ".lua": "lua",
    ".zsh": "zsh",
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), "node"),
}
SHELLS = re.compile(r"(?:ba|z|da|k)?sh")
LANGUAGES = re.compile(
    r"python[\d.]*|py|node|ruby|perl|php|Rscript|pwsh|lua|swift|osascript|tsx|ts-node|bun|deno"
)
BUILTINS = re.compile(
    r"[.:\[]|alias|bg|break|builtin|cd|command|continue|declare|dirs|disown|echo|eval|exec|exit|export|false|fg"
    r"|getopts|hash|history|jobs|kill|let|local|mapfile|popd|printf|pushd|pwd|read|readarray|return|set|shift"
    r"|shopt|source|test|time|trap|true|type|ulimit|umask|unset|wait"
)
# Enough to tell a command from prose, where no fence says which it is.
COMMON = re.compile(
    r"git|gh|np[mx]|pnpm|yarn|pip[3x]?|uvx?|poetry|conda|pytest|ruff|mypy|make|cargo|go|mvn|gradle|dotnet|java"
    r"|docker(?:-compose)?|kubectl|helm|terraform|aws|az|gcloud|curl|wget|ssh|brew|apt(?:-get)?|sudo|cd|ls|cat|cp"
    r"|mv|rm|mkdir|touch|chmod|echo|printf|export|source|find|grep|rg|sed|awk|jq|wc|head|tail|sort|diff|tar|zip"
    rf"|bundle|unzip|date|pwd|which|ffmpeg|pandoc|sqlite3|{SHELLS.pattern}|{LANGUAGES.pattern}"
)

_WRAPPERS = {"sudo", "env", "time", "nohup", "exec", "timeout", "nice", "xargs", "watch", "command", "setsid"}
_WRAPPERS |= {"xvfb-run", "caffeinate", "stdbuf", "npx", "bunx", "uvx"}
_RUNNERS = {"uv", "poetry", "pipenv", "pdm", "conda", "pipx", "hatch", "pixi"}
_TAKES_VALUE = r"--(?:with[\w-]*|python|project|directory|from|env-file|extra|name|require|import)|-[nIPWXp]"
_SETTING = r"\w+=|[\d.]+[smh]?$"  # a variable for `env`, or a duration for `timeout`


def base_name(word: str) -> str:
    return word.rpartition("/")[2]


def extension(path: str) -> str:
    _, dot, suffix = base_name(path).rpartition(".")
    return dot + suffix if dot else ""


def layers(argv: Sequence[str]) -> list[int]:
    """The index of each program in turn: 0, 1 and 3 for `sudo uv run pytest`."""
    found = [0]
    while True:
        index, name = found[-1] + 1, base_name(argv[found[-1]])
        following = argv[index] if index < len(argv) else ""
        if (name in _RUNNERS and following == "run") or (name, following) == ("bundle", "exec"):
            index += 1
        elif name not in _WRAPPERS or (name == "command" and following in ("-v", "-V")):
            return found
        while (index := _skip_options(argv, index)) < len(argv) and re.match(_SETTING, argv[index]):
            index += 1
        if index >= len(argv):
            return found
        found.append(index)


def target(argv: Sequence[str]) -> int | None:
    """The index of the word that names the file, or the Python module, that is executed."""
    at = layers(argv)[-1]
    name = base_name(argv[at])
    if not (LANGUAGES.fullmatch(name) or SHELLS.fullmatch(name) or name in ("source", ".")):
        is_package = at and re.match(r"@|\w+:", argv[at])  # as in `npx @scope/tool`
        return at if ("/" in argv[at] or extension(name) in INTERPRETERS) and not is_package else None
    start = at + 1 + (name in ("bun", "deno") and argv[at + 1 : at + 2] in (["run"], ("run",)))
    index = _skip_options(argv, start)
    if index >= len(argv) or inline_program(argv) is not None or "-" in argv[start:index]:
        return None
    is_path = "/" in argv[index] or "." in argv[index] or argv[index].startswith(("$", "<", "{"))
    return index if is_path or name not in ("bun", "deno", "swift") else None


def inline_program(argv: Sequence[str]) -> int | None:
    """The index of the program text in `sh -c TEXT`, `python -c TEXT` or `node -e TEXT`."""
    at = layers(argv)[-1]
    name = base_name(argv[at])
    if SHELLS.fullmatch(name):
        flag = r"-[a-z]*c"
    elif LANGUAGES.fullmatch(name):
        flag = r"-[a-z]{0,2}[ce]|--eval|-p"
    else:
        return None
    for index in range(at + 1, len(argv) - 1):
        if not argv[index].startswith("-"):
            break
        if re.fullmatch(flag, argv[index]):
            return index + 1
    return None


def _skip_options(argv: Sequence[str], index: int) -> int:
    while index < len(argv) and argv[index].startswith("-"):
        index += 2 if re.fullmatch(_TAKES_VALUE, argv[index]) else 1
    return index
