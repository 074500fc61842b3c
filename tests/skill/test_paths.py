import pytest

SCRIPT = ["scripts/x.py"]


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "./",
        "{baseDir}/",
        "${CLAUDE_SKILL_DIR}/",
        "$SKILL_DIR/",
        "<skill-dir>/",
        "<技能目录>/",
        "{{skill path}}/",
        "~/.claude/skills/demo/",
        "$HOME/.codex/skills/demo/",
        "skills/demo/",
        "${CLAUDE_PLUGIN_ROOT}/skills/demo/",
        "/path/to/demo/",
        "$TOOLS/",
    ],
)
@pytest.mark.parametrize("quote", ["", '"'])
def test_every_spelling_finds_the_script(prefix, quote, fence, resolved):
    skill = fence(f"python3 {quote}{prefix}scripts/x.py{quote} -v", files=SCRIPT)
    result = resolved(skill, workspace=())
    assert (result.readiness, result.command) == ("ready", 'python3 "$SKILL_DIR/scripts/x.py" -v')
    assert (skill.steps[0].scripts, skill.diagnostics) == (("scripts/x.py",), ())


def test_a_script_in_the_workspace_is_left_alone(fence, resolved):
    result = resolved(fence("python3 scripts/x.py", files=SCRIPT))
    assert (result.command, result.rewrites) == ("python3 scripts/x.py", ())


def test_a_unique_name_matches_with_a_warning(fence, resolved):
    skill = fence("x.py -v\npython3 y.py", files=[*SCRIPT, "a/y.py", "b/y.py"])
    assert resolved(skill).command == 'python3 "$SKILL_DIR/scripts/x.py" -v'
    assert [(each.code, each.line) for each in skill.diagnostics] == [("basename-match", 9)]
    assert resolved(skill, step=1).missing_files == ("y.py",)


def test_a_sibling_skills_script_is_not_taken_for_ours(fence, make_skill):
    make_skill("Other", name="other")
    assert fence("python3 skills/other/scripts/x.py", files=SCRIPT).steps[0].scripts == ()


def test_the_plugin_root_is_the_folder_above_skills(load, resolved, tmp_path):
    body = "```bash\nbash ${CLAUDE_PLUGIN_ROOT}/scripts/x.py\n```"
    skill = load(body, {"scripts/x.py": "", "../../scripts/x.py": ""}, name="plugin/skills/demo")
    assert resolved(skill).command == f"bash {tmp_path.resolve()}/plugin/scripts/x.py"


@pytest.mark.parametrize(
    ("command", "final"),
    [
        ("tool assets/a.csv -o assets/a.csv2", 'tool "$SKILL_DIR/assets/a.csv" -o assets/a.csv2'),
        ("tool --in=a.csv", 'tool --in="$SKILL_DIR/assets/a.csv"'),
        ("tool -o assets/a.csv", "tool -o assets/a.csv"),
        ("cd <skill-dir> && ls", 'cd "$SKILL_DIR" && ls'),
        (
            "echo a > /tmp/a.txt; ls /tmp/<b>/c ./tmp/",
            'echo a > "$TRAESKILL_TMP/a.txt"; ls "$TRAESKILL_TMP/"<b>/c ./tmp/',
        ),
        ("python3 -m scripts.x", 'PYTHONPATH="$SKILL_DIR" python3 -m scripts.x'),
        ("SKILL_DIR=$(dirname $0); ls", 'SKILL_DIR="$SKILL_DIR"; ls'),
        ("S=scripts/x.py; python3 $S", 'S="$SKILL_DIR/scripts/x.py"; python3 $S'),
        ("tool path/to/skill", "tool path/to/skill"),
        ("cd demo/assets", 'cd "$SKILL_DIR/assets"'),
    ],
)
def test_rewrites_in_another_project(command, final, fence, resolved):
    assert resolved(fence(command, files=[*SCRIPT, "assets/a.csv"]), workspace=()).command == final


def test_python_stands_for_python3_only_when_absent(fence, resolved):
    skill = fence("python -V | jq .")
    assert resolved(skill).command == "python -V | jq ."
    assert resolved(skill, lacks={"python"}).rewrites == (("python", "python3"),)
    result = resolved(skill, lacks={"jq"})
    assert (result.readiness, result.reason) == ("needs_tool", "needs jq, not found on PATH")


