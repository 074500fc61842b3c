import json
import signal
import socket
import subprocess
from xml.etree import ElementTree

import pytest

from tests.conftest import SOLO

SHOUT = """
    ## Shout
    ```bash
    tr a-z A-Z < <file> | tee loud.txt
    ```
    ## Report
    ```bash
    python3 scripts/report.py
    ```
    ## Deploy
    ```bash
    git push origin main
    ```
"""
REPORT = """
    import json, os, sys
    print("a warning", file=sys.stderr)
    print(json.dumps({"who": os.environ.get("WHO"), "stdin": sys.stdin.read(), "cwd": os.getcwd()}))
"""
CASES = """
    # Kept by --update.
    version: 1
    cases:
      - name: shouts
        project: tests/project
        inputs: {file: in.txt}
        steps:
          - step: Shout
            output: HELLO  # in capitals
        expect_files:
          loud.txt: {same_as: tests/loud.txt, mode: 644}
          SKILL.md: {exists: false}
      - name: reports
        env: {WHO: me}
        stdin: typed
        steps:
          - command: python3 scripts/report.py
            output:
              json: {who: me, stdin: typed, cwd: $WORKSPACE}
              contains: [a warning]
              pattern: '^\\{"who'
"""


@pytest.fixture
def skill(make_skill):
    files = {"tests/project/in.txt": "hello\n", "tests/loud.txt": "HELLO\n", "tests/solo.yaml": CASES}
    return make_skill(SHOUT, files | {"scripts/report.py": REPORT})


@pytest.fixture
def run(solo):
    def run(*args, **rest):
        done = solo("test", *args, "--json", **rest)
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)["skills"][0]

    return run


def statuses(result):
    return [case["status"] for case in result["cases"]]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_cases_pass_and_leave_no_trace(skill, run, solo_home):
    before = {path: path.stat().st_mtime_ns for path in skill.rglob("*")}
    code, result = run(skill)
    assert (code, result["status"], statuses(result)) == (0, "partial", ["passed", "passed"])
    assert [step["title"] for step in result["untested"]] == ["Deploy"]
    assert {path: path.stat().st_mtime_ns for path in skill.rglob("*")} == before
    assert not [*solo_home.glob("tmp/*"), *solo_home.glob("skills/*")]


