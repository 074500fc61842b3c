"""What a script's own argparse definition tells about the commands that call it."""

import pytest

from solo.skill.load import load_skill

TOOL = {
    "scripts/x.py": """
import argparse
parser = argparse.ArgumentParser()
commands = parser.add_subparsers()
scan = commands.add_parser("scan")
scan.add_argument("structure", help="Input structure file")
scan.add_argument("folder", nargs="?", help="Directory to write the pictures to")
scan.add_argument("--report", help="Existing coverage report")
scan.add_argument("--style", choices=["a.css", "b.css"])
scan.add_argument("--file", help="File name or URL")
scan.add_argument("--as", help="Override filename in the gist")
scan.add_argument("--log-file", help="Path to log file")
scan.add_argument("--data", help="CSV file to generate a chart from")
scan.add_argument("--route", help="Route to generate")
grant = commands.add_parser("grant")
grant.add_argument("files", nargs="+")
grant.add_argument("--role", required=True, choices=["read", "write"], help="What they may do")
parser.parse_args()
"""
}


@pytest.mark.parametrize(
    ("arguments", "missing"),
    [
        ("scan POSCAR ./pictures/", ["POSCAR"]),
        ("scan SKILL.md --report lcov.info", ["lcov.info"]),
        ("scan SKILL.md --report=lcov.info", ["lcov.info"]),
        ("scan SKILL.md --style a.css --file latest", []),
        ("scan SKILL.md --as notes.md", []),
        ("scan SKILL.md --log-file a.log --data a.csv --route /users", ["a.csv"]),
        ("grant one two --role read", ["one", "two"]),
    ],
)
def test_it_tells_inputs_from_outputs(arguments, missing, fence, resolved):
    assert list(resolved(fence(f"python3 scripts/x.py {arguments}", files=TOOL)).missing_files) == missing


def test_an_edit_of_the_script_is_seen(fence, resolved):
    source = (
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('a', help='{} file')\np.parse_args()"
    )
    for word, missing in (("Input", ("a.txt",)), ("Output", ())):
        skill = fence("python3 x.py a.txt", files={"x.py": source.format(word)})
        assert resolved(skill).missing_files == missing


def test_prose_that_leaves_out_required_arguments_asks_for_them(load, resolved):
    skill = load("Use `x.py grant` to give access.", TOOL)
    result = resolved(skill)
    assert [(each.name, each.kind) for each in result.inputs] == [("role", "choice"), ("files", "text")]
    assert (result.readiness, result.inputs[0].description) == ("needs_input", "What they may do")
    final = resolved(skill, {"role": "read", "files": "a b; touch x"}).command
    assert final == """python3 "$SKILL_DIR/scripts/x.py" grant --role=read 'a b; touch x'"""


def test_prose_that_leaves_out_the_subcommand_asks_for_it(load, resolved):
    assert resolved(load("Run `scripts/x.py` first.", TOOL)).unfilled == ("scripts/x.py arguments",)


def test_a_fence_that_leaves_them_out_runs_as_written(fence, resolved):
    result = resolved(fence("python3 scripts/x.py grant", files=TOOL))
    assert (result.readiness, result.command) == ("ready", "python3 scripts/x.py grant")


def test_prose_that_names_a_subject_asks_for_it(load, resolved):
    skill = load(
        "Run `scripts/a.sh` on every image.\n\nRun `scripts/b.sh` to check.", ["scripts/a.sh", "scripts/b.sh"]
    )
    assert resolved(skill).unfilled == ("scripts/a.sh arguments",)
    assert (
        resolved(skill, {"scripts/a.sh arguments": "1.png"}).command == 'bash "$SKILL_DIR/scripts/a.sh" 1.png'
    )
    assert resolved(skill, step=1).readiness == "ready"


def script(*arguments):
    added = "".join(f"p.add_argument({each})\n" for each in arguments)
    return {"scripts/a.py": f"import argparse\np = argparse.ArgumentParser()\n{added}p.parse_args()\n"}


@pytest.mark.parametrize(
    "command", ["python3 scripts/a.py &", "python3 scripts/a.py;", "x=$(python3 scripts/a.py)"]
)
def test_a_value_is_never_put_behind_the_end_of_the_call(command, load, resolved):
    result = resolved(load(f"Run `{command}`.", script("'file'")), {"file": "pwd"})
    assert (result.command, result.inputs) == (command, ())


def test_added_flags_reach_the_script_as_it_declares_them(load, resolved):
    files = script("'--q', required=True", "'--a b;c', required=True, action='store_true'")
    final = resolved(load("Run `python3 scripts/a.py`.", files), {"q": "-x"}).command
    assert final == "python3 scripts/a.py --q=-x '--a b;c'"


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("`scripts/a.py -V`", ["'file'", "'--version', '-V', action='version'"]),
        ("`scripts/a.py` on every commit", []),
    ],
)
def test_nothing_is_asked_for_that_the_script_does_not_need(text, arguments, load, resolved):
    assert resolved(load(f"Run {text}.", script(*arguments))).readiness == "ready"


def test_an_executable_script_keeps_its_shebang(make_skill, resolved):
    root = make_skill("Run `scripts/a.py`.", {"scripts/a.py": "#!/usr/bin/env -S uv run\n"})
    (root / "scripts/a.py").chmod(0o755)
    assert resolved(load_skill(root)).command == "scripts/a.py"


@pytest.mark.parametrize(
    "odd", ["'add_'" + "+'a'" * 1200, "'--a', help=0x" + "f" * 5000], ids=["deep", "huge"]
)
def test_an_odd_script_does_not_stop_the_load(odd, fence, resolved):
    assert resolved(fence("python3 scripts/a.py x", files=script(odd))).readiness == "ready"