@pytest.mark.parametrize(
    ("command", "missing"),
    [
        ("python3 scripts/x.py data.csv --output report.md", ["data.csv"]),
        ("python3 scripts/x.py --input=a.json --config c.yaml", ["a.json", "c.yaml"]),
        ("python3 scripts/x.py notes.md notes.pdf", ["notes.md"]),
        ("python3 scripts/x.py compare a.json b.json", ["a.json", "b.json"]),
        ("python3 scripts/x.py tree.nwk --in ./src slides/*.png", ["tree.nwk", "src", "slides"]),
        ("python3 scripts/x.py example.com v1.2 a@b.md octo/cat 'a red fox' fox.png", []),
        ("python3 scripts/x.py document.title src/models -o out binary", ["src/models", "binary"]),
        ("python3 scripts/x.py 10.1126/science.abc --query q.sql --text 'see a.md'", ["q.sql"]),
        ("sort < in.txt > sorted.txt; cat sorted.txt", ["in.txt"]),
        ("grep a.txt b.txt; cp c.txt d.txt", ["b.txt", "c.txt"]),
        ("[ -f a.txt ] && cat a.txt; cat b.txt || true", []),
        ("mkdir app && cd app && cat x.txt", []),
        ("python3 scripts/x.py Dockerfile --input-reads a.bam", ["Dockerfile", "a.bam"]),
        ("preview a.svg shots/; generate --filename b.png", ["a.svg"]),
        ("npm test; cargo clippy; go vet ./...", ["package.json", "Cargo.toml", "go.mod"]),
        ("npm test --prefix .; cargo --version", []),
        ("""python3 -c "print(open('a.csv').read()); open('b.txt', 'w')" """, ["a.csv"]),
        ("""python3 -c "open('a.csv', 'w'); open('a.csv')" """, []),
        ("cd app && ./run.sh", ["app", "app/run.sh"]),
        ("git add a.js docs/ lib/* .; git checkout -- b.js", ["a.js", "docs", "lib", "b.js"]),
        ("git checkout release/1.x; git checkout -b a.js; git add -A; git log -- a.js", []),
        ("uv init --script foo.py", []),
        ("package.py SKILL.md ./dist", ["package.py"]),
        ("""python3 -c "COCO('a.json'); PdfWriter('b.pdf')" """, ["a.json"]),
        ("find ./src -name a | xargs grep b 2>/dev/null", ["src"]),
        ("git -C repo status", ["repo"]),
        ("rm a.txt; rm -f b.txt", ["a.txt"]),
        ("tool A=a.pdf data=d.yaml model=m.pt; grep 'ref=\"' SKILL.md", ["a.pdf", "d.yaml"]),
        ("for f in skills/*/; do echo $f; done", ["skills"]),
        ("tool output/a.mp4 output/b.mp4", ["output/a.mp4", "output/b.mp4"]),
        ("tool --plot output/a.txt --output b.png", ["output/a.txt"]),
        ("tool encrypted.pdf decrypted.pdf", ["encrypted.pdf"]),
        ("tool 'summarize README.md' 'My Notes.md'", ["My Notes.md"]),
        ("mvn spring-boot:build-image", ["pom.xml"]),
        ("git blame HEAD SKILL.md; git init repo; git -C repo status", []),
        ("""python3 -c "Decimal('1.5'); URL('example.com')" """, []),
        ("python3 - <<'PY'\nPath('a.json').read_text()\nPY", ["a.json"]),
        ("uv venv && source .venv/bin/activate", []),
        ("if [ -d venv ]; then source venv/bin/activate; fi", []),
    ],
)
def test_missing_example_files(command, missing, fence, resolved):
    result = resolved(fence(command, files=SCRIPT))
    assert list(result.missing_files) == missing
    assert (result.readiness, result.unfilled) == ("needs_file" if missing else "ready", ())


def test_a_pattern_that_nothing_matches(fence, resolved):
    skill = fence("jq . run_*/log.json", "jq . ref*/a.json", files=["references/a.json"])
    result = resolved(skill)
    assert (result.readiness, result.reason, result.missing_files) == (
        "needs_file",
        "needs run_*/log.json",
        (),
    )
    assert resolved(skill, step=1).readiness == "ready"


def test_a_missing_file_can_be_supplied_or_swapped(fence, resolved):
    skill = fence("wc 'data.csv'")
    assert resolved(skill, workspace={"data.csv"}).readiness == "ready"
    assert resolved(skill, {"data.csv": "my data.csv"}).command == "wc 'my data.csv'"