def test_a_regression_shows_a_diff_and_update_accepts_it(skill, solo):
    edit(skill / "SKILL.md", "tr a-z A-Z", "tr l L")
    old = (skill / "tests/solo.yaml").read_text()
    done = solo("test", skill, "--junit", "reports/junit.xml")
    assert done.returncode == 1
    assert "tests/solo.yaml:9: the output of step 1 (Shout) differs" in done.stdout
    assert "      -HELLO\n      +heLLo\n" in done.stdout
    report = ElementTree.parse(skill.parent / "reports/junit.xml").getroot()
    assert [report.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert "+heLLo" in report.find("testsuite/testcase/failure").text

    assert solo("test", skill, "--update").returncode == 0
    assert (skill / "tests/solo.yaml").read_text() == old.replace("HELLO", '"heLLo"')
    assert (skill / "tests/loud.txt").read_text() == "heLLo\n"
    assert solo("test", skill, "--case", "shout").returncode == 0


def test_update_does_not_accept_a_crash(make_skill, run):
    cases = "cases:\n- name: a\n  steps:\n  - {step: Go, exit_code: 0, output: fine}\n"
    root = make_skill("## Go\n```sh\nls missing-folder/\n```", {"tests/solo.yaml": cases})
    code, result = run(root, "--update")
    assert (code, statuses(result)) == (1, ["failed"])
    assert (root / "tests/solo.yaml").read_text() == cases


def test_a_case_follows_its_step_and_fails_once_it_is_gone(skill, run):
    edit(skill / "SKILL.md", "## Shout", "## First\n```sh\necho new\n```\n## Renamed")
    edit(skill / "SKILL.md", "report.py", "report.py --fast")
    _, result = run(skill)
    assert statuses(result) == ["failed", "passed"]
    assert "'Shout' is gone" in result["cases"][0]["failures"][0]["message"]
    assert "report.py --fast" in result["cases"][1]["notes"][0]


def test_a_step_is_named_by_its_command_but_never_by_its_number(make_skill, run):
    cases = "cases: [{name: a, steps: [echo b]}, {name: b, steps: [2]}, {name: c, steps: [Say]}]"
    _, result = run(make_skill("## Say\n```sh\necho a\necho b\n```", {"tests/solo.yaml": cases}))
    assert statuses(result) == ["passed", "failed", "failed"]
    assert "its number changes" in result["cases"][1]["failures"][0]["message"]
    assert "several steps" in result["cases"][2]["failures"][0]["message"]


def test_transcripts_are_cases_and_other_samples_are_not(make_skill, run):
    body = """
        ## Matches
        ```console
        $ echo one > made.txt
        $ cat made.txt; date +%s
        one
        ...
        ```
        ## Differs
        ```bash
        echo 2
        ```
        Expected output:
        ```
        3
        ```
        ## Illustrated
        ```bash
        echo 4
        ```
        A report might hold:
        ```
        5
        ```
        ## Crashes
        ```console
        $ sh -c 'echo start; exit 3'
        start
        ...
        ```
        ## Pushes
        ```console
        $ git push
        Everything up-to-date
        ```
    """
    code, result = run(make_skill(body))
    assert code == 1
    assert {case["name"].rpartition(": ")[2]: case["status"] for case in result["cases"]} == {
        "Matches": "passed",
        "Differs": "failed",
        "Crashes": "failed",
        "Pushes": "skipped",
        "ready steps": "passed",
    }


def test_nothing_run_is_never_a_pass(make_skill, run):
    code, result = run(make_skill("```sh\ncat <file>\n```"))
    assert (code, result["status"], len(result["untested"])) == (1, "untested", 1)
    code, result = run(make_skill("Only prose.", name="prose"))
    assert (code, result["status"]) == (0, "untested")


def test_it_says_how_to_add_a_case(make_skill, solo):
    root = make_skill("```sh\ntrue\ncat <file>\n```")
    assert "click Save as test" in solo("test", root).stderr
    assert "click Save as test" in solo("--skill-path", root, "--test-mode").stderr
    assert "there is no case to update" in solo("test", root, "--update").stderr
    assert solo("test", root, "--set", "file=SKILL.md").stderr == ""


def test_a_whole_run_obeys_checks_and_on_failure(make_contract, run):
    cases = """
        cases:
          - name: whole
            expect_files: {$TRAESKILL_OUTPUT/a: one}
          - name: post-check fails
            files: {data/in.txt: {text: ""}}
    """
    steps = ({"command": "false", "on_failure": "skip"}, "cp data/in.txt $TRAESKILL_OUTPUT/a")
    root = make_contract(*steps, post=["test -s $TRAESKILL_OUTPUT/a"], files={"tests/solo.yaml": cases})
    _, result = run(root)
    assert statuses(result) == ["passed", "failed"]
    assert "post-1" in result["cases"][1]["failures"][0]["message"]


def test_only_the_user_passes_a_credential(make_skill, run):
    cases = """
        cases:
          - {name: needs, needs: API_TOKEN, steps: [{step: Show, output: "***"}]}
          - name: literal
            env: {API_TOKEN: $API_TOKEN}
            steps: [{shell: printenv API_TOKEN | wc -c, output: {pattern: 11}}]
    """
    root = make_skill("## Show\n```sh\nprintenv API_TOKEN\n```", {"tests/solo.yaml": cases})
    env = {"API_TOKEN": "correct-horse-battery"}
    assert statuses(run(root, env=env)[1]) == ["skipped", "passed"]
    assert statuses(run(root, "--env", "API_TOKEN", env=env)[1]) == ["passed", "passed"]


def test_a_step_that_a_case_names_is_offline_unless_allowed(make_skill, run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        script = f"import socket; socket.create_connection({listener.getsockname()})"
        files = {"go.py": script, "tests/solo.yaml": "cases: [{name: a, steps: [Go]}]"}
        root = make_skill("## Go\n```sh\npython3 go.py\n```", files)
        code, result = run(root)
        if not result["confined"]:
            pytest.skip("this system offers no sandbox")
        assert (code, run(root, "--internet")[0]) == (1, 0)


def test_a_test_leaves_the_last_run_to_replay(make_skill, solo):
    root = make_skill("```sh\necho <word>\n```", {"tests/solo.yaml": "cases: [{name: a, inputs: {word: b}}]"})
    solo("run", root, "--set", "word=mine")
    assert solo("test", root).returncode == 0
    assert json.loads(solo("replay", root, "1", "--json").stdout)["steps"][0]["preview"].strip() == "mine"


def test_shards_cover_each_skill_once_and_one_fault_stops_no_other(make_skill, solo, tmp_path):
    for name in "abc":
        make_skill("```sh\ntrue\n```", {"tests/fixture/SKILL.md": "Not a skill to test."}, name)
    make_skill("x", {"tests/solo.yaml": "cases: ["}, "d")
    shards = [solo("test", tmp_path, "--shard", f"{k}/2", "--jobs", k, "--json") for k in (1, 2)]
    found = [[(each["name"], each["status"]) for each in json.loads(s.stdout)["skills"]] for s in shards]
    assert found == [[("a", "passed"), ("c", "passed")], [("b", "passed"), ("d", "failed")]]
    assert [shard.returncode for shard in shards] == [0, 1]
    assert solo("test", tmp_path, "--shard", "3/2").returncode == 2


def test_an_interrupt_stops_every_job_and_cleans_up(make_contract, tmp_path, solo_home):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        script = f"import socket; socket.create_connection({listener.getsockname()}).recv(1)"
        for name in "abcd":
            make_contract("python3 data/wait.py", files={"data/wait.py": script}, name=name)
        command = [SOLO, "test", tmp_path, "--jobs", "2"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            with listener.accept()[0] as one, listener.accept()[0] as other:
                process.send_signal(signal.SIGINT)
                assert one.recv(1) == other.recv(1) == b""
            assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert not [*solo_home.glob("tmp/*")]
