import pytest

from solo.engine.resume import after_save
from tests.engine.reading import edit

FILES = {
    "scripts/a.py": "print('a')",
    "scripts/b.py": "print('b')",
    "scripts/lib.py": "",
    "data/other.txt": "",
    "data/app.js": "",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "first"),
    [
        ("SKILL.md", "# Demo", "# Other words", None),
        ("SKILL.md", "scripts/b.py", "scripts/b.py --flag", "4"),
        ("scripts/b.py", "'b'", "'B'", "4"),
        ("data/in.txt", "one", "two", "3"),
        ("scripts/lib.py", "", "# unnamed", "2"),
        ("data/app.js", "", "// the project's, not a script of the skill", "1"),
        ("data/other.txt", "", "unnamed", "1"),
    ],
)
def test_where_a_save_resumes(make_contract, open_skill, path, old, new, first):
    named = {"command": "cat in.txt", "working_dir": "data"}
    root = make_contract("true", "python3 scripts/a.py", named, "python3 scripts/b.py", files=FILES)
    runner = open_skill(root)
    runner.run("test")
    edit(root / path, old, new)
    runner.reload()
    plan = after_save(runner.state, runner.state.revision.edited)
    assert (plan and plan.step.id) == first


def test_a_failure_before_the_edit_comes_first(make_contract, open_skill):
    root = make_contract("true", "false", "python3 scripts/b.py", files=FILES)
    runner = open_skill(root)
    runner.run("test")
    assert after_save(runner.state, ["scripts/b.py"]).step.id == "2"


def test_a_script_whose_input_an_earlier_script_makes(make_skill, open_skill):
    files = {"scripts/a.py": "open('mid.json', 'w')", "scripts/b.py": "print('b')"}
    root = make_skill("```bash\npython3 scripts/a.py\npython3 scripts/b.py mid.json\n```", files)
    runner = open_skill(root)
    runner.run("test")
    assert after_save(runner.state, ["scripts/b.py"]).step.id == "2"
