"""Model skills through the installed command, against a stand-in API."""

import json

import pytest

from solo.engine.options import Options
from solo.engine.runner import Runner
from solo.testing.save import save_case
from tests.models.standin import KEY, Fail, Say

# The standard library stands in for an SDK, since a step is never lent solo's own packages.
SCRIPT = """
    import json, os, sys, urllib.request

    body = {"model": "claude-sonnet-4-5", "max_tokens": 50}
    body["messages"] = [{"role": "user", "content": open(sys.argv[1]).read()}]
    request = urllib.request.Request(
        os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages",
        json.dumps(body).encode(),
        {"x-api-key": os.environ["ANTHROPIC_API_KEY"]},
    )
    print(json.load(urllib.request.urlopen(request))["content"][0]["text"])
    print("my key, reversed:", os.environ["ANTHROPIC_API_KEY"][::-1], file=sys.stderr)
"""


@pytest.fixture
def model_skill(make_skill, tmp_path):
    (tmp_path / "in.txt").write_text("Good morning")

    def make(files=None, **config):
        config = {"provider": "claude", "model": "claude-sonnet-4-5"} | config
        return make_skill("Translate into Chinese.", {"config.json": json.dumps(config), **(files or {})})

    return make


@pytest.mark.parametrize("provider", ["claude", "openai", "ollama"])
def test_a_skill_with_no_script_sends_its_body_and_the_input(api, solo, model_skill, tmp_path, provider):
    root = model_skill(provider=provider, **({"base_url": api.url} if provider == "ollama" else {}))
    env = {"OPENAI_API_KEY": KEY} if provider == "ollama" else api.env(provider)
    result = solo("run", root, "--input", "in.txt", "--output", "out.txt", env=env)
    assert result.returncode == 0, result.stdout + result.stderr
    assert (tmp_path / "out.txt").read_text("utf-8") == "Hello, 世界\n"
    (request,) = api.requests
    assert (request.get("system") or request["messages"][0]["content"]) == "Translate into Chinese."
    assert request["messages"][-1] == {"role": "user", "content": "Good morning"}
    assert (KEY in str(api.headers)) == (provider != "ollama")


def test_a_script_never_holds_the_key_and_replays_for_free(api, solo, model_skill, solo_home):
    root = model_skill({"skill.py": SCRIPT})
    api.replies = [Say("first"), Say("second")]
    run = solo("run", root, "--input", "in.txt", "--env", "ANTHROPIC_API_KEY", env=api.env())
    assert "first" in run.stdout
    assert "my key, reversed" in run.stdout
    assert KEY[::-1] not in run.stdout

    (root / "skill.py").write_text((root / "skill.py").read_text() + "print('edited')\n")
    replay = solo("replay", root, "1", env=api.env())
    assert all(text in replay.stdout for text in ("first", "edited", "Reused the recorded reply"))
    assert len(api.requests) == 1
    assert "second" in solo("replay", root, "1", "--live", env=api.env()).stdout

    (totals,) = json.loads(solo("history", root, "--totals", "month", "--json").stdout)["totals"]
    assert (totals["model_calls"], totals["model_cost"]) == (2, pytest.approx(2 * 0.00342))
    assert not any(KEY.encode() in file.read_bytes() for file in solo_home.rglob("*") if file.is_file())


@pytest.mark.parametrize("files", [{}, {"skill.py": SCRIPT}])
def test_a_dry_run_prints_the_request_that_a_run_then_sends(api, solo, model_skill, files):
    root = model_skill(files)
    (call,) = json.loads(solo("run", root, "--input", "in.txt", "--dry-run", "--json").stdout)["calls"]
    assert call["url"] == "https://api.anthropic.com/v1/messages"
    assert 0 < call["estimate"]["input_cost"] < call["estimate"]["max_cost"]
    assert "Estimated input" in solo("run", root, "--input", "in.txt", "--dry-run", env=api.env()).stdout
    assert api.requests == []
    solo("run", root, "--input", "in.txt", env=api.env())
    assert api.requests == [call["request"]]


def test_failures_say_what_to_do_and_leave_the_output_alone(api, solo, model_skill, tmp_path):
    root = model_skill()
    api.replies = [Fail(401)]
    for env, advice in [({}, "set ANTHROPIC_API_KEY"), (api.env(), "check ANTHROPIC_API_KEY")]:
        result = solo("run", root, "--input", "in.txt", "--output", "out.txt", env=env)
        assert (result.returncode, advice in result.stdout, "Traceback" in result.stdout) == (1, True, False)
    assert not (tmp_path / "out.txt").exists()


def test_a_saved_case_carries_its_recording_and_needs_no_key(api, solo, model_skill):
    root = model_skill({"in.txt": "Good morning"})
    with Runner(root, Options(env=api.env(), values={"input": "in.txt"})) as runner:
        runner.run("test")
        save_case(runner)
    result = solo("test", root)
    assert result.returncode == 0, result.stdout + result.stderr
    assert not any(KEY.encode() in file.read_bytes() for file in root.rglob("*") if file.is_file())
    (root / "in.txt").write_text("Good night")
    assert solo("test", root, env=api.env()).returncode == 1
    assert len(api.requests) == 1
