"""Cuts a shell block into its commands, each with the comment that titles it."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from solo.skill.markdown import labels_bad, labels_good
from solo.skill.shell import parse

_PROMPT = re.compile(r"^[ \t]*(?:\([\w.-]+\) )?(?:\w+@[\w.:~/-]+)?\$ +(?=\S)", re.M)
# A comment that tells the result of the command above it.
_RESULT = re.compile(
    r"(?:[-=]+>|→|(?:outputs?|returns?|results?|expected\b.*?|prints?|std(?:out|err)|输出)[:：])", re.I
)
# Printing a blank line or a rule lays out a report, and means nothing as a step of its own.
_LAYOUT = r"""echo(?: +(["'])(?:[-=*#_─━═]{3,}(?: [^"'$\n]{1,80} [-=*#─━═]{3,})?)?\1| +={3,})?"""
_REMARK = (
    r"(?i)(?:important|note|warning|caution|tip|todo|注意)[:：]"
    r"|replace .*(?:placeholder|with your)|(?:examples?|usage|look for|示例|用法)$|\.\.\.|\w+ ?\.\.\.$"
)
_ASIDE = r"(?:required|optional|defaults?) (?:when|if|for|to|is)\b|or: |[A-Z]+_[A-Z_]+: "
# The last line of a comment such as "Edit the file" / "Then commit" is the one about the command.
_LEADS_IN = r"(?i)(?:then|next|now|finally)\b|(?:step )?(?:[2-9]|\d\d)[.:)] |.*\b(?:then|with|run)$"
_ALTERNATIVE = r"(?i)(?:(?:on|for) )?(?:mac ?os|linux|unix|ubuntu|windows)\b|(?:option|method) \w\b"


@dataclass(frozen=True)
class Chunk:
    text: str
    row: int  # its first line within the block, from zero
    title: str | None = None
    bad: bool = False
    output: str | None = None


def split_block(text: str) -> list[Chunk]:
    text, outputs = _without_output(text) if _is_transcript(text) else (text, {})
    shell = parse(text.rstrip())
    chunks: list[Chunk] = []
    row = done = 0
    spans = shell.logical_commands()
    for start, end in spans:
        # The gap holds the previous command's own comment, then whole lines, then this one's indent.
        gap = text[done:start].split("\n")[bool(chunks) : -1]
        row += text.count("\n", done, start)
        beside = _clean(text[end : end + 300].partition("\n")[0])
        # A comment above covers each command down to the next gap; one beside covers its own.
        if gap or not chunks:
            above = _comment_above(gap)
            labelled = _last_label_is_bad(above)
        bad = labels_bad(beside) or labelled
        # Beside the last of several lines, a comment is about that line's option.
        if "\\\n" in text[start:end] or re.match(_ASIDE, beside):
            beside = ""
        heads = _headline(above)
        if gap or not chunks:
            title = heads or beside
        else:
            # Under a group's comment, a remark such as "on Linux" says little alone.
            is_fragment = beside[:1].islower() or len(beside.split()) == 1
            title = f"{heads}, {beside}" if heads and is_fragment else beside or heads or ""
        chunks.append(Chunk(text[start:end], row, title or None, bad, outputs.get(row)))
        row += text.count("\n", start, end)
        done = end
    is_script = text.startswith("#!") or any(re.fullmatch(f"{_LAYOUT}|wait", chunk.text) for chunk in chunks)
    # `$?` means the command before it, and `$$` the shell that they share.
    is_script |= any(re.match(r"[^;|&\n]*\$\?|.*[\w.-]\$\$", chunk.text) for chunk in chunks[1:])
    if len(chunks) < 2 or not (shell.stateful or is_script):
        return chunks
    return [
        _joined(chunks[first:last], text[spans[first][0] : spans[last - 1][1]], text[: spans[first][0]])
        for first, last in pairwise([0, *_alternatives(chunks), len(chunks)])
    ]


def _alternatives(chunks: list[Chunk]) -> list[int]:
    """Where a block that stays whole starts again, for another system, as another option or done right."""
    titles = [chunk.title or "" for chunk in chunks]
    starts = [n for n in range(1, len(titles)) if titles[n] != titles[n - 1] and titles[n]]
    if turns := [n for n in range(1, len(chunks)) if chunks[n].bad != chunks[n - 1].bad]:
        return turns if chunks[0].bad and labels_good(titles[turns[0]]) else []
    # What stands before or after the alternatives belongs to each of them.
    if all(re.match(_ALTERNATIVE, titles[n]) for n in (0, *starts)):
        return starts
    return [n for n in starts[-1:] if re.match(r"(?i)(?:(?:on|for) )?windows\b", titles[n])]


def _joined(chunks: list[Chunk], text: str, before: str) -> Chunk:
    titles = {chunk.title for chunk in chunks} - {None}
    leads = len(titles) == 1 and (before.strip() or len(chunks) == 1)
    return replace(
        chunks[0],
        text=text,
        title=chunks[0].title if leads else None,
        bad=any(chunk.bad for chunk in chunks),
        output="\n".join(chunk.output for chunk in chunks if chunk.output) or None,
    )


def _headline(comments: list[str]) -> str | None:
    if comments and re.match(_LEADS_IN, comments[-1]):
        return comments[-1]
    return comments[0] if comments and not re.match(_REMARK, comments[0]) else None


def _last_label_is_bad(comments: list[str]) -> bool:
    labels = (text for text in reversed(comments) if labels_bad(text) or labels_good(text))
    return labels_bad(next(labels, ""))


def _clean(comment: str) -> str:
    text = comment.strip().lstrip("#").strip(" \t=─━*").rstrip(":：-").removeprefix("---").strip()
    says_nothing = not re.search(r"[^\W\d]{2}", text) or text.lower() in ("or", "and", "then", "或", "或者")
    return "" if comment.startswith("#!") or _RESULT.match(text) or says_nothing else text


def _comment_above(gap: list[str]) -> list[str]:
    """The last run of comment lines, unless it hangs below the previous command."""
    runs = re.split(r"\n\s*\n", "\n".join(["", *gap, "."]))
    run = runs[-1] if runs[-1].strip() != "." else runs[-2] if len(runs) > 2 else ""
    return [text for line in run.split("\n") if (text := _clean(line))]


def _is_transcript(text: str) -> bool:
    prompt = _PROMPT.search(text)
    if prompt is None:
        return False
    # A `$ ` line inside a heredoc or quotes is only text.
    return not (prompt.start() and parse(text.rstrip()).region(prompt.start() - 1).closed)


def _without_output(text: str) -> tuple[str, dict[int, str]]:
    """Blanks all but commands and the comments just above them. Returns each command's output by row."""
    starts = [0, *(match.start() for match in _PROMPT.finditer(text)), len(text)]
    kept: list[str] = []
    outputs = {}
    for number, (start, end) in enumerate(pairwise(starts)):
        lines = _PROMPT.sub("", text[start:end], 1).splitlines()
        length = _command_length(lines) if number else 0
        rest = lines[length:]
        titled = bool(rest) and end < len(text) and rest[-1].startswith("# ")
        if number and (output := "\n".join(rest[: len(rest) - titled]).strip("\n")):
            outputs[len(kept)] = output
        kept += [*lines[:length], *[""] * (len(rest) - titled), *rest[len(rest) - titled :]]
    return "\n".join(kept), outputs


def _command_length(lines: list[str]) -> int:
    """How many of the lines belong to the command. Removes the `> ` prompts of those that do."""
    bare = [lines[0], *(re.sub(r"^>(?: |$)", "", line) for line in lines[1:])]
    text = "\n".join(bare)
    spans = parse(text).logical_commands()
    length = text.count("\n", 0, spans[0][1]) + 1 if spans and not text.startswith("#") else 1
    lines[:length] = bare[:length]
    return length
