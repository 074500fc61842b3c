"""Decides which code in the body is a command for the reader to run."""

import re
from dataclasses import replace

from solo.skill import programs
from solo.skill.blocks import Chunk, split_block
from solo.skill.bundle import Bundle
from solo.skill.model import Code
from solo.skill.shell import parse

_SHELL = {"bash", "sh", "shell", "zsh", "console", "shell-session", "shellscript"}
_UNTAGGED = {"", "text", "txt", "plaintext"}
_NOT_A_COMMAND = (
    r"/[\w:-]+(?:\s|$)"  # a slash command
    r"|[A-Z][A-Za-z]*(?:[:,']|\s|$)|[^\x00-\x7f]|\(.*\) [^\s|&>;]"  # prose
    r"""|"\w[^"$/]*"[\s\[]|"\w[^"]* [^"]*"\s*$"""  # a search query, or what to say to the agent
    r"|[-*+>|}\])]|```|\[[^\s\[]|\d+[.)]? "  # a bullet or a note
    r"|\.\.\.$|\w+://|//|[\w./-]*(?:\*\S*|\.(?:md|json|ya?ml|txt)|/)\s*$"  # a gap, an address, a listing
    r"|from \S+ import |import [\w.]+(?: as \w+)?$|[\w.]+(?: = |\([^)])"  # another language
    r"|[\w-]+:(?:\s|$)|except\b"  # a label, a YAML key or the head of a Python block
)
_EXPLAINS = re.compile(r"""[^#"']*\s[→←⇒]\s""")
_SENTENCE = r"(?!echo|printf)(?:(?:[A-Za-z]+,? ){7,}[A-Za-z]+\.$|(?:[A-Za-z-]+,? ){4,}[a-z]+\. [A-Z][a-z])"
# It names an option or a subcommand, and lacks what that works on.
_FRAGMENT = (
    r"(?:curl|chmod|tail|grep|sed)(?: \S+)?|\w+ (?:-[ce]|install -g)|python3? -m|go get"
    r"|pip3? (?:show|index \w+)"
    r"|git (?:worktree|checkout|switch|merge|add|rm|mv|clone|cherry-pick|blame|bisect|apply|revert|restore)"
    r"|jq (?:-\w+ )*'[^']*'|echo [^|]*>&2|make (?:new|an?|the|sure) .*"
)
# `npm test / cargo test` offers a choice.
_BUILDS = r"(?:npm|pnpm|yarn|bun|cargo|go|pytest|bundle|mvn|gradle|dotnet|make)(?: [\w ./:-]*)?"
_OUTPUT_LABEL = (
    r"(?i)(?:^\W*(?:(?:expected|example|sample) )?(?:output|result)s?|\b(?:prints|outputs|should see)"
    r"|输出(?:示例|结果)?)\W*$"
)
_JUST_TOLD = r"(?i)(?:\b(?:(?:re-?)?run|execute)(?: the)?(?: script)?|(?:运行|执行)(?:脚本|命令)?)\W*$"
_TOLD = r"(?i)(?:\b(?:(?:re-?)?run|running|execute|invoke)\b(?:\W+\w+){0,4}|(?:运行|执行)\w{0,4})\W*$"
_OFFERS = r"(?i)(?:^|[:：→—]|\b(?:with|using|use|via|then|check|capture|review)|用|通过)[\s*]*$"
# In a flow chart or a help text, what stands before the command.
_LABEL = r"^(?:[\W\d]+|.{0,60}?[:：→]\s*)(?=(?:python3?|node|bash|uv run) )"


def commands_in(code: Code, bundle: Bundle) -> list[Chunk]:
    if code.language is None:
        text = code.text.removeprefix("$ ")
        # Claude Code itself runs !`command`, when it loads the skill.
        return [Chunk(text, 0)] if not code.lead.endswith("!") and _is_meant(text, code, bundle) else []
    if code.language not in _SHELL:
        is_untagged = code.language in _UNTAGGED or _is_mistagged(code, bundle)
        return _untagged(code, bundle) if is_untagged and not is_output(code) else []
    if re.search(r"(?i)pseudo-?code|伪代码", code.lead[-100:]):
        return []
    if is_output(code) and not _starts_as_command(code.text.lstrip("$ \n"), bundle):
        return []
    return [
        each
        for chunk in split_block(code.text)
        if _is_command(chunk.text, bundle)
        for each in _choices(chunk)
    ]


def _is_mistagged(code: Code, bundle: Bundle) -> bool:
    """Authors tag the call of a script with the script's language."""
    if code.language not in ("python", "py", "javascript", "js", "node"):
        return False
    first = re.match(r"(?:\s*#.*\n)*\s*((?:python3? |node |\S+\.(?:py|[mc]?js) -).*)", code.text[:2000])
    return bool(first and _names_a_file(first[1], bundle) and _invokes_script(first[1].rstrip("\\ "), bundle))


def _choices(chunk: Chunk) -> list[Chunk]:
    texts = chunk.text.split(" / ")
    is_choice = len(texts) > 1 and all(re.fullmatch(_BUILDS, text) for text in texts)
    return [replace(chunk, text=text) for text in texts] if is_choice else [chunk]


