import pytest

from solo.skill.model import ModelConfig

CONFIG = '{"provider": "ollama",\n "model": "m", "temperature": 0}'


def test_the_entry_script_takes_the_input(load, resolved):
    skill = load("Summarise.", {"config.json": b"\xef\xbb\xbf" + CONFIG.encode(), "skill.py": ""})
    assert skill.model == ModelConfig("ollama", "m", temperature=0, entry="skill.py")
    assert (len(skill.steps), resolved(skill).unfilled) == (1, ("input",))
    assert resolved(skill, {"input": "a b.txt"}).command == "python3 skill.py 'a b.txt'"


def test_without_one_the_body_is_the_prompt(load, resolved):
    skill = load("Summarise.", {"config.json": CONFIG})
    assert skill.steps[0].kind == "prompt"
    assert resolved(skill, {"input": "a"}).command == '"$SOLO_PYTHON" -I -m solo.models.prompt a'


@pytest.mark.parametrize("text", ['{"model": "m"}', "not JSON", '{"db": {"provider": "x"}}', '["provider"]'])
def test_without_provider_it_is_just_a_file(text, load):
    skill = load("Text.", {"config.json": text})
    assert (skill.model, skill.diagnostics) == (None, ())


@pytest.mark.parametrize(
    ("old", "new", "line"), [("ollama", "other", 1), ('"m"', "3", 2), (": 0", ": true", 2), ("0}", "0,}", 2)]
)
def test_a_faulty_config_names_its_line(old, new, line, load):
    skill = load("Text.", {"config.json": CONFIG.replace(old, new)})
    assert [(each.code, each.file, each.line) for each in skill.diagnostics] == [
        ("invalid-config", "config.json", line)
    ]
