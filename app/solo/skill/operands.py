"""Tells which arguments of a command are files that it reads, and which it writes."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from solo.skill import programs

# `input` is certainly read; `maybe` only looks like a file.
Role = Literal["input", "maybe", "output"]

_EXTENSIONS = (
    r"[ct]sv|jsonl?|ndjson|geojson|ya?ml|toml|ini|cfg|conf|env|xml|html?|css|mdx?|rst|txt|log|tex|bib|pdf"
    r"|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|eml|png|jpe?g|gif|webp|svg|tiff?|bmp|heic|ico|mp[34]|m4a|wav|flac"
    r"|ogg|mov|mkv|webm|avi|srt|vtt|zip|tar|t?gz|bz2|xz|db|sqlite3?|sql|parquet|h5|np[yz]|pkl|pth?|onnx|ipynb"
    r"|py|[mc]?js|[jt]sx|ts|sh|rb|go|rs|java|jar|c|h|cpp|cs|php|tf|proto|lock|bin|exe|dat|pem|diff|patch"
    r"|bam|bed|vcf|fast[aq]|h5ad|pdb|sdf|dcm|nii|dump"
)
_FILE = re.compile(
    rf"[^:=,@]*[^/:=,@\s]\.(?:{_EXTENSIONS})|[^\s:=,@]*/\w[\w.-]*\.[a-z]\w{{0,8}}|\.env[\w.]*"
    r"|(?:[\w./-]*/)?(?-i:(?:Docker|Container|Make|Gem|Jenkins|Proc|Pip)file)(?:\.\w+)?",
    re.I,
)
# Whatever the extension, authors give such names to example files.
_EXAMPLE = (
    r"(?:my[-_][\w-]*|(?:[\w-]*[-_])?(?:input|sample|file|diagram|model|script)\d?)\.(?!(?:com|org|net|io|id|name)$)"
    r"[a-z]\w+|(?:input|my)[-_]?file"
)
# Any short extension but a domain's, or a noun that stands for the reader's own file.
_OWN_FILE = re.compile(
    r"[a-z_][\w-]*\.(?!(?:com|org|net|io|dev|ai|app|co|edu|gov|x|name|id|url)$)[a-z][a-z0-9]{1,3}"
    r"|binary|program|filename|directory"
)
_FOLDER = re.compile(
    r"(?:\.{1,2}|~|src|lib|data|docs|tests?)/[\w./-]*\w/?|[\w./-]*\w/"
    r"|/(?:(?:my-?)?(?:project|repo)|src|workspace|home|Users|mnt)(?:/[\w./-]*)?|/app|/code"
)
_GLOB = re.compile(r"\w[\w./-]*(?:/[\w.-]*\*|\*/\w)|[\w-]*\*\.\w+$")
_OUTPUT_FLAG = re.compile(
    r"-[oO]|output|--?(?:[\w-]+[-_])?(?:out|output|outdir|outfile|dest|destination|save(?:[A-Z]\w+)?|export|write|report|download"
    r"|log|to|cache|screenshot)(?:[-_](?:dir|file|path|to|as|folder|prefix|json|csv|md|html))?|--output[\w-]+"
)
_DRAWS = r"--(?:[\w-]+-)?(?:graph|plot|chart|figure)s? \S+\.(?:html|png|svg|pdf)|--(?:html|pdf) \S*report\S*"
_INPUT_FLAG = re.compile(
    r"-[if]|--?(?:[\w-]+-)?(?:in|input|file|source|src|from|config|data|schema|template)|--input-(?!format|type)\w+"
)
_TEXT_FLAG = r"--?(?:i?name|i?path|title|message|m|exclude|include|ignore|glob|pattern|filter)"
_OUTPUT_NAME = r"(?i)(?:^|[/_.-])(?:out|outputs?|outfile)(?:$|[/_.\d-])"
_RESULT_NAME = r"(?i)merged|combined|result|report|filled|converted|cleaned|fixed|final"
_MAKES = r"gen|make|creat|build|render|export|write|draw|plot|record|captur|fetch|report"
_NO_FILES = re.compile(r"echo|printf|test|\[|rm|rmdir|which|command|type|basename|dirname|git|export|mktemp")
_WRITES_ALL = re.compile(r"mkdir|touch|tee")
_WRITES_LAST = re.compile(r"cp|mv|ln|rsync|ffmpeg|convert|magick|sox|pdftotext|pdftoppm|qpdf|pdfunite|venv")
_READS_ALL = re.compile(r"cat|head|tail|wc|sort|cd|source|\.|cp|mv|diff|unzip|chmod")
_PATTERN_FIRST = re.compile(r"[ef]?grep|rg|sed|[gm]?awk|jq|yq|chmod")
_CREATES = re.compile(r"(?:init|new|create|scaffold|save|screenshot|snapshot|dump|download)(?![a-z])")
_FILLS_A_FOLDER = r"unzip|generat|scaffold|init|create"
_ONLY_READS = r"valid|check|compar|diff|verif|lint|analy|schema|config|test|eval|scor|audit|(?<!p)review"
# Build tools read their project's file without being told to.
_MANIFESTS = {
    "package.json": r"(?:npm|pnpm|yarn) (?:run \S|test |build |lint )",
    "Cargo.toml": r"cargo (?:build|check|clippy|test|run|bench|fmt) ",
    "go.mod": r"go (?:build|test|vet) (?:\S+ )*\./\.\.\. ",
    "pom.xml": r"mvn (?:-\S+ )*(?:\w+:)?(?:clean|compile|test|package|verify) ",
}


def manifest(argv: Sequence[str]) -> str | None:
    line = " ".join([*argv[:40], ""])
    found = next((name for name, pattern in _MANIFESTS.items() if re.match(pattern, line)), None)
    return None if found and re.search(r" -(?:[Cf]|-(?:prefix|cwd|dir|manifest|help))", line) else found


def _is_file(word: str, bundled: bool) -> bool:
    # A sentence may end in a file's name, and a domain with a path is not a file.
    if (
        len(word) > 250
        or word.count(" ") > 2
        or re.search(r"[*?\n|\\^(]|^-|^\d[\d.]*/|^[\w.-]+\.(?:com|org|io|net)/", word)
    ):
        return False
    found = _FILE.fullmatch(word) or _FOLDER.fullmatch(word) or (bundled and _OWN_FILE.fullmatch(word))
    proper_name = r"[A-Z]\w+\.(?:js|[A-Z][a-z]+)"
    return bool(found or re.fullmatch(_EXAMPLE, word)) and not re.fullmatch(proper_name, word)


def operands(argv: Sequence[str], bundled: bool) -> Iterator[tuple[int, str, Role]]:
    """Yields the index, the path and the role of each. In `--flag=path` the path is the end of the word.

    A bundled script may read a format of its own field, so for it any extension makes a file.
    """
    start = programs.target(argv) or programs.layers(argv)[-1]
    name = programs.base_name(argv[start])
    if _NO_FILES.fullmatch(name):
        return
    program = programs.inline_program(argv)
    positional = []
    for index in range(start + 1, len(argv)):
        word = argv[index]
        flag, value = word.split("=", 1) if re.match(r"--?[\w-]+=", word) else (argv[index - 1], word)
        if value.startswith("-") or index == program:
            continue
        if flag in ("-d", "--dir") and re.search(_FILLS_A_FOLDER, name):
            yield index, value, "output"
        elif _PATTERN_FIRST.fullmatch(name) or _READS_ALL.fullmatch(name) or _WRITES_ALL.fullmatch(name):
            if value == word and not value.isdigit():
                positional.append(index)
        elif _OUTPUT_FLAG.fullmatch(flag) or (flag == "--filename" and re.search(_MAKES, name)):
            yield index, value, "output"
        elif _GLOB.match(word) and not re.fullmatch(_TEXT_FLAG, flag):
            yield index, word, "maybe"
        elif not flag.startswith("-") or _WRITES_LAST.fullmatch(name) or name in ("tar", "zip"):
            positional.append(index)
        elif _is_value_a_file(flag, value, bundled):
            is_input = _INPUT_FLAG.fullmatch(flag)
            is_output = re.search(_OUTPUT_NAME, value) or re.fullmatch(_DRAWS, f"{flag} {value}")
            yield index, value, "input" if is_input else "output" if is_output else "maybe"
    positional = positional[1:] if _PATTERN_FIRST.fullmatch(name) else positional
    yield from _positional(argv, start, positional, [n for n in positional if _is_file(argv[n], bundled)])


def _is_value_a_file(flag: str, value: str, bundled: bool) -> bool:
    if _INPUT_FLAG.fullmatch(flag):
        return _is_file(value, bundled and "." in value)
    return " " not in value and _is_file(value, False) and not re.fullmatch(_TEXT_FLAG, flag)


def _positional(
    argv: Sequence[str], start: int, indexes: list[int], files: list[int]
) -> Iterator[tuple[int, str, Role]]:
    name = programs.base_name(argv[start])
    written, named = set(_written(argv, start, indexes, files)), set(files)
    reads = _READS_ALL.fullmatch(name) or _PATTERN_FIRST.fullmatch(name)
    for index in indexes:
        word = argv[index]
        is_named_output = index in named and not reads and re.search(_OUTPUT_NAME, word)
        is_subject = is_named_output and index == indexes[0] and _is_subject(argv, start, word)
        takes_a_path = name in ("cd", "cat") or argv[index - 1] == name == "find"
        if index in written or (is_named_output and not is_subject):
            yield index, word, "output"
        elif index in named or _GLOB.match(word) or (takes_a_path and re.fullmatch(r"[\w~./-]*\w", word)):
            yield index, word, "input" if reads else "maybe"


def _is_subject(argv: Sequence[str], start: int, word: str) -> bool:
    """With nothing else to work on, `recalc.py output.xlsx` reads what the reader made before."""
    name = programs.base_name(argv[start])
    if re.search(_MAKES, name) or any(_is_file(other, False) for other in argv[start + 1 :] if other != word):
        return False
    return bool(re.search(r"\.(?:docx|xlsx|pptx)$", word) or re.search("valid|check|verif|lint", name))


def _written(argv: Sequence[str], start: int, indexes: list[int], files: list[int]) -> list[int]:
    name = programs.base_name(argv[start])
    first = argv[start + 1] if start + 1 < len(argv) else ""
    if _WRITES_ALL.fullmatch(name):
        return indexes
    if name == "venv" or (_WRITES_LAST.fullmatch(name) and len(indexes) > 1):
        return indexes[-1:]
    if name == "zip" or (name == "tar" and re.match(r"-?[a-z]*c", first)):
        return files[:1]
    if any(_OUTPUT_FLAG.fullmatch(word.partition("=")[0]) for word in argv[start:]):
        return []
    if _CREATES.match(name) or _CREATES.match(first) or "scaffold" in name:
        return (files or indexes)[-1:]
    if not files or _READS_ALL.fullmatch(name) or _PATTERN_FIRST.fullmatch(name):
        return []
    # `draw.py "a red fox" fox.png` makes a picture from a prompt.
    if " " in argv[files[-1] - 1] and re.search(r"\.(?:png|jpe?g|webp|svg|mp[34]|wav)$", argv[files[-1]]):
        return files[-1:]
    if len(files) < 2:
        return []
    # `tool notes.md notes.pdf` converts, unless its words say that it only looks.
    source, last = argv[files[0]], argv[files[-1]]
    converts = (
        programs.extension(source) != programs.extension(last)
        or re.search("conver|clean|resize", name)
        or (re.search(_RESULT_NAME, last) and not re.search(_RESULT_NAME, source))
    )
    return files[-1:] if converts and not re.search(_ONLY_READS, f"{name} {first} {last}") else []
