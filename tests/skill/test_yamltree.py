import pytest

from solo.skill.yamltree import YamlError, read_yaml


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cases:\n\t- name: a\n", "indented with a tab"),
        ("version:\xa01\ncases:\n  - a\n", "no-break"),
        ("a: 1\nb:\u30002\nc: 3\n", "full-width"),
    ],
)
def test_a_cause_that_looks_like_a_space_is_named(text, cause):
    with pytest.raises(YamlError, match=cause) as caught:
        read_yaml(text)
    assert caught.value.line == 2
