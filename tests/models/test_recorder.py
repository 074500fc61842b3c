"""The official clients, through the recorder, against a stand-in API."""

import socket
import threading
from contextlib import contextmanager
from dataclasses import replace

import anthropic
import httpx
import openai
import pytest

from solo.engine.options import Options
from solo.engine.recording import recording
from solo.errors import SoloError
from solo.models.calls import load_calls
from solo.skill.model import ModelConfig, Skill, Step
from tests.models.standin import KEY, Fail, Say

STEP = Step("1", "entry", "derived", "Run", "python3 skill.py")
MODELS = {"claude": "claude-sonnet-4-5", "openai": "gpt-4o"}


@pytest.fixture
def attempt(api, tmp_path):
    """Records an attempt in NAME.json, as the engine does."""

    @contextmanager
    def record(name, previous=None, provider="claude", network=True, base_url=None, **options):
        skill = Skill(tmp_path, "SKILL.md", "demo", model=ModelConfig(provider, MODELS[provider], base_url))
        options = replace(Options(env=api.env(provider)), **options)
        files = previous and tmp_path / f"{previous}.json", tmp_path / f"{name}.json"
        with recording(skill, STEP, options, *files, network=network, secrets=["hunter2-hunter2"]) as result:
            yield result

    return record


def pieces(env, question="hi", stream=False, usage=True):
    messages = [{"role": "user", "content": question}]
    if "ANTHROPIC_BASE_URL" in env:
        request = {"model": MODELS["claude"], "max_tokens": 50, "messages": messages}
        with anthropic.Anthropic(
            base_url=env["ANTHROPIC_BASE_URL"], api_key=env["ANTHROPIC_API_KEY"]
        ) as client:
            if stream:
                with client.messages.stream(**request) as events:
                    yield from events.text_stream
            else:
                yield client.messages.create(**request).content[0].text
        return
    request = {"model": MODELS["openai"], "messages": messages}
    with openai.OpenAI(base_url=env["OPENAI_BASE_URL"], api_key=env["OPENAI_API_KEY"]) as client:
        if stream:
            chunks = client.chat.completions.create(
                **request, stream=True, stream_options={"include_usage": usage}
            )
            yield from (chunk.choices[0].delta.content for chunk in chunks if chunk.choices)
        else:
            yield client.chat.completions.create(**request).choices[0].message.content


def ask(*args, **options):
    return "".join(pieces(*args, **options))


pytestmark = pytest.mark.filterwarnings("ignore:The model .* is deprecated")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("provider", MODELS)
def test_records_then_replays_with_no_key_or_network(api, attempt, tmp_path, provider, stream):
    with attempt("a", provider=provider) as first:
        assert ask(first.env, stream=stream) == "Hello, 世界"
    assert api.headers[0]["authorization"] == f"Bearer {KEY}"
    assert KEY not in str(first.env) + (tmp_path / "a.json").read_text()
    (usage,) = first.usage
    assert (usage["input_tokens"], usage["output_tokens"], usage["reused"]) == (1000, 100, False)
    assert usage["cost"] == pytest.approx({"claude": 0.00342, "openai": 0.0035}[provider])
    assert load_calls(tmp_path / "a.json")[0].text == "Hello, 世界"

    with attempt("b", "a", provider, network=False, env={}) as second:
        assert ask(second.env, stream=stream) == "Hello, 世界"
    assert len(api.requests) == 1
    assert [(each["reused"], each["cost"]) for each in second.usage] == [(True, 0)]
    assert "Reused the recorded reply" in second.notes[0]


@pytest.mark.parametrize("provider", MODELS)
def test_a_stream_arrives_as_it_is_sent(api, attempt, provider):
    api.replies = [Say(pause=(resume := threading.Event()))]
    with attempt("a", provider=provider) as run:
        stream = pieces(run.env, stream=True)
        assert next(stream) == "Hel"
        resume.set()
        assert "".join(stream) == "lo, 世界"


def test_a_stream_without_usage_has_unknown_tokens_and_cost(attempt):
    with attempt("a", provider="openai") as run:
        ask(run.env, stream=True, usage=False)
    assert (run.usage[0]["input_tokens"], run.usage[0]["cost"]) == (None, None)


def test_a_changed_request_or_live_calls_again(api, attempt):
    api.replies = [Say("one"), Say("two"), Say("changed"), Say("live")]
    with attempt("a") as run:
        assert [ask(run.env), ask(run.env)] == ["one", "two"]
    with attempt("b", "a") as run:
        assert [ask(run.env), ask(run.env, "other"), ask(run.env)] == ["one", "changed", "two"]
    with attempt("c", "b", live=True) as run:
        assert ask(run.env) == "live"


