import pytest

SCRIPT = ["scripts/x.py"]


def commands(skill):
    return [step.command for step in skill.steps if step.line]


def test_shell_fences_at_any_depth_but_not_inside_other_fences(load):
    skill = load("""
        1. First
           - nested
             ```sh
             echo nested
             ```
        > ```zsh
        > echo quoted
        > ```

        <example>
        ```Bash title="x"
        echo tagged
        ```
        </example>

        ````markdown
        ```bash
        echo inside
        ```
        ````
        <!--
        ```bash
        echo commented
        ```
        -->
        ```python
        print(1)
        ```
        ```bash
        # only a comment
        /review --all
        ```
    """)
    assert [(step.id, step.command) for step in skill.steps] == [
        ("1", "echo nested"),
        ("2", "echo quoted"),
        ("3", "echo tagged"),
    ]
    assert all(step.command in skill.text.split("\n")[step.line - 1] for step in skill.steps)


def test_one_step_for_each_logical_command(fence):
    expected = [
        "echo a \\\n  b",
        "echo 'c\n\n# d'",
        "cat <<EOF\nit's\n\n$ e\nEOF",
        "echo f |\n  sort &&\n  echo g",
        "echo $(\necho h\n)",
        "echo 中文; echo i",
        "X=1 env",
        "(cd a && ls)",
    ]
    skill = fence("\n".join(expected))
    assert commands(skill) == expected
    assert (skill.steps[1].line, skill.steps[1].end_line) == (11, 13)


@pytest.mark.parametrize(
    "first", ["cd a", "X=1", "export X=1", "source a.sh", "set -e", "for i in 1; do :; done", "f() { :; }"]
)
def test_a_block_with_shell_state_stays_whole(first, fence):
    assert commands(fence(f"{first}\necho a\n\necho b")) == [f"{first}\necho a\n\necho b"]


def test_titles_come_from_comments_then_headings(fence):
    skill = fence("""
        # First
        # (more about it)
        echo 1
        echo 2

        echo 3  # Third
        echo 3b
        # -> 3

        echo 4
    """)
    assert [(step.title, step.command) for step in skill.steps] == [
        ("First", "echo 1"),
        ("First", "echo 2"),
        ("Third", "echo 3"),
        ("Demo", "echo 3b"),
        ("Demo", "echo 4"),
    ]


def test_a_transcript_gives_commands_and_their_output(load):
    skill = load("""
        ```console
        $ echo "it's" \\
        > fine
        it's fine
        # Count
        $ seq 2
        1
        2
        $ true
        ```
        ```bash
        date
        ```
        Output:
        ```
        Monday
        ```
    """)
    assert [(step.line, step.command, step.expected_output) for step in skill.steps] == [
        (7, 'echo "it\'s" \\\nfine', "it's fine"),
        (11, "seq 2", "1\n2"),
        (14, "true", None),
        (17, "date", "Monday"),
    ]
    assert skill.steps[1].title == "Count"


def test_inline_code_and_untagged_fences(load):
    skill = load(
        """
        `scripts/x.py` does it; `git status` is prose. Try `python scripts/x.py --a`, !`scripts/x.py --host`.

        1. Run `npm test` and open `README.md`.
        2. Never run `git clean -fd`.
        3. 运行 `make`

        | `scripts/x.py --b 'c\\|d'` | in a table |
        |---|---|

        ```
        scripts/
          x.py    # the script
        ```
        ```
        Then:
        → python scripts/x.py --c
        ```
        Again: `python scripts/x.py --a`, so run `x.py`.
        """,
        SCRIPT,
    )
    assert commands(skill) == [
        "python scripts/x.py --a",
        "npm test",
        "make",
        "scripts/x.py --b 'c|d'",
        "python scripts/x.py --c",
    ]


def test_prose_in_a_shell_fence_is_not_a_step(fence):
    assert commands(
        fence("echo a\nThen wait for it\n[more commands]\ngit tag v1 → version 1\nhttps://example.com\n...")
    ) == ["echo a"]


def test_repeats_of_a_script_are_variants_unless_they_build_on_each_other(fence):
    block = "python scripts/x.py\npython scripts/x.py -o a.json\npython scripts/x.py a.json\nls\nls"
    skill = fence(block, "python scripts/x.py", files=SCRIPT)
    assert [step.variant for step in skill.steps] == [False, True, False, False, False, False]
    assert {(step.timeout, step.on_failure) for step in skill.steps} == {(120, "continue")}


