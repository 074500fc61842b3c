import pytest


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("tool <input> <output dir>", ["input", "output dir"]),
        ("tool <文件路径> --to=<格式>", ["文件路径", "格式"]),
        ("tool <user's name> <file 2>", ["user's name", "file 2"]),
        ('tool "<query>" out/<name>.md', ["query", "name"]),
        ("tool <files...> <more>...", ["files...", "more"]),
        ("tool {file} {{ name }} '{title}'", ["file", "name", "title"]),
        ("tool --key YOUR_API_KEY 'your question'", ["YOUR_API_KEY", "your question"]),
        ("tool /path/to/project path/to/a.csv", ["/path/to/project", "path/to/a.csv"]),
        ("tool ... --hash abc123...", ["...", "abc123..."]),
        ("tool $ARGUMENTS '$ARGUMENTS' $1", ["ARGUMENTS", "1"]),
        ('tool "$TOKEN" ${REGION}/x', ["TOKEN", "REGION"]),
        ("tool --space SPACE USER_ID --level HIGH", ["SPACE", "USER_ID"]),
        ("tool --city CITY_CODE -n N users/USER_ID/posts", ["CITY_CODE", "N", "USER_ID"]),
        ("tool --key REPLACE_ME --name [project-name] --json [file]", ["REPLACE_ME", "project-name"]),
        ("tool --env=staging|production", ["staging|production"]),
        ("tool notes/[topic]/a --since YYYY-MM-DD", ["topic", "YYYY-MM-DD"]),
        ("""tool '{"name": "<name>"}'""", ["name"]),
        ("""tool '{"id": "MSG_ID", "fileId":"FID", "MY_ID": "GRID"}'""", ["MSG_ID", "FID"]),
        ("tool --sheet SID --layout GRID --run ex_abc123", ["SID", "ex_abc123"]),
        ('tool "Trends in the [MARKET] for [paper title]: short"', ["MARKET", "paper title"]),
        ("tool release/vX.Y.Z --org myorg", ["vX.Y.Z", "myorg"]),
        ("""tool '{"folder": "/abs/path"}' /some/pathway""", ["/abs/path"]),
        ("tool -p 'pattern' -x 'topic'", ["pattern"]),
        ("tool docs/TC-001-.../a.json", ["TC-001-..."]),
        (
            'tool "Diagram description" "query" --room "Room Name"',
            ["Diagram description", "query", "Room Name"],
        ),
        ("tool ./${input:project:demo} your@email.com", ["project", "your@email.com"]),
        ('tool "Topic" --draft "prompt" -m "commit message"', ["Topic", "prompt", "commit message"]),
        ("tool show skill-name --repo owner/repo @username", ["skill-name", "owner/repo", "username"]),
        ("tool SERVER 'JSON_DATA' root@HOST localhost:PORT", ["SERVER", "JSON_DATA", "HOST", "PORT"]),
        ('tool "0x..." "Auth: Bearer am_..." --key ask_YOUR_KEY', ["0x...", "am_...", "ask_YOUR_KEY"]),
        ('tool "brief description of what you\'re doing"', ["brief description of what you're doing"]),
        ("find [DIR] -type f; cat [root]/a.json", ["DIR", "root"]),
        ("tool --format [pdf|html] --all [on|off]", ["pdf|html"]),
        ("git commit -m 'Release vX.Y.Z: [WHAT HAS CHANGED]'", ["vX.Y.Z", "WHAT HAS CHANGED"]),
        ("""tool next@{fixed} -f 'q={ a(owner: "{owner}") }'""", ["fixed", "owner"]),
        ("cat <<'EOF'\n[the email body]\nEOF", ["the email body"]),
        ('tool "query 1" /ruta/a/datos B08YYYYY', ["query 1", "/ruta/a/datos", "B08YYYYY"]),
        ("tool runs/iteration-N SYMBOL.US my-old-bucket-name", ["N", "SYMBOL", "my-old-bucket-name"]),
        ("""tool '{"text": "Passed(all): {{passed}}"}'; grep function_name""", ["passed", "function_name"]),
        ('tool --email user@example.com "About CVE-YYYY-NNNNN"', ["user@example.com", "YYYY", "NNNNN"]),
        ('rm -rf build/$env "$1_backup" ${2}', ["env", "1", "2"]),
        ("sed -i 's|KEY|YOUR_API_KEY|' SKILL.md", ["YOUR_API_KEY"]),
        ('git commit -m "fix(cycle-{N}): {what}"', ["N", "what"]),
        ("tool patch-id --id notebook-id -o a_HHMMSS.md", ["notebook-id", "HHMMSS"]),
        ("cat <<EOF\nDear <name>, $GREETING\nEOF", ["name", "GREETING"]),
    ],
)
def test_placeholders_become_inputs(command, names, fence, resolved):
    result = resolved(fence(command))
    assert (result.readiness, list(result.unfilled)) == ("needs_input", names)


