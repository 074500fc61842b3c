import json
from pathlib import Path

SKILLS = Path(__file__).parent.parent / "skills"


def test_the_examples_validate_clean(solo):
    reports = json.loads(solo("validate", SKILLS, "--json").stdout)["skills"]
    assert len(reports) == 3
    assert [each for report in reports for each in report["diagnostics"] if each["severity"] != "note"] == []


def test_every_step_of_every_example_is_tested(solo):
    done = solo("test", SKILLS, "--json")
    assert [skill["status"] for skill in json.loads(done.stdout)["skills"]] == ["passed"] * 3, done.stdout


def test_the_contract_example_passes_the_whole_checklist(solo):
    done = solo("--skill-path", SKILLS / "release-notes", "--test-mode", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"]) == (0, "passed"), done.stdout
    need_sandbox = [] if report["tests"]["confined"] else ["paths", "offline"]
    assert [item["name"] for item in report["checklist"] if item["status"] != "passed"] == need_sandbox