def test_a_script_that_nothing_mentions_is_offered(fence, resolved):
    files = [*SCRIPT, "scripts/y z.sh", "scripts/__init__.py", "scripts/test_x.py", "assets/app.js"]
    skill = fence("python scripts/x.py", files=files)
    assert [(step.command, step.line) for step in skill.steps[1:]] == [("bash 'scripts/y z.sh'", None)]
    result = resolved(skill, {"scripts/y z.sh arguments": "-v 'a b'"}, step=1)
    assert (result.readiness, result.command) == ("manual", "bash 'scripts/y z.sh' -v 'a b'")


def test_labelled_bad_examples_are_manual(load):
    skill = load("""
        ```bash
        # ❌ too broad
        echo 1

        # BAD: echo two
        # Good
        echo 2
        echo 3  # WRONG: slow
        # Avoid duplicates by sorting
        echo 4
        ```
        **Don't do this:**
        ```bash
        echo 5
        ```
        Never guess. Run this instead:
        ```bash
        echo 6
        ```
        错误示例：
        ```bash
        echo 7
        ```
    """)
    assert [step.command[-1] for step in skill.steps if step.manual] == ["1", "3", "5", "7"]


def test_yaml_and_python_in_a_shell_fence_are_not_commands(fence):
    skill = fence("ls\nrepos:\n  - repo: x\n    pre-commit:", "try:\nexcept OSError:", "rclone ls remote:")
    assert commands(skill) == ["ls", "rclone ls remote:"]


@pytest.mark.parametrize("layout", ['echo ""', "echo", 'echo "====="', "echo '---'"])
def test_a_block_that_lays_out_a_report_is_one_step(layout, fence):
    report = f'echo "Report"\n{layout}\ndate'
    assert commands(fence(report, "echo one\necho two")) == [report, "echo one", "echo two"]


def test_a_comment_that_only_continues_takes_the_heading_too(fence):
    skill = fence("ls  # all files\nls -a  # or with hidden ones")
    assert [step.title for step in skill.steps] == ["all files", "Demo, or with hidden ones"]


def test_a_preferred_tool_is_not_a_command(load):
    skill = load("1. Prefer Whisper via `uvx --from a whisper`.\n2. Check the types via `npx tsc`.")
    assert commands(skill) == ["npx tsc"]


@pytest.mark.parametrize(("value", "missing"), [("week.html", ()), ("edges.json", ("edges.json",))])
def test_a_drawing_is_written_and_its_data_is_read(value, missing, fence, resolved):
    assert resolved(fence(f"python3 scripts/x.py --graph {value}", files=SCRIPT)).missing_files == missing


def test_what_leads_up_to_a_list_of_commands_holds_for_each(load):
    skill = load("""
        1. Run `git status -s -b -u`, `git diff a b c` (for changes) or `git log -1`.
        2. Name the command to run (e.g., `npm test`, `make check`).
        3. Do not blindly re-run `git gc` or `git prune`.
    """)
    assert commands(skill) == ["git status -s -b -u", "git diff a b c", "git log -1"]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("python3 scripts/x.py *.cif", "needs *.cif"),
        ("echo a > a.cif && python3 scripts/x.py *.cif", None),
        ("python3 scripts/x.py my-plan.excalidraw", "needs my-plan.excalidraw"),
        ("tool -v diagram.puml", "needs diagram.puml"),
        ("tool search Newtonsoft.Json", None),
        ("python3 scripts/x.py output.xlsx", "needs output.xlsx"),
        ("python3 scripts/x.py output.txt", None),
        ("make-deck output.pptx", None),
        ("tool --in a.md output.docx", "needs a.md"),
        ("tool a.pdf b.pdf merged.pdf", "needs a.pdf, b.pdf"),
        ("tool --html report.html", None),
        ("find docs -name a", "needs docs"),
    ],
)
def test_example_files_are_told_from_outputs(command, reason, fence, resolved):
    assert resolved(fence(command, files=SCRIPT)).reason == reason


def test_a_bare_script_name_needs_its_interpreter(fence, resolved):
    assert resolved(fence("x.ps1 -All", files=["scripts/x.ps1"]), lacks={"pwsh"}).readiness == "needs_tool"


def test_a_remark_under_a_groups_comment_keeps_that_comment(fence):
    skill = fence("# List files\nls\nls -a  # hidden too\nls -l  # Show their sizes")
    assert [step.title for step in skill.steps] == [
        "List files",
        "List files, hidden too",
        "Show their sizes",
    ]


