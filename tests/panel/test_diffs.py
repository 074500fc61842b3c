from hypothesis import given
from hypothesis import strategies as st

from solo.web.panel import diffs

texts = st.lists(st.sampled_from("abcd"), max_size=30).map(
    lambda lines: "".join(f"{line}\n" for line in lines)
)


@given(texts, texts)
def test_applying_a_diff_gives_the_new_text(old, new):
    rows, lines = diffs.compare(old, new), old.splitlines()
    removed = {row.old for row in rows if row.kind == "deleted"}
    lines = [line for number, line in enumerate(lines, 1) if number not in removed]
    for row in rows:
        if row.kind == "created":
            lines.insert(row.new - 1, row.text)
    assert lines == new.splitlines()


def test_distant_edits_in_a_long_file_stay_two_small_hunks():
    old = "".join(f"{number}\n" for number in range(20_000))
    rows = diffs.compare(old, old.replace("\n5\n", "\nfive\n").replace("\n19990\n", "\nlate\n"))
    assert [row.text for row in rows if row.kind in ("deleted", "created")] == ["5", "five", "19990", "late"]


def test_the_worst_case_for_difflib_is_cut_short():
    old, new = ("".join(f"{number}\n{side}{number}\n" for number in range(30_000)) for side in "ab")
    rows = diffs.compare(old, new)
    assert len(rows) == diffs.MAX_ROWS + 1
    assert rows[-1].kind == "gap"
