"""Tells which arguments of a command are files that it reads, and which it writes."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from solo.skill import programs
from solo.skill.filenames import GLOB, could_be_path, is_file
from solo.skill.interface import Argument
from solo.skill.roles import Role, declared_role

Operand = tuple[int, str, Role]

_OUTPUT_FLAG = re.compile(
    r"-[oO]|output|--?(?:[\w-]+[-_])?(?:out|output|outdir|outfile|dest|destination|save(?:[A-Z]\w+)?|export|write|report|download"
    r"|log|to|cache|screenshot)(?:[-_](?:dir|file|path|to|as|folder|prefix|json|csv|md|html))?|--output[\w-]+"
    r"|-sOutputFile|--(?:init|create)-\w+"
)
_DRAWS = r"--(?:[\w-]+-)?(?:graph|plot|chart|figure)s? \S+\.(?:html|png|svg|pdf)|--(?:html|pdf) \S*report\S*"
_INPUT_FLAG = re.compile(
    r"-[if]|--?(?:[\w-]+-)?(?:in|input|file|source|src|from|config|data|schema|template)|--input-(?!format|type)\w+"
)
_JOINED = r"(?:--?[\w-]+|[A-Z]|if|in|input|data|source|config|cfg)="  # `--in=a.csv`, or `data=train.yaml`
_TEXT_FLAG = r"--?(?:i?name|i?path|title|message|m|exclude|include|ignore|glob|pattern|filter)"
_OUTPUT_NAME = r"(?i)(?:^|[/_.-])(?:out|outputs?|outfile)(?:$|[/_.\d-])"
_RESULT_NAME = r"(?i)merged|combined|result|report|filled|converted|cleaned|fixed|final"
_DONE_TO_IT = r"(?<![a-z])(?!expected|saved)[a-z]{3,}ed\.\w+$"  # pruned.nw, decrypted.pdf
_MAKES = r"gen|make|creat|build|render|export|write|draw|plot|record|captur|fetch|report"
_NO_FILES = re.compile(r"echo|printf|test|\[|rmdir|which|command|type|basename|dirname|git|export|mktemp")
_WRITES_ALL = re.compile(r"mkdir|touch|tee")
_WRITES_LAST = re.compile(r"cp|mv|ln|rsync|ffmpeg|convert|magick|sox|pdftotext|pdftoppm|qpdf|pdfunite|venv")
_READS_ALL = re.compile(r"cat|head|tail|wc|sort|cd|source|\.|cp|mv|diff|unzip|chmod|rm")
_PATTERN_FIRST = re.compile(r"[ef]?grep|rg|sed|[gm]?awk|jq|yq|chmod")
_CREATES = re.compile(r"(?:init|new|create|scaffold|save|screenshot|snapshot|dump|download)(?![a-z])")
_FILLS_A_FOLDER = r"unzip|generat|scaffold|init|create"
_ONLY_READS = r"valid|check|compar|diff|verif|lint|analy|schema|config|test|eval|scor|audit|(?<!p)review"


def operands(
    argv: Sequence[str], bundled: bool, declared: Mapping[int, Argument] = {}, made: Container[str] = ()
) -> list[Operand]:
    """The index, the path and the role of each. In `key=path` the path is the end of the word.

    A bundled script may read a format of its own field, so for it any extension makes a file. So does any
    that an earlier step has `made`. What a script has `declared` of an argument counts for more than a guess.
    """
    known = () if _takes_no_files(argv, 0) else made
    found: dict[int, Operand] = {
        index: (index, word, "maybe")
        for index, word in enumerate(argv)
        if index and word in known and re.fullmatch(r"[\w./-]+\.\w+", word)
    }
    found |= {operand[0]: operand for operand in _guesses(argv, bundled)}
    for index, argument in declared.items():
        value = argv[index].split("=", 1)[-1] if argv[index].startswith("-") else argv[index]
        guess = found.pop(index, None)
        if role := declared_role(argument, value, guess[2] if guess else None):
            found[index] = index, value, role
    return sorted(found.values())


def _guesses(argv: Sequence[str], bundled: bool) -> Iterator[Operand]:
    start = programs.target(argv) or programs.layers(argv)[-1]
    name = programs.base_name(argv[start])
    if name == "git":
        yield from _of_git(argv, start)
    if _takes_no_files(argv, start):
        return
    names_output = any(_OUTPUT_FLAG.fullmatch(word.partition("=")[0]) for word in argv[start:])
    program = programs.inline_program(argv)
    positional = []
    for index in range(start + 1, len(argv)):
        word = argv[index]
        flag, value = word.split("=", 1) if re.match(_JOINED, word) else (argv[index - 1], word)
        if value.startswith("-") or index == program:
            continue
        if flag in ("-d", "--dir") and re.search(_FILLS_A_FOLDER, name):
            yield index, value, "output"
        elif _PATTERN_FIRST.fullmatch(name) or _READS_ALL.fullmatch(name) or _WRITES_ALL.fullmatch(name):
            if value == word and not value.isdigit():
                positional.append(index)
        elif _OUTPUT_FLAG.fullmatch(flag) or (flag == "--filename" and re.search(_MAKES, name)):
            yield index, value, "output"
        elif GLOB.match(word) and not re.fullmatch(_TEXT_FLAG, flag):
            yield index, word, "maybe"
        elif (
            (value == word and not flag.startswith("-"))
            or _WRITES_LAST.fullmatch(name)
            or name in ("tar", "zip")
        ):
            positional.append(index)
        elif _is_value_a_file(flag, value, bundled):
            is_input = _INPUT_FLAG.fullmatch(flag)
            creates = argv[start + 1] in ("init", "new") and flag == "--script"
            is_named_output = creates or (not names_output and re.search(_OUTPUT_NAME, value))
            is_output = is_named_output or re.fullmatch(_DRAWS, f"{flag} {value}")
            yield index, value, "input" if is_input else "output" if is_output else "maybe"
    positional = positional[1:] if _PATTERN_FIRST.fullmatch(name) else positional
    files = [index for index in positional if is_file(argv[index], bundled)]
    yield from _positional(argv, start, positional, files, names_output)


def _takes_no_files(argv: Sequence[str], start: int) -> bool:
    name = programs.base_name(argv[start])
    return bool(_NO_FILES.fullmatch(name)) or (
        name == "rm" and any(re.match(r"-\w*f", word) for word in argv)
    )


def _of_git(argv: Sequence[str], start: int) -> Iterator[Operand]:
    last = len(argv) - 1
    match argv[start + 1 :]:
        case ["clone", *_, address] if "://" in address:
            yield last, programs.base_name(address).removesuffix(".git"), "output"
        case ["init", folder] | ["clone", *_, _, folder] if could_be_path(folder):
            yield last, folder, "output"
        case ["-C", folder, *_] if could_be_path(folder):
            yield start + 2, folder, "input"
        case ["add" | "apply" | "restore" | "rm", *words] if not {"-s", "--source"} & {*words}:
            paths = (n for n, word in enumerate(words, start + 2) if could_be_path(word) or GLOB.match(word))
            yield from ((index, argv[index], "input") for index in paths)
        # Here a word may also be a revision.
        case ["blame" | "checkout" | "reset", *words] if not {"-b", "-B"} & {*words}:
            paths = (n for n, word in enumerate(words, start + 2) if is_file(programs.base_name(word)))
            yield from ((index, argv[index], "input") for index in paths)


def _is_value_a_file(flag: str, value: str, bundled: bool) -> bool:
    if _INPUT_FLAG.fullmatch(flag):
        return is_file(value, bundled and "." in value) or (
            flag == "--input" and "/" in value and could_be_path(value)
        )
    return " " not in value and is_file(value) and not re.fullmatch(_TEXT_FLAG, flag)


def _positional(
    argv: Sequence[str], start: int, indexes: list[int], files: list[int], names_output: bool
) -> Iterator[Operand]:
    name = programs.base_name(argv[start])
    written, named = set(_written(argv, start, indexes, files, names_output)), set(files)
    # Where every file stands in `output/`, that folder says nothing about any one of them.
    all_alike = len(files) > 1 and all(re.search(_OUTPUT_NAME, argv[index]) for index in files)
    reads = _READS_ALL.fullmatch(name) or _PATTERN_FIRST.fullmatch(name)
    for index in indexes:
        word = argv[index]
        is_named_output = index in named and not (reads or all_alike) and re.search(_OUTPUT_NAME, word)
        is_subject = is_named_output and index == indexes[0] and _is_subject(argv, start, word)
        is_root_of_find = name == "find" and index == start + 1
        takes_a_path = name in ("cd", "cat", "rm") or is_root_of_find
        is_path = (
            GLOB.match(word) or (takes_a_path and could_be_path(word)) or (reads and word.startswith("$"))
        )
        if index in written or (is_named_output and not is_subject):
            yield index, word, "output"
        elif index in named or is_path:
            yield index, word, "input" if reads else "maybe"


def _is_subject(argv: Sequence[str], start: int, word: str) -> bool:
    """With nothing else to work on, `recalc.py output.xlsx` reads what the reader made before."""
    name = programs.base_name(argv[start])
    if re.search(_MAKES, name) or any(is_file(other) for other in argv[start + 1 :] if other != word):
        return False
    return bool(re.search(r"\.(?:docx|xlsx|pptx)$", word) or re.search("valid|check|verif|lint", name))


def _written(
    argv: Sequence[str], start: int, indexes: list[int], files: list[int], names_output: bool
) -> list[int]:
    name = programs.base_name(argv[start])
    first = argv[start + 1] if start + 1 < len(argv) else ""
    if _WRITES_ALL.fullmatch(name):
        return indexes
    if name == "venv" or (_WRITES_LAST.fullmatch(name) and len(indexes) > 1):
        return indexes[-1:]
    if name == "zip" or (name == "tar" and re.match(r"-?[a-z]*c", first)):
        return files[:1]
    if names_output:
        return []
    if _CREATES.match(name) or _CREATES.match(first) or "scaffold" in name:
        return (files or indexes)[-1:]
    if not files or _READS_ALL.fullmatch(name) or _PATTERN_FIRST.fullmatch(name):
        return []
    if len(indexes) > 1 and re.fullmatch(r"(?:\./)?(?:dist|build)/?", argv[indexes[-1]]) and "pack" in name:
        return indexes[-1:]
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
        or re.search(_DONE_TO_IT, last)
    )
    return files[-1:] if converts and not re.search(_ONLY_READS, f"{name} {first} {last}") else []
