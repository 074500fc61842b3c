"""Tells which commands must never run unasked, and why."""

import re
from collections.abc import Iterator, Sequence

from solo.skill import programs
from solo.skill.shell import Shell, parse

_MANAGERS = (
    r"pip[\d.x]*|uv|poetry|pipenv|pdm|conda|mamba|micromamba|pixi|npm|pnpm|yarn|bun|deno|gem|bundle|cargo|rustup|go"
    r"|composer|brew|port|apt|apt-get|dnf|yum|apk|zypper|snap|flatpak|choco|winget|scoop|tlmgr|dotnet|nvm|pyenv"
    r"|asdf|mise|sdk|pod|flutter|dart|cpanm?|luarocks|playwright|corepack"
)
_CLOUDS = (
    r"gh|glab|aws|az|azd|gcloud|gsutil|bq|kubectl|oc|helm|vercel|netlify|fly|flyctl|heroku|firebase|wrangler"
)
_WORDS = r"(?:\S+ ){0,5}"
# Each pattern is matched at the start of "program argument argument ".
_RULES = {
    "it needs root": r"(?:sudo|su|doas|pkexec) ",
    "it installs software": (
        rf"(?:{_MANAGERS}) (?:-\S+ (?:\S+ )?|pip |tool |global |env |workload |pub )*"
        r"(?:i|ci|add|sync|get|update|upgrade|remove|tap|create|dlx|x|require|restore|download|enable) "
        r"|(?:npx|bunx|uvx|pipx|pacman|dpkg -i|rpm -[iU]\w*|cpanm?|easy_install|ensurepip) |(?:yarn|bundle) $"
        rf"|uv run {_WORDS}--with|(?:npm|yarn|pnpm) init [^-]|{_WORDS}(?:--|re|un)?install(?:[-_:]\S+)? "
        r"|(?:\S*[-_])?(?:un)?install(?:[-_.]\S+)? |R(?:script)? .*install"
    ),
    "it pushes or publishes": rf"(?:\S*[-_])?(?:push|publish|upload)(?:[-_.]\S+)? |{_WORDS}(?:push|publish|upload) ",
    "it deploys": (
        rf"(?:\S*[-_])?deploy(?:[-_.]\S+)? |{_WORDS}(?:(?:--)?deploy(?::\S+)?|rollback) "
        r"|(?:terraform|tofu|terragrunt|pulumi|cdk) (?:-\S+ )*(?:apply|destroy|up|import) |ansible-playbook "
    ),
    "it logs in": rf"{_WORDS}(?:login|logout|signin|auth|authenticate|authorize|oauth) |(?:login|o?auth)[_.]",
    "it starts a server or keeps running": (
        r"(?:uvicorn|gunicorn|hypercorn|http\.server|http-server|live-server|nodemon|ngrok|watch|vite$|redis-server"
        r"|mongod|nginx|tensorboard|top|htop|nohup) |(?:flask|streamlit|fastapi|expo) (?:run|dev|start) |php -S "
        r"|jupyter (?:lab|notebook) |tail (?:\S+ )*-[fF] |docker(?:-| )compose (?:\S+ )*up "
        r"|(?:npm|pnpm|yarn|bun|next|nuxt|astro|vite|cargo) (?:\S+ ){0,2}(?:dev|start|preview|watch)(?::\S+)? "
        rf"|(?:\S*[-_])?(?:serve|server|daemon)\.\w+ |(?:\S+ ){{1,2}}(?:serve|server|runserver|daemon) |{_WORDS}--(?:watch|serve) "
    ),
    "it uses the network": (
        r"(?:curl|wget|https?|ssh|scp|sftp|ftp|telnet|nc|ping|dig|nslookup|traceroute|whois|yt-dlp|aria2c|rclone"
        rf"|{_CLOUDS}) |git {_WORDS}(?:clone|fetch|pull|ls-remote|submodule) |rsync .*\S:"
        r"|(?:docker|podman) (?:pull|run|build|buildx|compose) |(?:terraform|tofu) (?:init|plan) |ollama (?:pull|run) "
        r"|(?:npm|pnpm|yarn) (?:audit|view|info|outdated|search) |(?!git |sed |jq )(?:\S+ )+(?:\S+=)?(?:https?|wss?|s3|gs)://"
    ),
    "it changes this machine": (
        r"(?:kill|pkill|killall|reboot|shutdown|systemctl|service|launchctl|crontab|mount|umount|mkfs\S*|diskutil) "
        r"|git config --(?:global|system) \S+ \S|defaults write |(?:docker|podman) (?:\S+ )?(?:rmi?|prune|stop|kill) "
    ),
    "it opens a window or an editor": r"(?:open|xdg-open|start|code|vim?|nano|emacs|osascript) ",
}
_PATTERNS = {reason: re.compile(pattern) for reason, pattern in _RULES.items()}
# Their arguments are only text or names, whatever they say.
_INERT = re.compile(
    r"(?:echo|printf|[ef]?grep|rg|cat|ls|cd|mkdir|touch|cp|mv|rm|chmod|test|which|type|command|man|head|wc|find) "
    r"|git (?:stash|commit|add|log|diff|show|grep|checkout|switch|branch|tag) |(?!sudo )(?:\S+ )+(?:--help|--version) $"
)
_OUTSIDE = re.compile(r"(?:~|\$\{?HOME\b|\.\.(?:/|$)|/(?!(?:var/|private/)?tmp/.|dev/))")


def is_outside(path: str) -> bool:
    return bool(_OUTSIDE.match(path))


def manual_reason(commands: Sequence[Sequence[str]]) -> str | None:
    lines = [line for argv in commands for line in _lines(argv, 0) if not _INERT.match(line)]
    for reason, pattern in _PATTERNS.items():
        if any(pattern.match(line) for line in lines):
            return reason
    return "it deletes files outside the workspace" if any(map(_deletes_outside, commands)) else None


def commands_of(shell: Shell) -> list[list[str]]:
    return [[word.text for word in words] for words in shell.commands]


def _lines(argv: Sequence[str], depth: int) -> Iterator[str]:
    """The command as seen from each wrapper, interpreter and script in it, and those that it hands on."""
    starts = {*programs.layers(argv), programs.target(argv) or 0}
    starts |= {index + 1 for index, word in enumerate(argv[:-1]) if word in ("-exec", "-execdir", "--")}
    for start in starts:
        # A quoted sentence is one word, and none of its own words is a subcommand.
        words = (re.sub(r"\s", "_", word[:200]) or "_" for word in argv[start + 1 : start + 40])
        yield " ".join([programs.base_name(argv[start])[:200], *words, ""])
    index = programs.inline_program(argv)
    is_shell = index and programs.SHELLS.fullmatch(programs.base_name(argv[programs.layers(argv)[-1]]))
    if depth < 3 and (is_shell or argv[0] == "eval"):
        for inner in commands_of(parse(" ".join(argv[index or 1 :]))):
            yield from _lines(inner, depth + 1)


def _deletes_outside(argv: Sequence[str]) -> bool:
    name, *arguments = argv[programs.layers(argv)[-1] :]
    deletes = name in ("rm", "rmdir", "unlink", "shred", "trash") or (
        name == "find" and {"-delete", "rm"} & {*argv}
    )
    return bool(deletes) and any(map(is_outside, arguments))