def test_a_replay_that_dies_early_keeps_the_replies_for_the_next(api, attempt):
    with attempt("a") as run:
        ask(run.env)
    with attempt("b", "a") as run:
        pass
    assert run.usage == ()
    with attempt("c", "b") as run:
        ask(run.env)
    assert len(api.requests) == 1


def test_errors_and_broken_streams_are_not_replayed(api, attempt, tmp_path):
    api.replies = [Fail(401, f"bad key {KEY}"), Say(hang_up=True)]
    with attempt("a") as run:
        with pytest.raises(anthropic.AuthenticationError) as caught:
            ask(run.env)
        assert ask(run.env, stream=True) == "Hel"
    assert KEY not in str(caught.value) + (tmp_path / "a.json").read_text()
    assert "check ANTHROPIC_API_KEY" in run.notes[0]
    assert "No whole reply" in run.notes[1]
    with attempt("b", "a") as run:
        assert ask(run.env) == ask(run.env, stream=True) == "Hello, 世界"


def test_an_outage_is_explained_and_counts_as_no_call(attempt):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with attempt("a", env={"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{closed.getsockname()[1]}"}) as run:
            headers = {"x-api-key": run.env["ANTHROPIC_API_KEY"]}
            url = run.env["ANTHROPIC_BASE_URL"] + "/v1/messages"
            assert httpx.post(url, json={}, headers=headers, trust_env=False).status_code == 502
    assert (run.usage, "Could not reach" in run.notes[0]) == ((), True)


def test_a_secret_in_a_request_is_masked_and_still_matches(api, attempt, tmp_path):
    for name, previous in [("a", None), ("b", "a")]:
        with attempt(name, previous) as run:
            ask(run.env, "my password is hunter2-hunter2")
        assert "hunter2" not in (tmp_path / f"{name}.json").read_text()
    assert ["hunter2" in str(request) for request in api.requests] == [True]


def test_nothing_is_sent_offline_in_a_dry_run_or_for_a_changed_test_case(api, attempt, tmp_path):
    with attempt("case") as run:
        ask(run.env, "recorded")
    for options, message in [
        ({"network": False}, "offline"),
        ({"env": {}}, "set ANTHROPIC_API_KEY"),
        ({"recordings": {STEP.key: tmp_path / "case.json"}}, "this test case"),
        ({"dry_run": True}, "dry run"),
    ]:
        with attempt("a", **options) as run, pytest.raises(anthropic.BadRequestError, match=message):
            ask(run.env, "x" * 4000)
        assert run.usage == ()
    assert len(api.requests) == 1
    estimate = load_calls(tmp_path / "a.json")[0].estimate
    assert 1000 < estimate["input_tokens"] < 1050
    assert estimate["max_cost"] == pytest.approx((estimate["input_tokens"] * 3 + 50 * 15) / 1e6)


def test_a_skills_base_url_does_not_get_the_key(api, attempt):
    api.replies = [Say(), Fail(401)]
    with attempt("a", base_url=api.url, env={"ANTHROPIC_API_KEY": KEY}) as run:
        ask(run.env)
        with pytest.raises(anthropic.AuthenticationError):
            ask(run.env)
    assert KEY not in str(api.headers)
    assert [f"set ANTHROPIC_BASE_URL={api.url}" in note for note in run.notes] == [True, True]


def test_the_key_is_lent_only_to_the_step_and_only_for_model_calls(api, attempt):
    with attempt("a") as run, httpx.Client(base_url=run.env["ANTHROPIC_BASE_URL"], trust_env=False) as client:
        assert client.post("/v1/messages", json={}, headers={"x-api-key": "guess"}).status_code == 401
        client.headers["x-api-key"] = run.env["ANTHROPIC_API_KEY"]
        assert client.post("/v1/files", json={}).status_code == 400
        assert client.post("/v1/messages", content=b"[").status_code == 400
    assert api.requests == []


@pytest.mark.parametrize("text", ["", "[]", '{"format": 9}', '{"format": 1, "calls": [{"path": 1}]}'])
def test_a_faulty_recording_is_named(attempt, tmp_path, text):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(SoloError, match=r"bad\.json .*--live"), attempt("a", "bad"):
        pass
    with attempt("a", "bad", live=True) as run:
        assert run.port


def test_an_ordinary_skill_gets_no_recorder(tmp_path):
    skill = Skill(tmp_path, "SKILL.md", "demo")
    with recording(skill, STEP, Options(), None, tmp_path / "a.json", network=True) as run:
        assert (run.env, run.port) == ({}, None)
    assert not (tmp_path / "a.json").exists()
