from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.testing.cases import CASE_KEYS, FILE_KEYS, STEP_KEYS, parse_cases, read_cases
from solo.testing.fields import CaseError

HEAD = "version: 1\ncases:\n  - name: one\n"
STEP = HEAD + "    steps:\n      - step: Build\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "    stpes: []", ":4: unknown key `stpes`. Did you mean `steps`?"),
        (
            STEP + "        output:\n          contain: x",
            ":7: unknown key `contain`. Did you mean `contains`?",
        ),
        (STEP + "        exit_code: one", ":6: `exit_code` must be a whole number"),
        (STEP + "        output: {pattern: '('}", ":6: `pattern` is not a regular expression"),
        (STEP + "        output: {json: '{'}", ":6: `json` is not JSON"),
        (STEP + "        output:", ":6: `output` must be text"),
        (STEP + "        output: {}", ":6: `output` needs one or more of"),
        (STEP + "        output: a\n        output: b", ":7: `output` is given twice"),
        (STEP + "        output: {same_as: SKILL.md}", ":6: `same_as` must name a file under tests/"),
        (HEAD + "    steps:\n      - exit_code: 0", ":5: this item of `steps` must name a step"),
        (HEAD + "    steps: []", ":4: `steps` is empty"),
        (HEAD + "    env: {TOKEN: }", ":4: `TOKEN` must be text"),
        (HEAD + "    project: nowhere", ":4: `project` names no folder: nowhere"),
        (HEAD + "    files: {../x: {text: a}}", ":4: `../x` must be a relative path"),
        (HEAD + "  - name: one", ":4: the case on line 3 is also named 'one'"),
        (HEAD + "\tsteps: []", ":4: this line is indented with a tab"),
        ("version: 2\nsuites: []", ":1: `version` must be 1"),
        ("- name: one", ":1: the file must be a mapping"),
    ],
)
def test_a_fault_is_named_with_its_line(make_skill, text, message):
    with pytest.raises(CaseError) as error:
        parse_cases(make_skill("x"), text)
    assert f"tests/solo.yaml{message}" in str(error.value)


@pytest.mark.parametrize(
    "line",
    [
        "project: ..",
        "project: tests/project",
        "files: [{outside}]",
        "files: [tests/link]",
        "inputs: {{file: {outside}}}",
        "inputs: {{ARGUMENTS: --from=a/../../x}}",
        "env: {{BASH_ENV: {outside}}}",
        "files: {{x: tests/project}}",
        "stdin: {{file: ../outside.txt}}",
        "steps: [{{step: a, recording: tests/link}}]",
        "steps: [{{step: a, output: {{same_as: tests/link}}}}]",
    ],
)
def test_a_case_can_name_nothing_outside_the_skill(make_skill, tmp_path, line):
    root = make_skill("x", {"tests/project/deep/file": ""})
    (outside := tmp_path / "outside.txt").write_text("private")
    (root / "tests/link").symlink_to(outside)
    (root / "tests/project/deep/link").symlink_to(outside)
    with pytest.raises(CaseError, match="leads out of the skill's folder"):
        parse_cases(root, HEAD + "    " + line.format(outside=outside))


def test_values_keep_their_text_and_json_its_types(make_skill):
    text = (
        STEP + "        output: {json: {a: [1, '1', no, null, 010, 1.5e3]}}\n    inputs: {v: 2.10, on: off}"
    )
    (case,) = parse_cases(make_skill("x"), text)
    assert case.inputs == {"v": "2.10", "on": "off"}
    assert case.steps[0].output[0].value == {"a": [1, "1", "no", None, "010", 1500.0]}


def test_a_windows_file_reads_like_a_clean_one(make_skill):
    text = STEP + "        output: |\n          中文\n          two\n"
    root = make_skill("x", {"tests/solo.yaml": text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert read_cases(root) == parse_cases(root, text)
    (root / "tests/solo.yaml").write_text(text, "gbk")
    with pytest.raises(CaseError, match=":7: is not UTF-8"):
        read_cases(root)


def test_any_shape_gives_cases_or_a_clear_error(make_skill):
    root = make_skill("x")
    keys = st.sampled_from([*CASE_KEYS, *STEP_KEYS, *FILE_KEYS, "text", "file"])
    values = st.recursive(
        st.sampled_from(["", "a", "1", "all", "SKILL.md", '"\\0"', "x" * 300]),
        lambda inner: (
            st.lists(inner, max_size=2).map(lambda items: f"[{', '.join(items)}]")
            | st.tuples(keys, inner).map(lambda pair: f"{{{pair[0]}: {pair[1]}}}")
        ),
    )

    @given(st.sampled_from([HEAD + " " * 4, STEP + " " * 8]), keys, values)
    def check(head, key, value):
        with suppress(CaseError):
            assert [case.name for case in parse_cases(root, f"{head}{key}: {value}")] == ["one"]

    check()
