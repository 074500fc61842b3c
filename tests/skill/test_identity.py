import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.skill.identity import carry_keys, find_step, with_keys
from solo.skill.model import Step


def steps(*rows):
    """Each row is a command, or "title: command"."""
    parts = (row.rpartition(": ") for row in rows)
    return with_keys(Step("", "", "derived", title or "Usage", command) for title, _, command in parts)


@pytest.mark.parametrize(
    ("before", "after", "origins"),
    [
        (["a", "b"], ["new", "b", "a"], [None, 1, 0]),
        (["x.py a --json", "y.py b"], ["y.py b", "new", "x.py a --json -v"], [1, None, 0]),
        (["x.py a", "x.py b --long"], ["x.py b --long -v"], [1]),
        (["One: a", "Two: b"], ["Two: rewritten"], [1]),
        (["a", "b", "c"], ["a", "rewritten", "c"], [0, 1, 2]),
        (["One: ls", "Two: ls"], ["Two: ls"], [1]),
        (["a", "b"], ["b", "new"], [1, None]),
    ],
)
def test_a_step_keeps_its_key(before, after, origins):
    keys = [step.key for step in steps(*before)]
    carried = carry_keys(steps(*after), steps(*before))
    assert [keys.index(step.key) if step.key in keys else None for step in carried] == origins


@given(
    st.lists(st.lists(st.sampled_from(["a", "a b", "a b c", "T: a", "T: d", "e"]), max_size=6), max_size=4)
)
def test_keys_stay_unique_and_an_unchanged_file_keeps_them(revisions):
    known = ()
    for rows in revisions:
        known = carry_keys(steps(*rows), known)
        assert len({step.key for step in known}) == len(rows)
        assert carry_keys(steps(*rows), known) == known


def test_find_step_gives_the_best_match_or_none():
    one, two, three = found = steps("Sum: x.py sum a", "x.py list --all", "x.py show --id 1")
    assert find_step(found, "Sum", "rewritten") is one
    assert find_step(found, "Renamed", "x.py list --all") is two
    assert find_step(found, "Usage", "x.py show --id 2") is three
    assert find_step(found, "Usage", None) is None
    assert find_step(found, "Gone", "other") is None
