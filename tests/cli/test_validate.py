import json
import shlex
from pathlib import Path

import pytest
import yaml

from tests.lint.host_cases import skill

MISSING = "```bash\npython3 scripts/gone.py 技能\n```\n"


def findings(done):
    return [[d["code"] for d in each["diagnostics"]] for each in json.loads(done.stdout)["skills"]]


def test_text_says_what_where_and_what_to_do(solo, make_skill):
    make_skill("技能 `references/gone.md`\n")
    done = solo("validate", "demo")
    assert done.returncode == 1
    assert done.stdout.splitlines()[:4] == [
        "demo/SKILL.md:6: error[missing-file] the skill has no references/gone.md",
        "    6 | 技能 `references/gone.md`",
        "      |       ^^^^^^^^^^^^^^^^^^",
        "  hint: add the file, or remove what names it",
    ]
    assert "demo: claude-code loads, codex loads, gemini loads, openclaw loads" in done.stdout


def test_json(solo, make_skill):
    root = make_skill(skill(name=None))
    (found,) = json.loads(solo("validate", "--skill-path", root, "--json").stdout)["skills"]
    assert (found["path"], found["name"], found["hosts"]["gemini"]) == (str(root), "demo", "skipped")
    assert found["reasons"]["gemini"] == "it needs a name"
    assert found["diagnostics"][0].keys() >= {"code", "severity", "file", "line", "message", "hint"}


def test_github_annotations_are_escaped(solo, make_skill):
    make_skill(skill(name="demo", description="Cuts #1 by 50%"), name="a,b")
    line = solo("validate", "--format", "github").stdout.splitlines()[1]
    assert line.startswith("::error file=a%2Cb/SKILL.md,line=3,title=comment-cut::")
    assert "50%25%0Ahint" in line


def test_exit_codes(solo, make_skill, tmp_path):
    warned = make_skill(skill(name="other", description="Makes <b> tags."))
    assert solo("validate", warned).returncode == 0
    assert solo("validate", warned, "--strict").returncode == 1
    assert solo("validate", warned, "--strict", "--ignore", "name-mismatch").returncode == 0
    (tmp_path / "empty").mkdir()
    (tmp_path / "file.txt").touch()
    assert [solo("validate", path).returncode for path in ("nothing", "empty", "file.txt")] == [2, 2, 2]


def test_notes_are_counted_and_listed_on_request(solo, make_skill):
    root = make_skill(skill(name="demo", description="Makes <b> tags."))
    plain = solo("validate", root).stdout
    assert "1 note" in plain and "angle-brackets" not in plain
    assert "note[angle-brackets]" in solo("validate", root, "--notes").stdout


@pytest.mark.parametrize(
    ("body", "left"),
    [
        (f"<!-- solo-ignore: missing-script -->\n{MISSING}\n{MISSING}", 1),
        (MISSING.replace("技能", "# solo-ignore: other, missing-script") + MISSING, 1),
        (f"{MISSING}{MISSING}<!-- solo-ignore-skill: missing-script -->", 0),
    ],
)
def test_suppressed_findings_are_still_named(solo, make_skill, body, left):
    assert f"{left} error{'s' * (left != 1)}, 0 warnings, 0 notes; suppressed: {2 - left} missing-script" in (
        solo("validate", make_skill(body)).stdout
    )


def test_keys_and_terminal_escapes_are_not_printed(solo, make_skill):
    key = "sk-ant-" + "api03-q7Zk2Lw9Rt4Yb8Nc3Vd6Mf1Hg5Js0Pa"
    output = solo("validate", make_skill(f"\x1b]0;title\x07 {key}\n")).stdout
    assert "embedded-key" in output and key[8:] not in output and "\x1b" not in output


def test_many_skills_are_compared(solo, make_skill):
    for number in range(20):
        make_skill(skill(name=f"s{number}", description=f"Job {number}."), name=f"all/s{number}")
    make_skill(skill(name="s0"), name="all/z/s0")
    for name in ("za", "zb"):
        text = skill(
            name=name, description=f"Converts spreadsheets into charts, tables and reports for {name}"
        )
        make_skill(text, name=f"all/z/{name}")
    done = solo("validate", "all", "all/s1", "--json")
    assert findings(done) == [
        ["duplicate-name"],
        *[[]] * 19,
        ["duplicate-name"],
        [],
        ["overlapping-description"],
    ]
    assert "all/s0, all/z/s0" in done.stdout


def test_only_probe_runs_a_tool(solo, make_contract, tmp_path):
    tool = tmp_path / "bin/widget"
    tool.parent.mkdir()
    tool.write_text("#!/bin/sh\necho widget 1.4.0\n")
    tool.chmod(0o755)
    gate = {"openclaw": {"requires": {"anyBins": ["no-such-tool", "widget"], "env": ["WIDGET_HOME"]}}}
    root = make_contract("true", requires=["widget >= 2"], metadata=gate)
    env = {"PATH": f"{tool.parent}:/usr/bin:/bin"}

    def openclaw(done):
        return json.loads(done.stdout)["skills"][0]["hosts"]["openclaw"]

    done = solo("validate", root, "--json", env=env)
    assert (done.returncode, openclaw(done)) == (0, "unknown")
    done = solo("validate", root, "--json", "--probe", env=env)
    assert (done.returncode, openclaw(done)) == (1, "skipped")
    assert "version 1.4.0" in done.stdout and "unmet-requirement" in findings(done)[0]
    assert openclaw(solo("validate", root, "--json", "--probe", env=env | {"WIDGET_HOME": "a"})) == "loads"


def test_view(solo, make_skill):
    output = solo("validate", make_skill("Greet $0.\n"), "--arguments", "Ada").stdout
    assert "- demo: Does a demo job." in output and "Greet Ada." in output and "of 5,000" in output


def test_the_pre_commit_hook_checks_the_skills_that_hold_the_files(solo, make_skill, tmp_path):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    make_skill(MISSING, {"scripts/a.py": "", "scripts/b.py": ""})
    make_skill(MISSING, name="untouched")
    (tmp_path / "README.md").touch()
    arguments = shlex.split(hook["entry"])[1:]
    assert findings(solo(*arguments, "--json", "demo/scripts/a.py", "demo/scripts/b.py")) == [
        ["missing-script"]
    ]
    assert solo(*arguments, "README.md").returncode == 0