@pytest.mark.parametrize(
    ("block", "title"),
    [
        ("# Edit the file\n# Then commit it\ngit commit", "Then commit it"),
        ("# 1. Edit the file\n# 2. Stage it\ngit add .", "2. Stage it"),
        ("# Look at the fonts\n# If one is missing, build with:\nmake", "If one is missing, build with"),
        ("# Replace placeholders with real values\nls", "Demo"),
        ("# Examples:\nls  # List files", "List files"),
        ("ls \\\n  -t  # by time", "Demo"),
        ("ls -a  # required when names start with a dot", "Demo"),
    ],
)
def test_a_comment_about_something_else_is_no_title(block, title, fence):
    assert [step.title for step in fence(block).steps] == [title]


@pytest.mark.parametrize(
    ("block", "commands"),
    [
        ("# macOS\nA=1\nls\n\n# Linux\nA=2", ["A=1\nls", "A=2"]),
        ("cd a\n# macOS\nA=1\n# Windows\nset A=1", ["cd a\n# macOS\nA=1", "set A=1"]),
        ("cd a\n# macOS\nls\n# Linux\npwd", ["cd a\n# macOS\nls\n# Linux\npwd"]),
        ("ls &\npwd &\nwait", ["ls &\npwd &\nwait"]),
        ('echo "=== Files ==="\nls', ['echo "=== Files ==="\nls']),
    ],
)
def test_a_whole_block_is_cut_only_between_alternatives_that_share_nothing(block, commands, fence):
    assert [step.command for step in fence(block).steps] == commands


def test_a_sentence_that_starts_like_a_command_is_none(fence):
    skill = fence(
        "which you can later replace with icons by hand.\necho you can later replace them all by hand."
    )
    assert [step.command.split()[0] for step in skill.steps] == ["echo"]


def test_alternatives_on_one_line_are_steps_of_their_own(fence):
    assert commands(fence("npm test / pytest / go test ./...")) == ["npm test", "pytest", "go test ./..."]
    whole = ["expr 4 / 2", "echo $((a / make ))", "ssh host ls / make"]
    assert commands(fence(*whole)) == whole


def test_what_to_say_to_the_agent_is_not_a_command(fence):
    skill = fence('"Why isn\'t my skill working?"', "finder supports several modes and filters. Run it.")
    assert commands(skill) == []


@pytest.mark.parametrize("span", ["pip show", "python -c", "git worktree", "jq '.[] | .id'", "make new note"])
def test_a_command_without_what_it_works_on_is_only_named(span, load):
    assert commands(load(f"1. Check with `{span}`, then use `git status`.")) == ["git status"]


@pytest.mark.parametrize("span", ["ls -l | wc -c", "make lint test"])
def test_a_whole_command_that_looks_like_one_is_a_step(span, load):
    assert commands(load(f"1. Check with `{span}`.")) == [span]


def test_a_list_under_a_forbidding_heading_is_never_run_unasked(load):
    skill = load("## Forbidden\n\n- `scripts/x.py init`\n\nOnly use `scripts/x.py list`.", SCRIPT)
    assert [step.manual for step in skill.steps] == ["it is labelled as a bad example", None]


def test_a_command_stays_with_the_one_whose_exit_status_it_reads(fence):
    assert commands(fence("false\necho $? > status")) == ["false\necho $? > status"]
    assert len(commands(fence("true\nfalse; echo $?"))) == 2


def test_pseudo_code_and_compared_commands_are_not_steps(load):
    body = "Follow this pseudo-code:\n\n```bash\necho a\n```\n\n1. `git merge main` vs `git rebase main`"
    assert commands(load(body)) == []


def test_a_gap_is_no_title(fence):
    skill = fence("# ... edit the file ...\nls", "# work...\nls")
    assert [step.title for step in skill.steps] == ["Demo", "Demo"]


def test_a_bad_example_and_its_correction_are_separate(fence):
    skill = fence("# WRONG\ntool a\ntool b\n\n# CORRECT\ntool a &\ntool b &\nwait")
    assert [(step.command, bool(step.manual)) for step in skill.steps] == [
        ("tool a\ntool b", True),
        ("tool a &\ntool b &\nwait", False),
    ]


def test_a_list_of_what_a_script_does_holds_no_steps(load):
    assert commands(load("This will:\n\n1. Run `git status`\n\nNext:\n\n1. Run `git diff`")) == ["git diff"]


def test_a_call_in_a_fence_of_its_scripts_language_is_a_step(load):
    blocks = [
        "# Search\npython scripts/x.py \\\n  -q a",
        "scripts/x.py -q b",
        "run('scripts/x.py')",
        "python other.py",
    ]
    skill = load("".join(f"```python\n{block}\n```\n" for block in blocks), SCRIPT)
    assert commands(skill) == ["python scripts/x.py \\\n  -q a", "scripts/x.py -q b"]
