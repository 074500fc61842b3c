"""Walks a documented command's words through a script's parser, as argparse would."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solo.skill.interface import Argument, Parser

FLAG = re.compile(r"--?[A-Za-z][\w-]*(?==|$)")
# A placeholder or a variable may stand for any value.
LITERAL = re.compile(r"[a-z0-9][\w.+-]*|[A-Z][a-z][\w-]*", re.ASCII)


class Misuse(NamedTuple):
    code: str
    word: str
    problem: str  # follows the script's name
    hint: str | None = None
    missing: tuple[Argument, ...] = ()


class Value(NamedTuple):
    """The argument that a word is taken for."""

    at: int
    argument: Argument


def misuses(parser: Parser, words: Sequence[str], whole: bool) -> Iterator[Misuse]:
    """`whole` says that the words are all there is, one for one, so that they can be counted."""
    return (found for found in _walk(parser, words, 0, whole) if isinstance(found, Misuse))


def meanings(parser: Parser, words: Sequence[str], start: int) -> dict[int, Argument]:
    """The argument behind each value from `start` on, by its index."""
    return dict(found for found in _walk(parser, words, start, whole=False) if isinstance(found, Value))


def _walk(parser: Parser, words: Sequence[str], index: int, whole: bool) -> Iterator[Misuse | Value]:
    seen: set[Argument] = set()
    values = 0
    lost = False  # after an unknown flag, there is no telling which words are its values
    while index < len(words) and words[index] != "--" and not parser.open:
        word = words[index]
        index += 1
        if flag := FLAG.match(word):
            found = lookup(parser, flag[0])
            if len(found) != 1:
                yield _unknown(parser, flag[0], found)
                lost = True
            argument = found[0] if len(found) == 1 else Argument((word,), 0, 1)
            seen.add(argument)
            joined = "=" in word or not any(name.startswith(word) for name in argument.names)
            taken = [] if joined else _values(words[index:], argument.most)
            places = [index - 1] if "=" in word else range(index, index + len(taken))
            yield from (Value(at, argument) for at in places if len(found) == 1)
            index += len(taken)
            for value in word.split("=", 1)[1:] or taken:
                yield from _choice(argument, value)
        elif (parser.commands or parser.open_commands) and values >= len(parser.positionals):
            if word in parser.commands:
                for each in _walk(parser.commands[word], words, index, whole):
                    yield _in_command(parser, word, each) if isinstance(each, Misuse) else each
            elif not lost and not parser.open_commands and LITERAL.fullmatch(word.replace("/", "")):
                yield from _unknown_command(parser, word, words[index:])
            return
        else:
            before = parser.positionals[: values + 1]
            if whole and not lost and len(before) > values and all(argument.most == 1 for argument in before):
                yield from _choice(before[-1], word)
            if not lost and (taker := _taker(before, values, is_last=len(parser.positionals) == len(before))):
                yield Value(index - 1, taker)
            values += 1
    if whole and not lost and not parser.open and "--" not in words:
        yield from _counts(parser, seen, values)


def lookup(parser: Parser, flag: str) -> list[Argument]:
    flags = parser.flags
    if flag in flags:
        return [flags[flag]]
    if not flag.startswith("--") and flag[:2] in flags:  # -vv, or -n5
        return [flags[flag[:2]]]
    return list({a: None for name, a in flags.items() if parser.abbreviates and name.startswith(flag)})


def _taker(before: list[Argument], values: int, is_last: bool) -> Argument | None:
    """The positional that takes a value. Behind one that takes several, that depends on their count."""
    if not before or any(argument.most != 1 for argument in before[:-1]):
        return None
    return before[-1] if (len(before) > values if before[-1].most == 1 else is_last) else None


def _values(words: Sequence[str], most: int | None) -> Sequence[str]:
    end = next((index for index, word in enumerate(words) if FLAG.match(word)), len(words))
    return words[:end][:most]


def _unknown(parser: Parser, flag: str, found: list[Argument]) -> Misuse:
    accepted = [a.name for a in found or parser.flags.values() if "--help" not in a.names]
    listed = ", ".join(dict.fromkeys(accepted))
    if found:
        return Misuse("unknown-flag", flag, f"has no {flag}", f"it could be short for {listed}")
    return Misuse("unknown-flag", flag, f"has no {flag}", f"it accepts {listed or 'no flags'}")


def _unknown_command(parser: Parser, word: str, rest: Sequence[str]) -> Iterator[Misuse]:
    hint = f"it has {', '.join(parser.commands)}"
    yield Misuse("unknown-subcommand", word, f"has no subcommand {word}", hint)
    every = [parser, *parser.commands.values()]
    if not any(each.open or each.commands or each.open_commands for each in every[1:]):
        for flag in filter(None, map(FLAG.match, rest)):
            if not any(lookup(each, flag[0]) for each in every):
                yield Misuse("unknown-flag", flag[0], f"has no {flag[0]}", "none of its subcommands takes it")


def _in_command(parser: Parser, command: str, misuse: Misuse) -> Misuse:
    misplaced = misuse.code == "unknown-flag" and misuse.word in parser.flags
    hint = f"put {misuse.word} before {command}" if misplaced else misuse.hint
    return misuse._replace(problem=f"{command} {misuse.problem}", hint=hint)


def _choice(argument: Argument, value: str) -> Iterator[Misuse]:
    if argument.choices and value not in argument.choices and LITERAL.fullmatch(value):
        hint = f"it accepts {', '.join(argument.choices)}"
        yield Misuse("invalid-choice", value, f"does not accept {value} for {argument.name}", hint)


def _counts(parser: Parser, seen: set[Argument], values: int) -> Iterator[Misuse]:
    if any(a.least == a.most == 0 and a.name in ("--help", "--version") for a in seen):
        return
    missing = [a for a in parser.arguments if a.is_flag and a.required and a not in seen]
    left = values
    for argument in parser.positionals:
        left -= argument.least
        if left < 0 and argument.required:
            missing.append(argument)
    if missing:
        names = ", ".join(argument.name for argument in missing)
        yield Misuse("missing-argument", "", f"requires {names}", missing=tuple(missing))
    room = [argument.most for argument in parser.positionals]
    if None not in room and values > (most := sum(filter(None, room))):
        problem = f"takes {most} positional argument{'s' * (most != 1)}, and is given {values}"
        yield Misuse("extra-argument", "", problem)
