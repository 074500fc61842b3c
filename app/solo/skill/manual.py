"""Tells which commands must never run unasked, and why."""

import re
from collections.abc import Iterator, Sequence

from solo.skill import programs
from solo.skill.shell import parse

_MANAGERS = (
    r"pip[\d.x]*|uv|poetry|pipenv|pdm|conda|mamba|micromamba|pixi|npm|pnpm|yarn|bun|deno|gem|bundle|cargo"
    r"|rustup|go|composer|brew|port|apt|apt-get|dnf|yum|apk|zypper|snap|flatpak|choco|winget|scoop|tlmgr"
    r"|dotnet|nvm|pyenv|asdf|mise|sdk|pod|flutter|dart|luarocks|corepack"
)


def _named(words: str) -> tuple[str, str]:
    """A program or a script with one of the words in its name, or a subcommand that is one."""
    return rf"(?:\S*[-_])?(?:{words})(?:[-_.]\S+)? ", rf"(?:\S+ ){{1,5}}(?:--|gh-)?(?:{words})(?::\S+)? "


# Each pattern is matched at the start of "program argument argument ". The first reason that fits is given.
_RULES = {
    "it needs root": [r"(?:sudo|su|doas|pkexec) "],
    "it installs software": [
        rf"(?:{_MANAGERS}) (?:-\S+ (?:[^-]\S* )?|pip |tool |global |env |workload |pub |mod ){{0,6}}"
        r"(?:workspace \S+ )?"
        r"(?:i|ci|add|sync|get|update|upgrade|remove|tap|create|require|restore|download|enable"
        r"|fetch|tidy|link) ",
        r"(?:pacman|dpkg -i|rpm -[iU]\w*|cpanm?|ensurepip) |(?:yarn|bundle) $",
        r"(?:npm|yarn|pnpm) init (?:-\w )?[^-]",
        r"uv run (?:\S+ ){0,5}--with|R(?:script)? .*install|(?:\S+ ){1,3}install[-_A-Z]",
        r"(?:\S+ )+--install\S* |\S+ (?:mcp|plugins?|extensions?|skills) (?:marketplace )?add ",
        *_named("(?:un|re)?install"),
    ],
    "it may download a package": [
        r"(?:npx|bunx|uvx|pipx) |(?:pnpm|yarn|bun|npm) (?:dlx|x|exec) |uv tool run "
    ],
    "it is a command for pushing, publishing or sending": [
        *_named("push|publish|upload"),
        r"(?:\S+ ){1,3}(?:\+?send(?:-?e?mail|-?message)? |(?:push|publish|upload)[-_A-Z][\w-]* )",
        r"(?:\S+ )+--(?:upload|publish|push) ",
        r"(?:send)?mail |send(?:[-_]\w+)?\.(?:py|[mc]?js|sh) ",
    ],
    "it is a command for deploying": [*_named("deploy|rollback")],
    "it changes infrastructure": [
        r"(?:terraform|tofu|terragrunt|pulumi|cdk) (?:-\S+ )*(?:apply|destroy|up|import|bootstrap) ",
        r"ansible-playbook ",
    ],
    "it changes a login": [
        r"(?:\S+ ){0,4}(?:--)?(?:log(?:in|out)|signin|auth|authenticate|authorize)(?:\.\w+)? "
        r"(?!status|list|accounts|whoami|check)",
        r"(?:[^-]\S* ){0,3}(?:--)?oauth(?:\.\w+)? ",
    ],
    "it starts a server or keeps running": [
        r"(?:uvicorn|gunicorn|hypercorn|http\.server|http-server|live-server|nodemon|ngrok|redis-server) ",
        r"\S+\.(?:py|[mc]?js|sh) start |(?!git |docker )\S+ start (?:[-./]|$)|(?:\S+-)?start\.\w+ ",
        r"\S+ (?:(?:service|server|daemon) (?:re)?start |mcp $|mcp[- ]serve)|worker\.\w+ $",
        r"\S+ (?:exec|execute|run|[a-z]+(?= mcp)) (?:mcp|[a-z]+-server) $",
        r"(?:mongod|nginx|tensorboard|watch|top|htop|nohup) |vite $|php -S |jupyter (?:lab|notebook) ",
        r"(?:flask|streamlit|fastapi|expo) (?:\S+ ){0,2}(?:run|dev|start) |rails s ",
        r"(?:\S+ )+\S*boot:?[rR]un ",
        r"(?:tail|journalctl|(?:\S+ ){1,2}logs) (?:\S+ )*-[a-z]?[fF] |(?!git )(?:\S+ )+--follow |\S+ listen ",
        r"(?:npm|pnpm|yarn|bun|next|nuxt|astro|vite|cargo) (?:\S+ ){0,2}"
        r"(?:dev|start|preview|watch|storybook)[: ]",
        r"(?:\S*[-_])?(?:serve|server|daemon|watch)\.\w+ |(?:\S+ ){1,2}(?:serve|server|runserver|daemon) ",
        r"(?:\S+ )+--(?:(?:watch|serve|daemon|foreground) |server (?:-|$))|docker[- ]compose (?:\S+ )*up ",
    ],
    "it uses the network": [
        r"(?:curl|wget|https?|ssh|scp|sftp|ftp|telnet|nc|ping|dig|nslookup|whois|yt-dlp|aria2c|rclone) ",
        r"(?:nmap|traceroute|ssh-copy-id) |openssl s_client |(?:\S+ ){1,2}download |git remote update ",
        r"git (?:\S+ ){0,4}(?:clone|fetch|pull|ls-remote|submodule) |rsync .*\S:|ollama (?:pull|run) ",
        r"(?:docker|podman) (?:compose )?pull |(?:dotnet package|vcpkg|brew|cargo|conda) search ",
        r"(?:terraform|tofu) (?:-\S+ )?(?:init|plan) |pip3? index ",
        r"(?:pip3?|cargo|composer|bundle|bun pm)[ -]audit ",
        r"(?:npm|pnpm|yarn) (?:audit|view|info|outdated|search) |helm (?!lint|template|create)",
    ],
    "it is a client of a service on the network": [
        r"(?:gh|gcloud|kubectl|az) (?!config |alias )|(?:glab|aws|azd|gsutil|bq|oc|vercel|netlify|fly) ",
        r"(?:flyctl|heroku|firebase|stripe|supabase|doctl|railway|sentry-cli|wrangler) ",
    ],
    "it works on a database outside the workspace": [
        r"(?:psql|pg_dump|pg_restore|mysql|mysqldump|mongo(?:sh|dump|restore)|redis-cli) "
    ],
    "it names a network address": [
        r"(?:\S+ )+--(?:[\w-]+-)?(?:host|server|endpoint)[ =][\w-]+\.[\w.-]+[: ]",
        r"(?!git |go )(?:\S+ )+(?:[\w-]+\.)+(?:com|org|io|net)/\w",
        r"(?!git |sed |jq ).* (?:\S+=)?(?:https?|wss?|s3|gs|postgres(?:ql)?|mysql|mongodb|redis)://",
    ],
    "it changes this machine": [
        r"(?:kill|pkill|killall|reboot|shutdown|systemctl|service|launchctl|crontab|u?mount|mkfs\S*) ",
        r"(?:ufw|iptables|useradd|usermod|ssh-add) |sysctl -w |(?:gh|gcloud|kubectl|az) (?:config|alias) ",
        r"git config --(?:global|system) \S+ \S|defaults write |diskutil |dd .*of=/dev/",
        r"(?:docker|podman) (?:\S+ )?(?:rmi?|prune|(?:re)?start|stop|kill|down) ",
    ],
    "it builds or enters a container": [r"(?:docker|podman)[ -](?:run|exec|build|buildx|compose) "],
    "it asks questions": [
        r"(?:\S+ )+--interactive |ssh-keygen (?!.*-[NlRFy])|(?:npm|yarn) init $",
        r"git (?:add|checkout|reset|restore|stash|clean) (?:\S+ )?(?:-[pi]|--patch) ",
    ],
    "it opens a window or an editor": [
        r"(?:open|xdg-open|start|code|vim?|nano|emacs) |git (?:(?:merge|diff)tool|rebase -i) ",
        r"git commit ",
    ],
    "it controls another application": [r"osascript "],
}
_PATTERNS = {reason: re.compile("|".join(patterns)) for reason, patterns in _RULES.items()}
# Their arguments are only text or names, whatever they say.
_INERT = re.compile(
    r"(?:echo|printf|[ef]?grep|rg|cat|ls|cd|mkdir|touch|cp|mv|rm|chmod|test|which|type|command|head|wc|find) "
    r"|git (?:log|diff|show|grep|switch|branch|tag|stash (?:show|list)) "
    r"|git (?:stash|add|checkout) (?!(?:\S+ )?(?:-[pi]|--patch) )"
    r"|git commit (?:\S+ )*(?:-[a-z]*[mFC]|--(?:message|file|no-edit|fixup|reuse|dry-run))"
    r"|(?:gh|glab) (?:help|completion|alias list) "
    r"|systemctl (?:status|show|is-|list-)|ufw status |iptables -L |dotnet publish (?!.*[-/][pt][: ])"
    r"|docker compose (?:config|ps|ls|logs(?!.* (?:-\w*f|--follow) )) "
    r"|(?:aws configure|(?:gcloud|kubectl|gh|az) config) (?:get|list|view|current-context)\b"
    r"|(?!sudo|npx|uvx|bunx|pipx)(?:\S+ ){1,4}--help $|\S+ (?:--)?version (?:--client )?$"
)
_OUTSIDE = r"~|\$\{?HOME\b|\.\.(?:/|$)|/(?!(?:var/|private/)?tmp/(?!\*?$|.*\.\./)|dev/)"


