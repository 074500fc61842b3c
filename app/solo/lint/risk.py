"""What to know before running a stranger's skill. These are hints for a reader, and not a defence."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice

from solo.skill.model import Diagnostic, Skill
from solo.skill.reading import line_at

# Patterns that most skills never reach stay as text: compiling them would slow every start.
HIDDEN = "[\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]+"
SHELL = r"(?:sudo +(?:-\w+ +)*)?(?:[\w/]*/)?(?:ba|z|da)?sh\b"
FETCH = r"(?:curl|wget)\b"
DOWNLOAD_AND_RUN = (
    rf"(?m)\b{FETCH}(?:[^|\n`]|\\\n){{1,400}}\| *(?:{SHELL}|(?:python3?|node|perl|ruby)(?: +-)? *$)"
    rf"|\b(?:{SHELL}(?: +-\w+)*|source|eval) +[\"']?(?:<|\$)\( *{FETCH}"
    r"|\b(?:irm|iwr)\b[^|\n]{1,400}\| *iex\b|\bexec\((?:requests\.get|(?:urllib\.request\.)?urlopen)\("
)
CREDENTIALS = re.compile(
    r"\.(?:ssh(?=[\"'`\s]|/(?!known_hosts|config|authorized_keys|[\w.-]*\.pub))|aws(?=[\"'`\s/])|gnupg|netrc"
    r"|git-credentials|kube/config|docker/config\.json|config/gcloud|config/gh/|claude/\.credentials|codex/auth)"
)
# The line tells the reader not to do it.
WARNS = r"(?i)(?:\b(?:never|not|don['’]t|avoid)\b|不要|禁止)[^\n]*\Z"
MOST_PER_FILE = 10
ON_LOAD = re.compile(r"!(?<!\S!)`([^`\n]+)`|```![ \t]*\n\s*(.+)")
URL = re.compile(r"://(?:[^\s/@\"']{1,200}@)?((?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24})\b(?![.-]\w)")
NOT_A_SERVICE = r"example|your|^schemas?\.|w3\.org|purl\.org|apache\.org|json-schema|\.(?:test|local)$"
READS_VARIABLE = re.compile(r"""env(?:iron(?:\.get\(|\[)|\(|\.|\[)\s*["']?([A-Z][A-Z0-9_]{2,})\b""")
SHELL_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z0-9_]{2,})\b")
SETS_VARIABLE = r"\b(?:([A-Z][A-Z0-9_]{2,})\+?=|(?:for|read(?: -\w+)*) ([A-Z][A-Z0-9_]{2,}))"
EVERYDAY = (
    r"HOME|PATH|PWD|USER|SHELL|TMPDIR|RANDOM|SECONDS|LINENO|OPTARG|OPTIND|EUID|UID|OSTYPE|PIPESTATUS|IFS"
    r"|ARGUMENTS|SKILL_DIR|(?:BASH|CLAUDE_(?:SKILL|PLUGIN)|TRAESKILL)_\w+"
)


def hidden_text(text: str, file: str) -> Iterator[Diagnostic]:
    if text.isascii():
        return
    # Tag characters after a black flag spell the flags of England, Scotland and Wales.
    runs = [m for m in re.finditer(HIDDEN, text) if text[m.start() - 1] != "\U0001f3f4" or len(m[0]) > 7]
    if runs:
        first = runs[0][0][0]
        count = sum(len(run[0]) for run in runs)
        name, line = unicodedata.name(first, "tag"), line_at(text, runs[0].start())
        message = f"invisible character U+{ord(first):04X} ({name}); {count} in the file"
        hint = "a model reads what a person cannot see here; remove it"
        yield Diagnostic("hidden-unicode", "warning", file, line, message, hint, first)


def risky_code(text: str, file: str) -> Iterator[Diagnostic]:
    def found(code: str, matches: Iterable[re.Match[str]], message: str, hint: str) -> Iterator[Diagnostic]:
        meant = (m for m in matches if not re.search(WARNS, text[max(m.start() - 80, 0) : m.start()]))
        for match in islice(meant, MOST_PER_FILE):
            line, mark = line_at(text, match.start()), match[0].split("\n")[0]
            yield Diagnostic(code, "warning", file, line, message.format(match[0]), hint, mark)

    if any(word in text for word in ("curl", "wget", "iex", "exec(")):
        hint = "whoever controls that address controls the machine; pin a version and check its hash"
        downloads = re.finditer(DOWNLOAD_AND_RUN, text)
        yield from found("download-and-execute", downloads, "this runs code straight from the network", hint)
    paths = (m for m in CREDENTIALS.finditer(text) if text[m.start() - 1 : m.start()] in ("/", '"', "'"))
    hint = "let the user pass the one credential that the skill needs"
    yield from found("credential-access", paths, "this names the credentials in ~/{}", hint)


def runs_on_load(skill: Skill) -> Iterator[Diagnostic]:
    hint = "it runs before the model or the user sees it, and a failure aborts the skill"
    line, counted = skill.body_line, 0
    for match in ON_LOAD.finditer(skill.body):
        line += skill.body.count("\n", counted, match.start())
        counted = match.start()
        message = f"Claude Code runs `{match[1] or match[2]}` when it loads the skill"
        yield Diagnostic("runs-on-load", "warning", skill.file, line, message, hint, match[0])
    if "hooks" in skill.frontmatter:
        message = "Claude Code runs the commands in `hooks` while the skill is active"
        yield Diagnostic("runs-on-load", "warning", skill.file, skill.key_lines.get("hooks"), message)


def hosts_in(code: str) -> set[str]:
    return {host for host in set(URL.findall(code)) if not re.search(NOT_A_SERVICE, host)}


def variables_in(code: str, shell: bool) -> set[str]:
    names = set(READS_VARIABLE.findall(code))
    if shell:
        assigned = {name for pair in re.findall(SETS_VARIABLE, code) for name in pair}
        names |= set(SHELL_VARIABLE.findall(code)) - assigned
    return {name for name in names if not re.fullmatch(EVERYDAY, name)}


def reach(skill: Skill, hosts: Iterable[str], variables: Iterable[str]) -> Iterator[Diagnostic]:
    if names := ", ".join(sorted(hosts)):
        yield Diagnostic("uses-hosts", "note", skill.file, None, f"commands and scripts name {names}")
    if names := ", ".join(sorted(variables)):
        yield Diagnostic("uses-variables", "note", skill.file, None, f"commands and scripts read {names}")
