import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.testing.match import compare, diff, like
from solo.testing.model import Expectation


@pytest.mark.parametrize(
    ("expected", "text", "verdict"),
    [
        ("a\nb", "a  \r\nb\n\n", True),
        ("a", "a\nb", False),
        ("took ... ms", "took 31 ms\n", True),
        ("a\n...\nb", "a\nb", True),
        ("a\n  ...\nb", "a\n1\n2\nb", True),
        ("count: 4\n...", "count: 42\nmore", False),
        ("...\n4 rows", "14 rows", False),
        ("...\n...\nend", "end", True),
        ("ab...bc", "abc", False),
        ("...", "", True),
        ("a.*", "abc", False),
    ],
)
def test_wildcards(expected, text, verdict):
    assert like(expected, text) is verdict


@given(st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=4), st.text("ab", max_size=9))
def test_wildcards_agree_with_a_regular_expression(pieces, text):
    assert like("...".join(pieces), text) == bool(re.fullmatch(".*".join(pieces), text))


def test_many_wildcards_do_not_backtrack():
    assert not like("a..." * 500 + "b", "a" * 100_000)


def test_dots_are_literal_in_an_exact_text():
    assert compare(Expectation("exact", "Loading..."), "Loading failed", "it")


def test_a_diff_marks_only_what_the_wildcards_do_not_cover():
    expected = Expectation("like", "took ... ms\n...\ntotal 4", at=("x",))
    failure = compare(expected, "took 3 ms\none\ntwo\ntotal 5\n", "it")
    assert [line for line in failure.detail.splitlines()[3:] if line[0] in "+-"] == ["-total 4", "+total 5"]
    assert failure.fixes[0].value == "took ... ms\n...\ntotal 5\n"


def test_a_long_diff_starts_at_the_first_difference():
    lines = [str(number) for number in range(200_000)]
    text = diff("\n".join(lines), "\n".join([*lines[:150_000], "other", *lines[150_001:]]))
    assert "@@ line 150001 @@" in text
    assert "-150000\n+other" in text


@pytest.mark.parametrize(
    ("expected", "text", "difference"),
    [
        ({"a": 1}, '{"b": 2, "a": 1.0}', None),
        ({"a": "..."}, '{"a": [1]}', None),
        ({"a": [1, 2]}, '{"a": [1, 3]}', "-.a[1]: 2\n+.a[1]: 3"),
        ({"a": 1}, '{"a": true}', "+.a: true"),
        ({"a": 1}, '{"a": "1"}', '+.a: "1"'),
        ({"a": None}, "{}", "+.: {}"),
        ([1], "[1, 2]", "+.: [1, 2]"),
        ({}, "oops", "oops"),
    ],
)
def test_json(expected, text, difference):
    failure = compare(Expectation("json", expected), text, "it")
    assert failure is None if difference is None else difference in failure.detail
