"""solo's own calls, against a stand-in API and the official packages' types."""

import socket
import time
from collections.abc import Iterator
from email.utils import formatdate

import pytest
from anthropic.types import Message
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter

from solo.errors import SoloError
from solo.models import wire
from solo.models.client import Model
from solo.models.endpoint import ANTHROPIC_VERSION, ModelError, find_endpoint
from solo.skill.model import ModelConfig
from tests.models import standin
from tests.models.standin import KEY, Fail, Say

HI = [{"role": "user", "content": "hi"}]
NOW = {"retry-after": "0"}


def model(api, provider="claude", name="claude-sonnet-4-5"):
    return Model(ModelConfig(provider, name, temperature=0.5), find_endpoint(provider, api.env(provider)))


def unrolled(value):
    """pydantic checks an Iterable field only as it is read."""
    if isinstance(value, dict):
        return {key: unrolled(item) for key, item in value.items()}
    return [unrolled(item) for item in value] if isinstance(value, list | Iterator) else value


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("provider", "params", "reply_type", "build"),
    [
        ("claude", MessageCreateParamsNonStreaming, Message, standin.anthropic_message),
        ("openai", CompletionCreateParamsNonStreaming, ChatCompletion, standin.openai_completion),
    ],
)
def test_a_tool_conversation_agrees_with_the_official_types(api, provider, params, reply_type, build):
    say = Say("Looking.", [("bash", {"command": "ls"})])
    api.replies = [say]
    tools = [wire.Tool("bash", "Runs a command.", "command")]
    client = model(api, provider)
    reply = client.complete("Be brief.", HI, tools)
    answers = wire.results(provider, [(reply.tool_calls[0], "a.txt")])
    client.complete("Be brief.", [*HI, reply.message, *answers], tools)

    adapter = TypeAdapter(params)
    for request in api.requests:  # validation drops unknown keys, so equality shows that there are none
        assert unrolled(adapter.validate_python(request)) == request
    official = wire.parse(reply_type.model_validate(build("m", say)).model_dump())
    assert (official.text, official.tool_calls) == (reply.text, reply.tool_calls)
    assert reply.tool_calls == (wire.ToolCall("t0", "bash", {"command": "ls"}),)


def test_headers_match_the_official_client(api):
    from anthropic._constants import ANTHROPIC_API_VERSION

    model(api).complete("s", HI)
    assert api.headers[0]["anthropic-version"] == ANTHROPIC_VERSION <= ANTHROPIC_API_VERSION
    assert (api.headers[0]["authorization"], api.headers[0]["x-api-key"]) == (f"Bearer {KEY}", KEY)


def test_cost_counts_cached_input_and_unknown_stays_unknown(api):
    known, unknown = model(api), model(api, "openai", "my-own-model")
    known.complete("s", HI)
    unknown.complete("s", HI)
    assert (known.calls[0].input_tokens, known.calls[0].output_tokens) == (1000, 100)
    assert known.spent == pytest.approx((600 * 3 + 400 * 0.3 + 100 * 15) / 1e6)
    assert (unknown.calls[0].input_tokens, unknown.calls[0].cost) == (1000, None)


@pytest.mark.parametrize("status", [408, 409, 429, 500, 529])
def test_retries_twice(api, status):
    api.replies = [Fail(status, headers=NOW)] * 2
    assert model(api).complete("s", HI).text == "Hello, 世界"
    api.replies = [Fail(status, headers=NOW)] * 3
    with pytest.raises(ModelError, match=str(status)):
        model(api).complete("s", HI)
    assert len(api.requests) == 6


def test_waits_as_long_as_it_is_told(api):
    api.replies = [Fail(429, headers={"retry-after": "1"})]
    started = time.monotonic()
    model(api).complete("s", HI)
    assert time.monotonic() - started >= 1


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Fail(401, f"bad key {KEY}"), "check ANTHROPIC_API_KEY"),
        (Fail(400, "prompt is too long: 300000 tokens"), "shorten the input"),
        (Fail(404, "model: nope"), "check the model's name"),
        (Fail(307, headers={"location": "/v1/messages"}), "base URL"),
        (Fail(429, headers={"retry-after": formatdate(time.time() + 9000, usegmt=True)}), "quota"),
    ],
)
def test_other_failures_get_one_sentence_and_no_retry(api, failure, advice):
    api.replies = [failure]
    with pytest.raises(ModelError, match=advice) as caught:
        model(api).complete("s", HI)
    assert len(api.requests) == 1
    assert KEY not in str(caught.value)


def test_an_outage_names_the_address():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        client = Model(ModelConfig("ollama", "m"), find_endpoint("ollama", {"OLLAMA_HOST": host}))
        client.stopped.set()  # no waiting between tries
        with pytest.raises(ModelError, match=rf"Could not reach http://{host}/v1 .* set OLLAMA_HOST"):
            client.complete("s", HI)


@pytest.mark.parametrize(("key", "message"), [("", "set ANTHROPIC_API_KEY"), ("a\nb", "copy it again")])
def test_a_missing_or_mangled_key_is_named_before_any_call(key, message):
    with pytest.raises(ModelError, match=message):
        Model(ModelConfig("claude", "m"), find_endpoint("claude", {"CLAUDE_API_KEY": key}))


@pytest.mark.parametrize(
    ("suggested", "trusted"),
    [
        (None, True),
        ("https://api.anthropic.com/", True),
        ("http://api.anthropic.com", False),
        ("https://api.anthropic.com.example.test", False),
        ("https://api.anthropic.com@example.test", False),
        ("http://localhost:9000", False),
    ],
)
def test_the_key_goes_only_to_the_provider_or_an_address_that_the_user_set(suggested, trusted):
    variables = {"ANTHROPIC_API_KEY": KEY}
    assert (KEY in str(find_endpoint("claude", variables, suggested).headers)) == trusted
    chosen = find_endpoint("claude", variables | {"ANTHROPIC_BASE_URL": "https://mine.test/ai"}, suggested)
    assert (chosen.url, chosen.key) == ("https://mine.test/ai/v1", KEY)


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://x.test", "http://", "http://x:port"])
def test_a_faulty_base_url_is_named(url):
    with pytest.raises(SoloError, match=r"base_url in config\.json is not a web address"):
        find_endpoint("openai", {}, url)


@given(st.text(), st.sampled_from([standin.anthropic_events, standin.openai_events]), st.booleans())
def test_a_stream_gives_its_text_only_if_it_ended(text, events, crlf):
    parts = [e.replace("\n", "\r\n") if crlf else e for e in events({"model": "m"}, Say(text))]
    assert wire.parse(wire.whole("".join(parts))).text == text
    assert wire.whole("".join(parts[:-1])) is None
