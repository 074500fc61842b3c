import argparse
import contextlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.skill.python import read_python
from solo.skill.usage import misuses

TOOL = """
import argparse

def add_common(parser):
    parser.add_argument("--quiet", action="store_true")

base = argparse.ArgumentParser(add_help=False)
base.add_argument("--config")
parser = argparse.ArgumentParser()
parser.add_argument("-v", "--verbose", action="count")
commands = parser.add_subparsers(dest="command")
build = commands.add_parser("build", aliases=["b"], parents=[base])
build.add_argument("source")
build.add_argument("--format", choices=["json", "text"])
build.add_argument("--force", action=argparse.BooleanOptionalAction)
build.add_argument_group("more").add_argument("--size", nargs=2, type=int)
add_common(build)
commands.add_parser("push").add_argument("--to", required=True)
"""
PARSES = "args = parser.parse_args()\n"


def codes(source, line):
    parser = read_python(source.encode()).interface
    return [misuse.code for misuse in misuses(parser, line.split(), whole=True)] if parser else []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-vv build src --format=json --no-force --size 1 -2 --config c --quiet", []),
        ("--verb b src --form text", []),
        ("push --help", []),
        ("build src --format <format>", []),
        ("<command> --anything", []),
        ("build -- --odd-name", []),
        ("build src --platform=x", ["unknown-flag"]),
        ("build src --platform x", ["unknown-flag"]),
        ("build src --fo", ["unknown-flag"]),
        ("build src --verbose", ["unknown-flag"]),
        ("push --to x --format json", ["unknown-flag"]),
        ("deploy src", ["unknown-subcommand"]),
        ("build src --format xml", ["invalid-choice"]),
        ("push", ["missing-argument"]),
        ("build", ["missing-argument"]),
        ("build a b", ["extra-argument"]),
    ],
)
def test_a_command_is_held_to_the_parser(line, expected):
    assert codes(TOOL + PARSES, line) == expected


@pytest.mark.parametrize(
    "rest",
    [
        "parser.parse_known_args()",
        "for name in NAMES:\n    parser.add_argument(f'--{name}')\n" + PARSES,
        "parser.add_argument(*flags)\n" + PARSES,
        "from other import extend\nextend(parser)\n" + PARSES,
        "parser.add_argument('rest', nargs=argparse.REMAINDER)\n" + PARSES,
        "if '--unknown' in sys.argv:\n    sys.exit()\n" + PARSES,
        "parser.parse_args(rewritten)",
        "",
    ],
)
def test_silent_where_it_cannot_be_known(rest):
    assert codes(f"import argparse\nparser = argparse.ArgumentParser()\n{rest}", "--unknown") == []


def test_abbreviations_can_be_off():
    source = (
        "parser = argparse.ArgumentParser(allow_abbrev=False)\nparser.add_argument('--output')\n" + PARSES
    )
    assert codes(source, "--out x") == ["unknown-flag"]


WORDS = (
    "-v -vv --verbose --format --form --format=json json xml --force --no-force --size 1 --to x --nope build"
)


@given(st.sampled_from(["build", "push", "-v"]), st.lists(st.sampled_from(WORDS.split()), max_size=5))
def test_nothing_that_argparse_accepts_is_reported(first, rest):
    scope = {}
    exec(TOOL, scope)
    assert isinstance(scope["parser"], argparse.ArgumentParser)
    with contextlib.suppress(SystemExit), contextlib.redirect_stderr(io.StringIO()):
        scope["parser"].parse_args([first, *rest])
        assert codes(TOOL + PARSES, " ".join([first, *rest])) == []
