import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.secrets import Masker, is_secret, mask


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEY", "hunter2"),
        ("GITHUB_TOKEN", "not-shaped-like-one"),
        ("db_password", "密码是一二三四"),
        ("PGPASSWORD", "swordfish"),
        ("MYSQL_PWD", "swordfish"),
        ("apiKey", "swordfish"),
        ("api-key", "swordfish"),
        ("SLACK_WEBHOOK_URL", "https://hooks.example/T0/B0/abc"),
        ("DATABASE_URL", "postgres://app:pw@db.example/app"),
        ("CACHE", "redis://:swordfish@cache.example"),
        ("THING", "sk-" + "a1" * 12),
        ("HEADER", "Bearer ghp_" + "a1" * 18),
        ("THING", "aB3" * 12),
        ("THING", "-----BEGIN PRIVATE KEY-----\nabc"),
    ],
)
def test_secrets(name, value):
    assert is_secret(name, value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEY", "1"),
        ("API_KEY", ""),
        ("USE_TOKEN", "false"),
        ("AUTH", "disabled"),
        ("MAX_TOKENS", "100000"),
        ("TOKEN_FILE", "/run/token.txt"),
        ("SSH_AUTH_SOCK", "/run/agent.sock"),
        ("AUTHOR", "Some One"),
        ("issue-key", "PROJ-1234"),
        ("DESKTOP_SESSION", "ubuntu"),
        ("KEYWORD", "invoices"),
        ("PWD", "/home/someone"),
        ("PATH", "/usr/bin:/opt/task-runner-with-a-long-name/bin"),
        ("URL", "https://example.com:8080/@someone"),
        ("COMMIT", "0123456789abcdef" * 2 + "01234567"),
    ],
)
def test_not_secrets(name, value):
    assert not is_secret(name, value)


@pytest.mark.parametrize(
    ("secrets", "text", "masked"),
    [
        (["swordfish"], "a swordfish, a swordfish", "a ***, a ***"),
        (["1", ""], "1 of 1", "1 of 1"),
        (["abcdefgh", "efghijkl"], "<abcdefghijkl>", "<***>"),
        (["first line\nsecond line"], "first line\nsecond line\nsecond line\r\n", "***\n***\r\n"),
        (["ab\ncd\nef"], "ab\ncd\nef", "***"),
        (['sw"ord\nfish'], json.dumps('sw"ord\nfish'), '"***"'),
        (["postgres://app:swordfish@db"], "wrong password swordfish", "wrong password ***"),
        (["密码是一二三四"], "是密码是一二三四 \udcff", "是*** \udcff"),
    ],
)
def test_mask(secrets, text, masked):
    assert mask(text, secrets) == masked


def test_only_what_could_start_a_secret_is_held_back():
    masker = Masker(["swordfish"])
    assert masker.feed(b"Go on? ") == b"Go on? "
    assert masker.feed(b"a sword") == b"a "
    assert masker.feed(b"s, sw") == b"swords, "
    assert masker.flush() == b"sw"


@given(st.lists(st.text("ab", min_size=6, max_size=9), max_size=3), st.data())
def test_chunks_make_no_difference(secrets, data):
    text = "".join(data.draw(st.lists(st.sampled_from(["a", "b", " ", *secrets]))))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    masker = Masker(secrets)
    chunks = [text[start:end].encode() for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    streamed = (b"".join(map(masker.feed, chunks)) + masker.flush()).decode()
    assert streamed == mask(text, secrets)
    assert not any(secret in streamed for secret in secrets)