@pytest.mark.parametrize(
    "command",
    [
        "tool -w '%{http_code}' %{time}",
        "echo {a,b} {1..3}",
        r"find . -name x -exec ls {} \;",
        "[ -f x ] && [[ -d y ]]",
        "diff <(echo a) <(echo b)",
        "cat <<EOF >out\nhi\nEOF",
        "sort < SKILL.md > out",
        "sort <SKILL.md >out 2>err",
        "jq '.[] | {name}' SKILL.md",
        "awk '{print}' SKILL.md",
        """echo '{"a": [1, 2], "b": {"c": 1}}'""",
        "echo '<html><title>x</title><br></html>'",
        "grep '<title>' SKILL.md",
        "git commit -m 'By A <a@example.com>'",
        "docker inspect --format '{{.Id}} {{json .}}' x",
        "python3 -c \"x = 1; print(f'{x}')\"",
        "go list ./... ./a/... && git diff main...HEAD",
        'echo "Loading..." $HOME $RANDOM ${X:-1} $? # <not> $THIS\nX=1',
        'for f in a b; do read -r g; echo "$f $g"; done',
        'f() { echo "$1"; }; X=1; f $X',
        'if [ -z "$KEY" ]; then echo unset; fi',
        "cat <<'EOF'\n$NOT_EXPANDED\nEOF",
        "mktemp -d XXXXXX; date +YYYY; printenv API_KEY",
        "ls|sort|head",
        """tool '{"size":"MID"}' '<p>a [b c] d</p>' 'log: [INFO]'; git commit -m 'fix [bug] now'""",
        "tee a <<EOF\non: [push]\nEOF",
        """sqlite3 :memory: 'SELECT [name] FROM t'""",
        'tool "Smith J [Author]" "see [links](url)" "Fix it [skip ci]" "a [tiab] AND b"',
        'tool --column "First Name" --sort "topic" "Save here"; grep "query" SKILL.md; echo "so [OK] now"',
        """tool '{"a": [true], "b": [null]}' 'x = [item]'""",
        "tool --type FILE --sort SORT_ASC refs/HEAD",
        "tool get-name --sort file_name --role USER --method 'keyword' display_name",
        "git log @{u}..HEAD main@{upstream} stash@{0}",
        "grep -E '(TOKEN|SESSION_ID_HERE)' SKILL.md",
        "cat <<EOF\n[tool.ruff]\n[a, b, c]\nEOF",
        'test -d "$SKILL_DIR/a"',
        'tool "From $50B to $1.99"',
        'git log main@{today} "main@{one week ago}"; lsblk -o MODEL',
        "python3 - <<EOF\n[print(i) for i in y]\nEOF",
        "cat > a.ini <<EOF\n[my section name]\na = 1\nEOF",
    ],
)
def test_shell_syntax_and_quoted_code_are_not(command, fence, resolved):
    result = resolved(fence(command))
    assert (result.readiness, result.inputs, result.command) == ("ready", (), command)


def test_a_choice_takes_only_its_values(fence, resolved):
    skill = fence("tool <json|csv>")
    assert resolved(skill).inputs[0].choices == ("json", "csv")
    assert resolved(skill, {"json|csv": "csv"}).command == "tool csv"
    assert resolved(skill, {"json|csv": "xml"}).reason == "json|csv must be one of json, csv"


def test_optional_parts_are_off_by_default(fence, resolved):
    skill = fence("tool <in> [--json] [--limit <n>] [name] [--as a|b] [options]")

    def words(**values):
        return resolved(skill, {"in": "x"} | values).command.split()

    assert words() == ["tool", "x"]
    assert words(**{"--json": "true", "name": "n"}) == ["tool", "x", "--json", "n"]
    assert words(n="5", **{"a|b": "b"}) == ["tool", "x", "--limit", "5", "--as", "b"]
    assert words(n="5", **{"--limit <n>": "false"}) == ["tool", "x"]
    assert resolved(skill, {"in": "x", "--limit <n>": "true"}).unfilled == ("n",)


def test_an_optional_value_of_a_common_program_is_off_too(fence, resolved):
    assert resolved(fence("git log [branch]")).command == "git log"


def test_a_variable_in_the_environment_is_not_asked_for(fence, resolved):
    result = resolved(fence('tool "$KEY"'), variables={"KEY"})
    assert (result.readiness, result.inputs, result.command) == ("ready", (), 'tool "$KEY"')


def test_an_earlier_block_prefills_a_variable(fence, resolved, bash):
    skill = fence('A="one two"\nB="$A/$(echo three)"\nC=<secret>', 'echo "$B"', "echo $C")
    result = resolved(skill, step=1)
    assert result.inputs[0].default == "$A/$(echo three)"
    assert bash(result.command) == "one two/three\n"
    assert bash(resolved(skill, {"B": result.inputs[0].default}, 1).command) == "one two/three\n"
    assert bash(resolved(skill, {"A": "$mine"}, 1).command) == "$mine/three\n"
    assert resolved(skill, step=2).unfilled == ("C",)


def test_a_prefill_that_uses_the_network_is_not_run_unasked(fence, resolved):
    assert resolved(fence("T=$(curl -s example.com)", "echo $T"), step=1).readiness == "manual"
