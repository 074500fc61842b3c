"""Tells which arguments of a command are files that it reads, and which it writes."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from solo.skill import programs

# `input` is certainly read; `maybe` only looks like a file.
Role = Literal["input", "maybe", "output"]

_EXTENSIONS = (
    r"[ct]sv|jsonl?|ndjson|geojson|ya?ml|toml|ini|cfg|conf|env|xml|html?|css|mdx?|rst|txt|log|tex|bib|pdf|docx?|xlsx?"
    r"|pptx?|od[tsp]|rtf|epub|eml|ics|png|jpe?g|gif|webp|svg|tiff?|bmp|heic|ico|mp[34]|m4a|wav|flac|ogg|mov|mkv|webm"
    r"|avi|srt|vtt|zip|tar|t?gz|bz2|xz|7z|db|sqlite3?|sql|parquet|h5|h5ad|np[yz]|pkl|pth?|onnx|ipynb|py|[mc]?js|[jt]sx"
    r"|ts|sh|rb|go|rs|java|jar|c|h|cpp|cs|php|tf|proto|lock|bin|exe|so|apk|dat|fast[aq]|fa|fq|[bs]am|vcf|bed|pdb|sdf"
    r"|pem|diff|patch|har|info|drawio|excalidraw|mmd|dot"
)
_FILE = re.compile(
    rf"(?:[^:=,@]*[^/:=,@\s]\.(?:{_EXTENSIONS})|[^\s:=,@]*/\w[\w.-]*\.[a-z]\w{{0,8}}|\.env[\w.]*)", re.I
)
_FOLDER = re.compile(r"(?:\.{1,2}|~)/[\w./-]*\w/?|[\w./-]*\w/")
_OUTPUT_FLAG = re.compile(
    r"-[oO]|(?:--?)?out(?:put)?|--?(?:[\w-]+[-_])?(?:out|output|outdir|outfile|dest|destination|save|export|write|report"
    r"|log|to|cache)(?:[-_](?:dir|file|path|to|as|folder|prefix|json|csv|md|html))?|--output[\w-]+"
)
_INPUT_FLAG = re.compile(
    r"-[if]|--?(?:[\w-]+-)?(?:in|input|file|source|src|from|config|data|schema|template)"
)
_TEXT_FLAG = re.compile(
    r"--?(?:i?name|i?path|title|message|m|exclude|include|ignore|glob|pattern|prompt|query|text|filter)"
)
_OUTPUT_NAME = re.compile(r"(?:^|[/_.-])(?:out|outputs?|outfile)(?:$|[/_.\d-])", re.I)
_NO_FILES = re.compile(r"echo|printf|test|\[|rm|rmdir|which|command|type|basename|dirname|git|export|mktemp")
_WRITES_ALL = re.compile(r"mkdir|touch|tee")
_WRITES_LAST = re.compile(r"cp|mv|ln|rsync|ffmpeg|convert|magick|sox|pdftotext|pdftoppm|qpdf|pdfunite|venv")
_READS_ALL = re.compile(r"cat|head|tail|wc|sort|cd|source|\.|cp|mv|diff|unzip|chmod")
_PATTERN_FIRST = re.compile(r"[ef]?grep|rg|sed|[gm]?awk|jq|yq|chmod")
_CREATES = re.compile(r"(?:init|new|create|scaffold|save|screenshot|snapshot|dump|download)(?![a-z])")
_ONLY_READS = re.compile(
    r"valid|check|compar|diff|verif|lint|analy|schema|config|test|eval|scor|audit|review"
)


def looks_like_file(word: str) -> bool:
    # A sentence may end in a file's name, and a domain with a path is not a file.
    if (
        len(word) > 250
        or word.count(" ") > 2
        or re.search(r"[*?\n|\\^(]|^-|^[\w.-]+\.(?:com|org|io|net)/", word)
    ):
        return False
    return bool(_FILE.fullmatch(word) or _FOLDER.fullmatch(word)) and not re.fullmatch(r"[A-Z]\w+\.js", word)


def operands(argv: Sequence[str]) -> Iterator[tuple[int, str, Role]]:
    """Yields the index, the path and the role of each. In `--flag=path` the path is the end of the word."""
    start = programs.target(argv) or programs.layers(argv)[-1]
    name = programs.base_name(argv[start])
    if _NO_FILES.fullmatch(name):
        return
    positional = []
    for index in range(start + 1, len(argv)):
        word = argv[index]
        flag, value = word.split("=", 1) if re.match(r"--?[\w-]+=", word) else (argv[index - 1], word)
        if value.startswith("-") or index == programs.inline_program(argv[: start + 4]):
            continue
        if _PATTERN_FIRST.fullmatch(name) or _READS_ALL.fullmatch(name) or _WRITES_ALL.fullmatch(name):
            if value == word and not value.isdigit():
                positional.append(index)
        elif _OUTPUT_FLAG.fullmatch(flag) or (name, flag) == ("unzip", "-d"):
            yield index, value, "output"
        elif not flag.startswith("-") or _WRITES_LAST.fullmatch(name) or name in ("tar", "zip"):
            positional.append(index)
        elif looks_like_file(value) and not _TEXT_FLAG.fullmatch(flag):
            is_input = _INPUT_FLAG.fullmatch(flag)
            yield index, value, "input" if is_input else "output" if _OUTPUT_NAME.search(value) else "maybe"
    yield from _positional(argv, start, positional[1:] if _PATTERN_FIRST.fullmatch(name) else positional)


def _positional(argv: Sequence[str], start: int, indexes: list[int]) -> Iterator[tuple[int, str, Role]]:
    name = programs.base_name(argv[start])
    files = [index for index in indexes if looks_like_file(argv[index])]
    written = set(_written(argv, start, indexes, files))
    reads = _READS_ALL.fullmatch(name) or _PATTERN_FIRST.fullmatch(name)
    for index in indexes:
        word = argv[index]
        is_file = looks_like_file(word)
        if index in written or (is_file and not reads and _OUTPUT_NAME.search(word)):
            yield index, word, "output"
        elif is_file or (name in ("cd", "cat") and re.fullmatch(r"[\w~./-]*\w", word)):
            yield index, word, "input" if reads else "maybe"


def _written(argv: Sequence[str], start: int, indexes: list[int], files: list[int]) -> list[int]:
    name = programs.base_name(argv[start])
    first = argv[start + 1] if start + 1 < len(argv) else ""
    if _WRITES_ALL.fullmatch(name):
        return indexes
    if name == "venv" or (_WRITES_LAST.fullmatch(name) and len(indexes) > 1):
        return indexes[-1:]
    if name == "zip" or (name == "tar" and re.match(r"-?[a-z]*c", first)):
        return files[:1]
    if _CREATES.match(name) or _CREATES.match(first) or "scaffold" in name:
        return (files or indexes)[-1:]
    if len(files) < 2 or _READS_ALL.fullmatch(name) or _PATTERN_FIRST.fullmatch(name):
        return []
    # `tool notes.md notes.pdf` converts, unless its words say that it only looks.
    source, last = argv[files[0]], argv[files[-1]]
    converts = programs.extension(source) != programs.extension(last) or re.search(
        "conver|clean|resize", name
    )
    has_output = any(_OUTPUT_FLAG.fullmatch(word.partition("=")[0]) for word in argv[start:])
    return (
        files[-1:] if converts and not has_output and not _ONLY_READS.search(f"{name} {first} {last}") else []
    )