def is_output(code: Code) -> bool:
    return code.language is not None and len(code.lead) < 60 and bool(re.search(_OUTPUT_LABEL, code.lead))


def _is_command(text: str, bundle: Bundle) -> bool:
    first = text.partition("\n")[0][:500]
    if _EXPLAINS.match(first) or re.match(_SENTENCE, first):
        return False
    if _starts_as_command(first, bundle) or not re.match(_NOT_A_COMMAND, first):
        return True
    shell = parse(text)
    return shell.stateful and shell.error is None


def _starts_as_command(text: str, bundle: Bundle) -> bool:
    first = "".join(text.split(maxsplit=1)[:1]).strip("\"'")
    is_script = programs.extension(first) in programs.INTERPRETERS and bundle.find(first)
    return bool(programs.COMMON.fullmatch(first) or re.match(r"[A-Z_]+=", first) or is_script)


def _untagged(code: Code, bundle: Bundle) -> list[Chunk]:
    written = [line.strip().removeprefix("$ ") for line in code.text.split("\n")]
    lines = [line if line.startswith("#") else re.sub(_LABEL, "", line) for line in written]
    meant = [
        row
        for row, line in enumerate(lines)
        if not re.match(r"\(\w+ `", line) and _is_meant(line.rstrip("\\ "), code, bundle)
    ]
    if not meant:
        return []
    first = next(line for line in written if line and not line.startswith("#"))
    if _starts_as_command(first, bundle) or first == lines[meant[0]]:
        rows = set(meant)
        return [
            chunk
            for chunk in split_block(code.text)
            if _is_command(chunk.text, bundle)
            and (
                programs.COMMON.fullmatch(chunk.text.split()[0])
                or not rows.isdisjoint(range(chunk.row, chunk.row + chunk.text.count("\n") + 1))
            )
        ]
    # Prose or a diagram, with a command here and there.
    chunks = []
    for row in meant:
        if row == 0 or not lines[row - 1].endswith("\\"):
            last = next((n for n in range(row, len(lines)) if not lines[n].endswith("\\")), row)
            chunks += [replace(chunk, row=row) for chunk in split_block("\n".join(lines[row : last + 1]))[:1]]
    return chunks


def _is_meant(text: str, code: Code, bundle: Bundle) -> bool:
    """Whether text that no shell fence vouches for is a command all the same."""
    if not text or text.startswith("#") or not (code.numbered or _names_a_file(text, bundle)):
        return False
    lead = code.lead[-60:]
    just_told = bool(re.search(_JUST_TOLD, lead)) and not code.bad
    if " " not in text and not (just_told or (code.language is not None and text.startswith("./"))):
        return False
    if _names_a_file(text, bundle) and _invokes_script(text, bundle):
        return True
    is_example = re.search(r"(?i)(?:e\.g\.|such as|例如|↔|\bvs)\W*$", lead)
    is_example = is_example or re.match(r" (?:(?:commands|searches|calls)\b|↔|vs\b)", code.tail)
    if not code.numbered or code.bad or is_example or not _is_command(text, bundle):
        return False
    first, *rest = text.split()
    if not programs.COMMON.fullmatch(first):
        is_call = re.fullmatch(r"\./[\w./-]+|[a-z][a-z0-9-]*", first) and not re.search(r"\w\(| = ", text)
        return bool(just_told and is_call and (rest or "/" in first))
    # "Use `uv run ruff`" says how to start a tool, not what to do with it.
    if lead.endswith("use ") and rest[-2:-1] in (["run"], ["-m"]) and first not in ("npm", "pnpm", "yarn"):
        return False
    # Nor does "Prefer Whisper, via `uvx whisper`".
    if re.search(r"(?i)\bprefer\b", lead) and programs.layers([first, *rest])[-1] == len(rest):
        return False
    if re.fullmatch(_FRAGMENT, text):
        return False
    if not rest:
        return first in ("make", "pytest", "ls", "pwd")
    return bool(re.search(_TOLD, lead) or re.search(_OFFERS, lead))


def _names_a_file(text: str, bundle: Bundle) -> bool:
    return " -m " in text or not bundle.by_name.keys().isdisjoint(re.findall(r"[^\s/\"'`;|&()]+", text))


def _invokes_script(text: str, bundle: Bundle) -> bool:
    # A path followed by a dash, an arrow or a remark is a row of a listing.
    listed = re.match(r"\S+(?:\s{2,}(?![\s-])|\s+(?:[-–—→←:(#]+\s|[(（]|[^\x00-\x7f]))", text)
    for words in parse(text).commands:
        argv = [word.text for word in words]
        target = programs.target(argv)
        if target is None:
            continue
        if target and argv[target - 1] == "-m":
            found: object = bundle.module(argv[target])
        else:
            runnable = programs.extension(argv[target]) in (*programs.INTERPRETERS, "") and not listed
            found = (target or runnable) and bundle.find(argv[target])
        if found:
            return True
    return False
