import pytest

from solo.skill.jsonfile import JsonError, read_json


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"a": [1,],\n"b": 2}', 2, "remove the comma"),
        ('{\n"a": 1,}', 2, "remove the comma"),
        ('{\n// why\n"a": 1}', 2, "comments are not allowed"),
        ("```json\n{}\n```", 1, "Markdown fence"),
        ("\n", 2, "empty"),
        ('{\n"a" 1}', 2, r"column 5"),
    ],
)
def test_the_usual_slips_are_named(tmp_path, text, line, cause):
    (path := tmp_path / "a.json").write_text(text)
    with pytest.raises(JsonError, match=cause) as caught:
        read_json(path, 10**6)
    assert caught.value.line == line