def test_a_file_that_an_earlier_step_makes_is_not_missing_if_that_step_can_run(fence, resolved):
    skill = fence("tool <name> --output build/", "cat build/a.txt")
    assert resolved(skill, {"name": "x"}, step=1).readiness == "ready"
    assert "an earlier step makes" in resolved(skill, step=1).reason


def test_any_earlier_step_that_can_run_makes_the_file(fence, resolved):
    skill = fence("tool -o a.txt", "tool <name> -o a.txt", "cat a.txt")
    assert resolved(skill, step=2).readiness == "ready"


def test_what_an_earlier_step_writes_is_a_file_whatever_its_extension(fence, resolved):
    skill = fence("tool <name> --out plan.tfplan", "tool show plan.tfplan", "rm -f plan.tfplan")
    assert [resolved(skill, step=n).missing_files for n in (1, 2)] == [("plan.tfplan",), ()]


def test_making_a_folder_does_not_make_the_files_in_it(fence, resolved):
    skill = fence("mkdir -p logs", "ls logs/", "tool --junit logs/junit.xml", "cat logs/a.txt")
    assert [resolved(skill, step=n).missing_files for n in (1, 2, 3)] == [(), (), ("logs/a.txt",)]


def test_a_folder_is_there_once_a_step_writes_into_it(fence, resolved):
    skill = fence("tool -o slides/1.png", "tool slides/*.png", "cat slides/2.png")
    assert [resolved(skill, step=n).missing_files for n in (1, 2)] == [(), ("slides/2.png",)]


@pytest.mark.parametrize("clone", ["https://example.com/a/app.git", "https://example.com/a/b app"])
def test_a_clone_is_not_asked_for(clone, fence, resolved):
    assert resolved(fence(f"git clone {clone}\ncd app\ncat a.txt")).inputs == ()


def test_a_script_waits_for_the_step_that_writes_it(fence, resolved):
    skill = fence("tool <name> -o run.sh", "./run.sh")
    assert resolved(skill, step=1).missing_files == ("run.sh",)
    assert resolved(skill, {"name": "a"}, step=1).readiness == "ready"


def test_a_file_behind_home_or_a_variable(fence, resolved):
    skill = fence('cat "$HOME/.absent/a.txt"', "tool <name> -o b.txt", "F=b.txt\ngrep x $F")
    assert resolved(skill).reason == "needs ~/.absent/a.txt"
    assert resolved(skill, step=2).missing_files == ("b.txt",)


def test_a_shipped_program_without_an_extension_is_found_by_name(fence, resolved):
    skill = fence("lm list", "ls", files=["scripts/lm", "scripts/ls"])
    assert resolved(skill, lacks={"lm"}).command == '"$SKILL_DIR/scripts/lm" list'
    assert (resolved(skill, step=1).command, skill.diagnostics) == ("ls", ())


def test_a_powershell_script_needs_its_interpreter(fence, resolved):
    result = resolved(fence("scripts/a.ps1 -All", files=["scripts/a.ps1"]), lacks={"pwsh"})
    assert (result.readiness, result.command) == ("needs_tool", 'pwsh "$SKILL_DIR/scripts/a.ps1" -All')


def test_an_example_folder_at_the_root_is_missing_but_a_route_is_not(fence, resolved):
    skill = fence("python3 scripts/x.py /my-project/absent", "python3 scripts/x.py /api/users", files=SCRIPT)
    assert resolved(skill).reason == "needs /my-project/absent"
    assert resolved(skill, step=1).readiness == "ready"


@pytest.mark.parametrize(("maker", "readiness"), [("gh pr diff", "needs_file"), ("echo a", "ready")])
def test_a_path_with_a_variable_waits_for_the_step_that_writes_it(maker, readiness, fence, resolved):
    skill = fence(f"PR=1\n{maker} > /tmp/pr-$PR.diff", "grep a /tmp/pr-$PR.diff")
    result = resolved(skill, step=1)
    assert (result.readiness, result.command) == (readiness, 'PR=1\ngrep a "$TRAESKILL_TMP/pr-"$PR.diff')


def test_a_script_that_the_skill_forgot_to_ship(fence, resolved):
    result = resolved(fence("python3 {baseDir}/scripts/gone.py"))
    assert (result.readiness, result.reason) == ("needs_file", "the skill does not ship scripts/gone.py")
