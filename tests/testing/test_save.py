import shutil
from datetime import date

import pytest

from solo.engine.options import Options
from solo.engine.runner import Runner
from solo.errors import SoloError
from solo.skill.model import Step
from solo.testing.cases import read_cases
from solo.testing.save import save_case
from solo.testing.suite import run_suite
from tests.models.standin import KEY, Say, StandIn

SECRET = "correct-horse-battery"


def passes_elsewhere(root, tmp_path, **options):
    moved = shutil.copytree(root, tmp_path / "elsewhere" / root.name)
    shutil.rmtree(root)
    cases = run_suite(moved, Options(**options)).cases
    assert [(case.status, case.failures) for case in cases] == [("passed", ())] * len(read_cases(moved))
    return moved


def saved_text(root):
    return "".join(path.read_text() for path in (root / "tests").rglob("*") if path.is_file())


def test_inputs_files_and_stdin_are_kept_without_secrets_or_paths(make_skill, tmp_path):
    body = """
        ```sh
        cat added.txt - | tee all.txt
        ```
        ```sh
        wc -l <file>
        ```
        ```sh
        printenv MODE API_TOKEN PWD HOME; date +%F
        ```
    """
    root, given = make_skill(body, {"tests/solo.yaml": "# Mine.\n"}), tmp_path / "given"
    given.mkdir()
    (given / "added.txt").write_text(f"token {SECRET}\n" + "a long line\n" * 300)
    (given / "typed").write_text("typed\n")
    options = Options(
        values={"file": str(given / "typed")},
        files={"added.txt": given / "added.txt"},
        stdin=given / "typed",
        env={"MODE": "fast", "API_TOKEN": SECRET},
    )
    with Runner(root, options) as runner:
        runner.run("test")
        path = save_case(runner, None)
        assert runner.reload() and not any(step["stale"] for step in runner.document()["steps"])
    shutil.rmtree(given)
    assert path.read_text().startswith("# Mine.\n")
    assert not [
        text for text in (SECRET, str(tmp_path.parent), str(date.today())) if text in saved_text(root)
    ]
    (case,) = read_cases(root)
    assert (len(case.steps), case.env, case.needs) == (3, {"MODE": "fast"}, ("API_TOKEN",))
    assert list(case.expect_files) == ["all.txt"]
    passes_elsewhere(root, tmp_path, env={"API_TOKEN": "another-secret"})


def test_a_project_becomes_a_fixture(make_contract, tmp_path):
    root = make_contract("mv data/mine.txt $TRAESKILL_OUTPUT/", "tar -cf all.tar data")
    project = tmp_path / "project"
    (project / "data").mkdir(parents=True)
    for name, text in {"data/mine.txt": "mine", "data/.env": "A=private", "other.txt": "private"}.items():
        (project / name).write_text(text)
    with Runner(root, Options(project=project)) as runner:
        runner.run("test")
        save_case(runner, "My run")
        with pytest.raises(SoloError, match="already named"):
            save_case(runner, "My run")
    shutil.rmtree(project)
    assert "private" not in saved_text(root)
    (case,) = read_cases(root)
    assert case.whole
    assert set(case.expect_files) == {"$TRAESKILL_OUTPUT/mine.txt", "all.tar", "data/mine.txt"}
    passes_elsewhere(root, tmp_path)


def test_commands_that_a_model_chose_are_saved_as_they_are(make_skill, tmp_path):
    root = make_skill("Prose.", {"notes.txt": "note\n"})
    with Runner(root) as runner:
        for command in (f"cp {runner.lane.workspace.skill}/notes.txt copy.txt", "cat copy.txt; exit 3"):
            runner.add_step(Step("", "", "agent", command, command), "test")
        save_case(runner, None)
    steps = read_cases(root)[0].steps
    assert [step.literal for step in steps] == ["cp $SKILL_DIR/notes.txt copy.txt", "cat copy.txt; exit 3"]
    passes_elsewhere(root, tmp_path)


def test_a_stale_result_is_never_saved_as_an_expectation(make_contract, tmp_path):
    root = make_contract("cp data/in.txt a; cat a", "cat a")
    with Runner(root) as runner:
        with pytest.raises(SoloError, match="no result to save"):
            save_case(runner, None)
        runner.run("test")
        (root / "data/new.txt").write_text("new")
        runner.reload()
        with pytest.raises(SoloError, match="no result to save"):
            save_case(runner, None)
        runner.replay("2", "test")
        save_case(runner, None)
    assert [bool(step.output) for step in read_cases(root)[0].steps if "cat" in step.command] == [False, True]
    passes_elsewhere(root, tmp_path)


def test_a_model_skill_is_tested_from_its_recording(make_skill, tmp_path):
    """The provider is a stand-in."""
    root = make_skill("Summarise.", {"config.json": '{"provider": "claude", "model": "claude-sonnet-4-5"}'})
    (tmp_path / "in.txt").write_text("A long story.")
    with StandIn(Say("Short."), Say("Shorter.")) as api:
        given = Options(env=api.env(), values={"input": "in.txt"}, files={"in.txt": tmp_path / "in.txt"})
        with Runner(root, given) as runner:
            runner.run("test")
            save_case(runner, None)
        assert KEY not in saved_text(root) and api.url not in saved_text(root)
        root = passes_elsewhere(root, tmp_path)

        (root / "SKILL.md").write_text((root / "SKILL.md").read_text() + " Be brief.")
        assert "--live" in run_suite(root, Options(env=api.env())).cases[0].failures[0].detail
        assert len(api.requests) == 1
        assert run_suite(root, Options(env=api.env(), live=True), update=True).cases[0].status == "updated"
        assert run_suite(root, Options()).status == "passed"

        with (root / "tests/solo.yaml").open("a") as file:
            file.write(f"    env: {{ANTHROPIC_BASE_URL: '{api.url}'}}\n")
        assert "may not set" in run_suite(root, Options(live=True)).cases[0].failures[0].message
        assert len(api.requests) == 2
