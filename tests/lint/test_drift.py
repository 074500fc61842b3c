"""Drift that argparse and plain paths do not show: each kind beside a sound skill that looks like it."""

import pytest

BY_HAND = 'import sys\nif "--fast" in sys.argv:\n    print("fast")\n'
CASE = 'case "$1" in\n  --fast) echo fast;;\nesac\n'
COMMANDS = """import argparse
parser = argparse.ArgumentParser()
parser.add_subparsers().add_parser("split").add_argument("--seed")
parser.parse_args()
"""


def block(command):
    return f"```bash\n{command}\n```\n"


@pytest.mark.parametrize(
    ("file", "source", "is_lacking"),
    [
        ("go.py", "class Planner:\n    pass\n", True),
        ("go.py", BY_HAND, True),
        ("go.sh", CASE, True),
        ("go.js", 'if (process.argv.includes("--fast")) console.log(1);\n', True),
        ("go.py", BY_HAND.replace("--fast", "--depth"), False),
        ("go.py", "import sys\nprint(sys.argv[1:])\n", False),
        ("go.py", "from options import main\nmain()\n", False),
        ("go.py", "import fire\nfire.Fire()  # pip install fire\n", False),
        ("go.sh", CASE + 'exec tar "$@"\n', False),
    ],
)
def test_a_flag_for_a_script_with_no_argparse(lint, file, source, is_lacking):
    program = {"py": "python3", "sh": "bash", "js": "node"}[file[3:]]
    files = {f"scripts/{file}": source, "scripts/options.py": BY_HAND.replace("--fast", "--depth")}
    found = lint(block(f"{program} scripts/{file} --depth 2"), files)
    expected = [("warning", f"scripts/{file} has no --depth")] if is_lacking else []
    assert [(d.severity, d.message) for d in found] == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (block("python3 scripts/go.py data/raw/ --seed 1 --clean"), ["unknown-flag", "unknown-subcommand"]),
        (block("python3 Scripts/go.py split"), ["wrong-case"]),
        (block("python3 -m scripts.gone"), ["missing-script"]),
        (block("python3 -m scripts.go split"), []),
        (block("python3 scripts/go.py split\n  --seed 1"), ["broken-continuation"]),
        (block("sort -u \\ --reverse"), ["broken-continuation"]),
        (block("sort FILE\n  --reverse\n  --unique"), []),
        (block("python3 ~/.claude/skills/mailer/send.py"), ["other-skill"]),
        (block("python3 ${SKILLS_DIR}/mailer/scripts/send.py"), ["other-skill"]),
        (block("python3 ../tools/send.py"), []),
        (block("node ~/projects/studio/server.js"), ["home-path"]),
        (block("bash ~/.nvm/nvm.sh"), []),
        ("For the full list see `MACROS.md`.", ["missing-file"]),
        ("For house rules see `CLAUDE.md`. Write `PLAN.md`.", []),
        ("Open [the guides](references/guides/).", ["broken-link"]),
        ("Open [the scripts](scripts/).", []),
        ("```text\nno end\n\n## Next\n", ["unclosed-fence"]),
        ("```text\nno end\n" + block("python3 scripts/go.py split"), ["unclosed-fence"]),
        ("````text\n" + block("python3 scripts/go.py split") + "````\n", []),
        ("- a\n  ```text\n  closed\n  ```", []),
    ],
)
def test_drift(lint, body, expected):
    found = lint(body, {"scripts/go.py": COMMANDS})
    assert sorted(d.code for d in found if d.code != "basename-match") == expected


def test_an_import_under_the_main_guard_is_needed(lint):
    found = lint("Text.", {"scripts/go.py": 'if __name__ == "__main__":\n    import numpy\n'})
    assert [d.mark for d in found] == ["numpy"]
