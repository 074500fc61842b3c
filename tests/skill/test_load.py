import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from solo.skill.load import MAX_BYTES, MAX_STEPS, load_skill
from solo.skill.resolve import Context, resolve

TEXT = "---\nname: demo\ndescription: 整理 CSV。\n---\n# 标题\n```bash\necho a \\\n  b\n```\n"


@pytest.fixture
def load_bytes(tmp_path):
    def load(data, name="SKILL.md"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return load_skill(tmp_path)

    return load


def codes(skill):
    return [each.code for each in skill.diagnostics]


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("\ufeff" + TEXT, ["bom"]),
        (TEXT.replace("\n", "\r\n"), []),
        (TEXT.replace("\n", "\r"), []),
        (TEXT.replace("---\n", "--- \n").rstrip(), []),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text, faults, load_bytes):
    def facts(skill):
        return skill.frontmatter, [(step.key, step.title, step.command, step.line) for step in skill.steps]

    clean, saved = load_bytes(TEXT), load_bytes(text)
    assert (facts(saved), codes(saved)) == (facts(clean), faults)


def test_a_blank_first_line_keeps_the_files_own_line_numbers(load_bytes):
    skill = load_bytes("\n" + TEXT)
    assert (skill.description, skill.key_lines["name"], skill.steps[0].line) == ("整理 CSV。", 3, 8)
    assert codes(skill) == ["blank-before-frontmatter"]


@pytest.mark.parametrize(("encoding", "position"), [("gbk", 28), ("utf-16", 0), ("utf-16-le", 1)])
def test_other_encodings_are_refused_with_the_position(encoding, position, load_bytes):
    skill = load_bytes((TEXT if encoding != "utf-16-le" else "---\n").encode(encoding))
    assert (skill.broken, codes(skill)) == (True, ["not-utf8"])
    assert f"position {position}" in skill.diagnostics[0].message


def test_lower_case_name_and_no_frontmatter(load_bytes):
    skill = load_bytes("# My tool\n\n## 描述\n\n查询。\n\n```sh\nls\n```", "skill.md")
    assert (skill.name, skill.description, skill.frontmatter, len(skill.steps)) == (
        "My tool",
        "查询。",
        {},
        1,
    )
    assert sorted(codes(skill)) == ["file-name", "no-frontmatter"]


def test_missing_dangling_and_looping(tmp_path):
    assert codes(load_skill(tmp_path / "gone")) == ["missing-skill"]
    (tmp_path / "SKILL.md").symlink_to("SKILL.md")
    (tmp_path / "up").symlink_to("..")
    skill = load_skill(tmp_path)
    assert (skill.broken, skill.files) == (True, {"SKILL.md"})


BOMB = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("a" * (MAX_BYTES + 1), "2 MB"),
        (f"---\nk0: &k0 x\n{BOMB}---\n", "5,000,000"),
        ("---\na: " + "[" * 10_000 + "\n---\n", "50 levels"),
        (">" * 10_000 + " a", "64 levels"),
        ("```sh\n" + "true\n" * (MAX_STEPS + 1) + "```", "5,000"),
        ("```sh\necho " + '"$(echo ' * 10_000 + ')"' * 10_000 + "\n```", "64 levels"),
    ],
    ids=["size", "aliases", "YAML depth", "Markdown depth", "steps", "command"],
)
def test_a_refusal_states_the_limit(text, limit, load_bytes):
    skill = load_bytes(text)
    assert (skill.broken, codes(skill)) == (True, ["limit"])
    assert limit in skill.diagnostics[0].message


def test_loading_executes_nothing(load_bytes, tmp_path):
    marker = tmp_path / "marker"
    load_bytes(f"!`touch {marker}`\n\n```sh\nX=$(touch {marker})\n```\n```sh\necho $X\n```")
    assert not marker.exists()


WORDS = [
    *"\n\n\n    '\"`$\\#|&;()[]{}<>=-/*:中\t",
    "```bash\n",
    "```\n",
    "---\n",
    "$ ",
    "<<E",
    "<<'E'",
    "\nE\n",
    "1. ",
]
WORDS += [
    "python ",
    "-m ",
    "-c ",
    "x.py",
    "scripts/x.py",
    "cd ",
    "X=",
    "$X",
    "{baseDir}",
    "/tmp/",
    "--in=",
    "a.csv",
]
WORDS += [
    "sudo ",
    "eval ",
    "if ",
    "Run ",
    "name: ",
    "trigger: ",
    "scope: ",
    "## Execution\nsteps:\n- command: ",
]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["", "---\n", "```bash\n"]), st.lists(st.sampled_from(WORDS), max_size=40))
def test_no_text_makes_loading_or_resolving_raise(load_bytes, tmp_path, start, words):
    (tmp_path / "scripts").mkdir(exist_ok=True)
    (tmp_path / "scripts/x.py").touch()
    skill = load_bytes(start + "".join(words))
    assert len({step.key for step in skill.steps}) == len(skill.steps)
    for step in skill.steps:
        first = resolve(skill, step, Context({}, (), lambda _: False, lambda _: True))
        values = dict.fromkeys((input.name for input in first.inputs), "true")
        resolve(skill, step, Context(values, (), lambda _: False, lambda _: True))
        assert (first.readiness == "ready") == (first.reason is None)
