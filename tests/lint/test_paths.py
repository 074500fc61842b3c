import pytest

FILES = {"scripts/run.py": "print(1)\n", "references/Guide.md": "Text.\n", "forms.md": "Text.\n"}


@pytest.mark.parametrize(
    ("body", "code", "path"),
    [
        ("```bash\nnode scripts/gone.js notes.md\n```", "missing-script", "scripts/gone.js"),
        ("```bash\npython3 ${CLAUDE_SKILL_DIR}/gone.py\n```", "missing-script", "gone.py"),
        ("```\npython3 scripts/gone.py\n```", "missing-script", "scripts/gone.py"),
        ("```bash\ncat references/gone.md\n```", "missing-file", "references/gone.md"),
        ("See `references/gone.md`.", "missing-file", "references/gone.md"),
        ("See **references/gone.md** for more.", "missing-file", "references/gone.md"),
        ("See [the guide](docs/gone.md#top).", "broken-link", "docs/gone.md"),
        ("See `references/guide.md`.", "wrong-case", "references/Guide.md"),
        ("To fill one in, read FORMS.md.", "wrong-case", "forms.md"),
        ("```bash\npython3 scripts/Run.py\n```", "wrong-case", "scripts/run.py"),
    ],
)
def test_what_is_not_there_is_named(lint, body, code, path):
    (found,) = lint(body, FILES)
    assert (found.code, found.severity) == (code, "error")
    assert path in found.message


@pytest.mark.parametrize(
    "body",
    [
        "See [a](references/Guide.md), [b](https://example.com/x.md), [c](#top) and [d](references/).",
        "- **Example**: `scripts/rotate.py` for rotating",
        "Keep helpers there, such as `scripts/rotate.py`.",
        "A `scripts/rotate.py` script would help.",
        "Save the notes to `references/notes.md`.",
        "Read `references/<topic>.md` or `references/{name}.md`, and edit `src/app.js`.",
        "Read `references/cli.md` in the other skill.",
        "```bash\npython3 your_script.py data.csv\npython3 manage.py test\n```",
        "```bash\necho 'print(1)' > scripts/new.py\n```\n\n```bash\npython3 scripts/new.py\n```",
        "```markdown\nSee [x](references/x.md)\n```",
        "State is kept in `{baseDir}/state.json`.",
    ],
)
def test_illustrations_and_the_users_files_are_not_faults(lint, body):
    assert lint(body, FILES) == []


def test_a_script_of_the_repository_is_a_warning(lint, tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/shared.py").touch()
    (found,) = lint("```bash\npython3 scripts/shared.py\n```")
    assert (found.code, found.severity) == ("outside-skill", "warning")


def test_a_declared_step_may_run_a_script_in_its_scope(lint, make_contract):
    assert lint(make_contract("sh scripts/build.sh", scope=["scripts/**"])) == []
    assert [d.code for d in lint(make_contract("sh scripts/build.sh", name="other"))] == ["missing-script"]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Open /Users/maria/notes/index.md", ["home-path"]),
        ("Open C:\\Users\\maria\\notes.txt", ["home-path"]),
        ("Open /home/user/notes or https://example.com/home/maria/x", []),
        ("Use ~/.claude/skills/zoom/scripts/get.py", ["other-skill"]),
        ("Use ~/.claude/skills/demo/scripts/run.py", []),
    ],
)
def test_paths_that_only_the_author_has(lint, text, codes):
    assert [d.code for d in lint(text, FILES)] == codes


def test_links_in_a_reference_start_from_its_folder(lint):
    (found,) = lint(
        "Text.", FILES | {"references/index.md": "[a](Guide.md), [b](../forms.md)\n[c](gone.md)\n"}
    )
    assert (found.code, found.severity, found.file, found.line) == (
        "broken-link",
        "warning",
        "references/index.md",
        2,
    )
