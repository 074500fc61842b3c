import pytest

DEPLOY = """
    #!/usr/bin/env python3
    import argparse
    parser = argparse.ArgumentParser()
    parser.add_argument("path")
    parser.add_argument("--output")
    parser.add_argument("--json", action="store_true")
    parser.parse_args()
"""
FILES = {"scripts/deploy.py": DEPLOY}


def fence(command):
    return f"```bash\n{command}\n```\n"


def test_an_unknown_flag_is_named_on_its_own_line(lint):
    (found,) = lint(fence("python3 {baseDir}/scripts/deploy.py app \\\n  --platform=github"), FILES)
    assert (found.code, found.severity, found.line, found.mark) == ("unknown-flag", "error", 8, "--platform")
    assert found.hint == "it accepts --output, --json"


@pytest.mark.parametrize(
    "body",
    [
        fence("python3 scripts/deploy.py <path> [--json] [options] | head --lines 3"),
        fence("uv run --with rich scripts/deploy.py $ARGS"),
        fence("# Wrong:\npython3 scripts/deploy.py app --platform x"),
        "Run `python3 scripts/deploy.py --json` for JSON.",
    ],
)
def test_sound_commands_raise_no_alarm(lint, body):
    assert lint(body, FILES) == []


def test_commands_in_references_are_checked(lint):
    (found,) = lint("Text.", FILES | {"references/guide.md": fence("python3 scripts/deploy.py app --fast")})
    assert (found.code, found.file, found.line) == ("unknown-flag", "references/guide.md", 2)


def test_an_edited_script_is_read_again(lint, make_skill, monkeypatch):
    monkeypatch.setattr("solo.skill.reading.SETTLED_NS", 0)
    root = make_skill(fence("python3 scripts/deploy.py app --verbose"), FILES)
    assert len(lint(root)) == 1
    script = root / "scripts/deploy.py"
    script.write_text(script.read_text().replace("--json", "--verbose"))
    assert lint(root) == []


@pytest.mark.parametrize(
    ("command", "codes"),
    [
        ("./scripts/go.sh", ["not-executable"]),
        ("bash scripts/go.sh", []),
        ("chmod +x scripts/go.sh && ./scripts/go.sh", []),
    ],
)
def test_the_exec_bit_matters_only_when_run_directly(lint, make_skill, command, codes):
    root = make_skill(fence(command), {"scripts/go.sh": "#!/bin/sh\necho go\n"})
    (root / "scripts/go.sh").chmod(0o644)
    assert [d.code for d in lint(root)] == codes


@pytest.mark.parametrize(
    ("command", "source", "expected"),
    [
        ("scripts/go.py", b"#!/usr/bin/env python3\r\n", [("crlf-script", "error")]),
        ("python3 scripts/go.py", b"#!/usr/bin/env python3\r\n", [("crlf-script", "warning")]),
        ("python3 scripts/go.py", b"print(1)\r\n", []),
        ("scripts/go.py", b"print(1)\n", [("no-shebang", "error"), ("not-executable", "error")]),
    ],
)
def test_the_shebang(lint, command, source, expected):
    assert [(d.code, d.severity) for d in lint(fence(command), {"scripts/go.py": source})] == expected


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("tool \\  # why\n  --b", 7),
        ("tool --a \\ \n  --b", 7),
        ("tool \\\n  # why\n  --b", 7),
        ("tool \\\n  --a 1\n  --b 2", 8),
        ("tool \\\n  --a 1 \\\n  --b 2", None),
        ("tool # a \\ \necho", None),
        ("cat <<'END'\na \\ \nb\nEND", None),
    ],
)
def test_broken_continuations(lint, command, line):
    assert [d.line for d in lint(fence(command)) if d.code == "broken-continuation"] == [line] * bool(line)


@pytest.mark.parametrize(
    "command",
    [
        "[[ -f a ]]",
        "source env.sh",
        "ls &> out",
        "diff <(ls) b",
        "a=(1 2)",
        "[ a == b ]",
        "cat <<< a",
        "mkdir d/{a,b}",
        "echo ${a/b/c}",
    ],
)
def test_a_bashism_is_an_error_only_in_a_declared_step(lint, make_contract, command):
    assert [(d.code, d.severity) for d in lint(make_contract(command))] == [("bashism", "error")]
    assert lint(fence(command), name="derived") == []


@pytest.mark.parametrize(
    "command",
    [
        "bash -c '[[ -f a ]]'",
        "echo $((1 == 1)) ${a:-b} ${a%/*}",
        "grep '[[:digit:]]' a 2>&1",
        "awk '{print $1,$2}' a",
    ],
)
def test_posix_is_no_bashism(lint, make_contract, command):
    assert lint(make_contract(command)) == []


@pytest.mark.parametrize("command", ['echo "open', "if true; then echo a", "for a in b; do echo"])
def test_shell_syntax(lint, make_contract, command):
    assert [(d.code, d.severity) for d in lint(make_contract(command))] == [("command-syntax", "error")]
    assert [(d.code, d.severity) for d in lint(fence(command), name="derived")] == [
        ("command-syntax", "error")
    ]


TABLE = """
    ## Parameters

    | Name | Type | Required | Description |
    |---|---|---|---|
    | amount | number | yes | How much |
    {}
"""
TOOL = """
    import argparse
    parser = argparse.ArgumentParser()
    parser.add_argument("--amount", type=float, required=True)
    {}
    parser.parse_args()
"""


@pytest.mark.parametrize(
    ("row", "argument", "problem"),
    [
        ("| start_date | string | no | |", "'--start-date'", None),
        ("| unit | string | no | |", "'--currency'", "has no --unit"),
        ("", "'--currency', required=True", "requires --currency"),
        ("| unit | string | no | |", "'--unit', required=True", "calls optional"),
        ("| loud | boolean | no | |", "'--loud'", "takes a value"),
        ("| unit | string | no | One of kg, lb |", "'--unit', choices=['kg']", "does not accept lb"),
    ],
)
def test_a_parameter_table_is_held_to_the_script(lint, row, argument, problem):
    found = lint(TABLE.format(row), {"scripts/main.py": TOOL.format(f"parser.add_argument({argument})")})
    assert [(d.code, problem in d.message) for d in found] == [("parameter-mismatch", True)] * bool(problem)


def test_a_list_of_flags_is_held_to_the_script(lint):
    (found,) = lint(
        "- `--output`: where\n- `--json`: how\n- `--dry-run`: gone\n\n- `--a`: x\n- `--b`: y\n", FILES
    )
    assert (found.code, found.line, found.mark) == ("parameter-mismatch", 8, "--dry-run")
