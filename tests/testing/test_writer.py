import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.errors import SoloError
from solo.testing.cases import read_cases
from solo.testing.match import compare
from solo.testing.writer import add_case, apply_fixes

NEW = {"name": "new", "steps": [{"step": "Build", "output": "a\nb\n"}]}
STEP = "cases:\n- name: one\n  steps:\n  - step: Build\n"


def refresh(root, text):
    expectation = read_cases(root)[0].steps[0].output[0]
    failure = compare(expectation, text, "it")
    return apply_fixes(root, failure.fixes if failure else ())


@pytest.mark.parametrize(
    "old",
    [
        "",
        "# only a comment",
        "version: 1\n",
        "version: 1\ncases:  # none yet\n",
        "cases:\n- name:   'old'  # why\n# the end\n",
        "cases:\n    - name: old\n      stdin: |\n        text\n\n# about the version\nversion: 1\n",
        "---\ncases:\n  - {name: old, env: &env {A: b}}\n  - name: older\n    env: *env",
    ],
)
def test_adding_a_case_keeps_every_line(make_skill, old):
    root = make_skill("x", {"tests/solo.yaml": old.encode()})
    before = [(case.name, case.stdin, case.env) for case in read_cases(root)]
    lines = iter(add_case(root, NEW).read_text().splitlines())
    assert all(line in lines for line in old.splitlines())
    *cases, new = read_cases(root)
    assert [(case.name, case.stdin, case.env) for case in cases] == before
    assert new.steps[0].output[0].value == "a\nb\n"


def test_a_bom_and_crlf_stay(make_skill):
    old = "\ufeff# 注释\r\ncases: []\r\n".encode()
    data = add_case(make_skill("x", {"tests/solo.yaml": old}), NEW).read_bytes()
    assert data.startswith("\ufeff# 注释\r\ncases:\r\n  - name: new\r\n".encode())


def test_a_change_that_would_break_the_file_is_not_made(make_skill):
    root = make_skill("x", {"tests/solo.yaml": "cases:\n- name: new\n"})
    with pytest.raises(SoloError, match="left as it is"):
        add_case(root, NEW)
    assert (root / "tests/solo.yaml").read_text() == "cases:\n- name: new\n"


@pytest.mark.parametrize(
    ("old", "actual", "new"),
    [
        ("output: a  # why", "b\nc\n", "output: |  # why\n      b\n      c"),
        ("output: |- # why\n      a\n      b", "c\n", 'output: "c" # why'),
        ("output: {exact: a, contains: b}", "b\nc", 'output: {exact: "b\\nc\\n", contains: b}'),
        (
            "output:\n      json:\n        a: 1  # kept\n        b: '...'",
            '{"a": 2, "b": 3, "c": 4}',
            "output:\n      json:\n        a: 2  # kept\n        b: '...'",
        ),
        ("output:\n      json:\n      - 1", "[1, 2]", "output:\n      json:\n        [1, 2]"),
        ("output: {json: '[1]'}", "[2]", 'output: {json: "[\\n  2\\n]\\n"}'),
        ("output: &shared a", "b", "output: &shared a"),
    ],
)
def test_an_update_changes_only_the_value(make_skill, old, actual, new):
    rest = "\n\n    # after\n- name: two\n"
    root = make_skill("x", {"tests/solo.yaml": f"{STEP}    {old}{rest}".encode()})
    assert bool(refresh(root, actual)) == (old != new)
    assert (root / "tests/solo.yaml").read_text() == f"{STEP}    {new}{rest}"


def test_any_text_reads_back_as_it_was_written(make_skill):
    root = make_skill("x", {"tests/solo.yaml": ""})
    texts = st.text(" \n\t#:-'\"|&a1中\x85\u2028\ufeff\x1b😀", max_size=12)

    @given(texts, texts)
    def check(first, second):
        (root / "tests/solo.yaml").unlink()
        add_case(root, {"name": "one", "steps": [{"step": "Build", "stdin": first, "output": first}]})
        add_case(root, NEW)
        refresh(root, second)
        step = read_cases(root)[0].steps[0]
        assert step.stdin == first
        assert compare(step.output[0], second, "it") is None

    check()
