"""Values are data wherever they stand. Real bash is the judge."""

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

PIECES = [
    *"'\"`\\$!*?~#&|;<>(){}[] \t\n=%-a中",
    "$(touch x)",
    "`touch x`",
    "; touch x",
    "EOF",
    "${HOME}",
    "\\\n",
]
values = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)
values = values.map("".join)
shared = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])

POSITIONS = {
    "bare": "printf '[%s]' <v>",
    "inside a word": "printf %s a<v>b | sed '1s/^a/[/;$s/b$/]/'",
    "double quotes": 'printf %s "[<v>]"',
    "single quotes": "printf %s '[<v>]'",
    "ANSI-C quotes": "printf %s $'[<v>]'",
    "substitution": "printf %s \"$(printf '[%s]' <v>)\"",
    "quotes in a substitution": 'printf %s "$(printf %s "[<v>]")"',
    "backticks": "x=`printf '[%s]' <v>`; printf %s \"$x\"",
    "single quotes in backticks": "x=`printf %s '[<v>]'`; printf %s \"$x\"",
    "a default": 'printf %s "[${UNSET:-<v>}]"',
    "an assignment": 'x=<v>; printf %s "[$x]"',
    "a here-string": 'cat <<< "[<v>]"',
    "a heredoc": "cat <<EOF\n[<v>]\nEOF",
    "a piped heredoc": "cat <<EOF 2>/dev/null | cat\n[<v>]\nEOF",
    "a substitution in a heredoc": "cat <<EOF\n$(printf '[%s]' <v>)\nEOF",
    "a verbatim heredoc": "cat <<'EOF'\n[<v>]\nEOF",
    "an optional part": "printf '[%s]' [--<v>] | sed '1s/--//'",
    "a variable": "printf '[%s]' $v",
    "a quoted variable": 'printf %s "[${v}]"',
    "braces": "printf '[%s]' {v}",
}


@pytest.mark.parametrize("position", POSITIONS)
def test_a_value_is_data(position, fence, resolved, bash):
    skill = fence(POSITIONS[position])

    @shared
    @given(values)
    @example("a b; touch x")
    @example("'\"`touch x`$(touch x)\\")
    @example("a\nEOF\ntouch x\n")
    def check(value):
        result = resolved(skill, {"v": value})
        if position == "a verbatim heredoc" and "\nEOF" in value and result.unfilled:
            assert "ends its heredoc" in result.reason
        else:
            assert not result.unfilled
            assert bash(result.command).rstrip("\n") == f"[{value}]"

    check()


@pytest.mark.parametrize("command", ["cat <<EOF\n<v>\nEOF", "cat <<EOF\nE<v>\nEOF"])
@pytest.mark.parametrize("value", ["EOF", "OF"])
def test_a_plain_value_cannot_end_a_heredoc(command, value, fence, resolved, bash):
    assert value in bash(resolved(fence(command), {"v": value}).command)


@pytest.mark.parametrize(
    "command",
    [
        "echo $(( <v> + 1 ))",
        "echo $(( $v + 1 ))",
        "[[ <v> -gt 1 ]]",
        "bash -c 'echo <v>'",
        'sh -c "echo $v"',
        "eval echo <v>",
        "echo 'echo <v>' | sh",
        "bash <<'EOF'\necho <v>\nEOF",
        "cat <<EOF | sh\necho <v>\nEOF",
        'echo "$<v>"',
        "python3 -c \"print('<v>')\"",
        "python3 - <<'EOF'\nprint('<v>')\nEOF",
    ],
)
def test_where_the_text_is_a_program_only_a_harmless_value_is_taken(command, fence, resolved):
    skill = fence(command)
    refused = resolved(skill, {"v": "a[$(touch x)]'"})
    assert (refused.readiness, refused.unfilled) == ("needs_input", ("v",))
    assert "touch" not in refused.command
    assert not resolved(skill, {"v": "12"}).unfilled


def test_a_chosen_file_is_data_too(fence, resolved, bash):
    skill = fence('x=`ls data.csv 2>&1`; printf %s "$x"')
    assert "a`touch x`b" in bash(resolved(skill, {"data.csv": "a`touch x`b"}).command)


def test_options_are_split_into_arguments_and_nothing_more(fence, resolved, bash):
    skill = fence("printf '[%s]' first [options]")
    assert bash(resolved(skill, {"options": "-n 'a b' ;touch x"}).command) == "[first][-n][a b][;touch][x]"
    assert resolved(skill, {"options": "'open"}).unfilled == ("options",)


def test_folders_with_spaces_stay_one_word(fence, resolved, bash):
    skill = fence("printf '[%s]' {baseDir}/a '{baseDir}/b' $CLAUDE_SKILL_DIR/c /tmp/d \"/tmp/e f\"")
    output = bash(resolved(skill).command, SKILL_DIR="/s k", TRAESKILL_TMP="/t m")
    assert output == "[/s k/a][/s k/b][/s k/c][/t m/d][/t m/e f]"


def test_nul_is_refused(fence, resolved):
    assert "NUL" in resolved(fence("echo <v>"), {"v": "a\0b"}).reason
