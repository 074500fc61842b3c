import pytest

from solo.skill.yamltree import YamlError, read_yaml


@pytest.fixture
def front(load):
    def front(text):
        skill = load(f"---\nname: demo\n{text}\nlicense: MIT\n---\n```sh\necho hi\n```\n")
        assert not skill.broken
        assert (skill.frontmatter["license"], skill.steps[0].command) == ("MIT", "echo hi")
        return skill

    return front


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("description: >-\n  One\n  two.", "One two."),
        ("description: One\n  two.", "One two."),
        ("description: Turns --- into a break.", "Turns --- into a break."),
        ("description: Writes C# code.", "Writes C# code."),
        ('description: "Fixes #42."', "Fixes #42."),
        ("description: 2.10", "2.10"),
        ("description: [a, {b: c}]", ""),
        ("description:", ""),
    ],
)
def test_valid_values(text, value, front):
    skill = front(text)
    assert (skill.description, skill.diagnostics) == (value, ())


@pytest.mark.parametrize(
    ("text", "value", "code", "line", "hint"),
    [
        ("description: Tidy. Steps: trim", "Tidy. Steps: trim", "unquoted-value", 3, '"Tidy. Steps: trim"'),
        ("description: One\n  two: three", "One two: three", "unquoted-value", 4, '"One two: three"'),
        ("argument-hint: [a] [b]", "", "unquoted-value", 3, 'argument-hint: "[a] [b]"'),
        ("description: One\ntwo.", "One two.", "invalid-yaml", 4, "indent"),
        ('description: "Open', "Open", "unclosed-quote", 3, 'description: "Open"'),
        ('description: "Say "hi" now"', 'Say "hi" now', "invalid-yaml", 3, r'"Say \"hi\" now"'),
        ("description: `a` b", "`a` b", "invalid-yaml", 3, '"`a` b"'),
        ("description：全角", "全角", "invalid-yaml", 3, 'description: "全角"'),
        ("metadata:\n  a: b: c", "", "invalid-yaml", 4, 'a: "b: c"'),
        ("description: a\ndescription: b", "b", "duplicate-key", 4, "remove"),
        ("description: Fixes #42 too.", "Fixes", "comment-cut", 3, '"Fixes #42 too."'),
    ],
)
def test_faults_are_recovered_and_explained(text, value, code, line, hint, front):
    skill = front(text)
    (fault,) = skill.diagnostics
    assert (skill.description, fault.code, fault.line) == (value, code, line)
    assert hint in fault.hint


def test_scalars_keep_their_source_text(front):
    skill = front("version: 2.10\nmode: off\nid: 010\nwhen: 2024-13-45\nx: !!python/object/apply:os.abort []")
    assert [skill.frontmatter[key] for key in ("mode", "id", "when", "x")] == ["off", "010", "2024-13-45", []]
    assert (skill.version, skill.key_lines["id"]) == ("2.10", 5)


def test_frontmatter_that_is_never_closed(load):
    skill = load("---\nname: other\n\n```sh\necho hi\n```\n\n---\n")
    assert (skill.name, skill.steps[0].line, skill.diagnostics[0].code) == (
        "other",
        5,
        "unclosed-frontmatter",
    )


def test_the_reader_knows_lines_aliases_and_merges():
    data = read_yaml("a: &a\n  x: 1\n  y: 2\nb:\n  <<: *a\n  y: '3'\nc:\n  - *a\n  -\n", first_line=10)
    assert data == {"a": {"x": "1", "y": "2"}, "b": {"x": "1", "y": "3"}, "c": [{"x": "1", "y": "2"}, None]}
    assert (data.lines, data["c"].lines[0], data["b"].duplicates) == ({"a": 10, "b": 13, "c": 16}, 17, [])


@pytest.mark.parametrize("text", ["a: 1\nb: &b [*b]", "a: 1\nb: \x01", "a: 1\n? [b]\n: c", "a: 1\n--- b"])
def test_the_reader_raises_only_its_own_error(text):
    with pytest.raises(YamlError) as caught:
        read_yaml(text)
    assert caught.value.line == 2