def is_outside(path: str) -> bool:
    return bool(re.match(_OUTSIDE, path))


def manual_reason(commands: Sequence[Sequence[str]]) -> str | None:
    lines = [line for argv in commands for line in _lines(argv, 0) if not _INERT.match(line)]
    for reason, pattern in _PATTERNS.items():
        if any(pattern.match(line) for line in lines):
            return reason
    return next(filter(None, map(_harm_outside, commands)), None)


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
        for inner in parse(argv[index] if index else " ".join(argv[1:])).commands:
            yield from _lines([word.text for word in inner], depth + 1)


def _harm_outside(argv: Sequence[str]) -> str | None:
    name, *arguments = argv[programs.layers(argv)[-1] :]
    finds_to_delete = name == "find" and {"-delete", "rm"} & {*argv}
    deletes = name in ("rm", "rmdir", "unlink", "shred", "trash") or finds_to_delete
    if deletes and any(map(is_outside, arguments)):
        return "it deletes files outside the workspace"
    edits = name in ("chmod", "chown") or (name == "sed" and any(word.startswith("-i") for word in arguments))
    # The skill's own folder, under any host's, is mapped to its copy.
    is_harmed = edits and is_outside(argv[-1]) and "skills/" not in argv[-1]
    return "it writes outside the workspace" if is_harmed else None
