import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solo.history.output import plain
from solo.web.ansi import Style, spans
from solo.web.logpages import PAGE, Pages


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    log = tmp_path_factory.mktemp("logs") / "1.log"

    def write(data, stderr=(), growing=False):
        log.write_bytes(data.encode() if isinstance(data, str) else data)
        log.with_suffix(".err").write_bytes(b"".join(struct.pack("<QQ", *pair) for pair in stderr))
        return Pages(log, growing)

    return write


def shown(pages):
    return ["".join(span.text for span in pages.spans(page)) for page in range(pages.count)]


PIECES = ["a", "中文", "\n", "\r\n", "\r50%", "\x1b[31m", "\x1b[0m", "\x1b[2K", "\x1b]8;;x\x07", "\x07", "😀"]
logs = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 1, 2, 300])), max_size=30).map(
    lambda pieces: "".join(piece * times for piece, times in pieces).encode()
)


@given(logs, st.integers(0, 600))
def test_pages_join_up_to_the_plain_text_wherever_they_are_cut(write, data, lead):
    data = b"." * (PAGE - lead - 1) + b"\n" + data
    pages = write(data)
    assert "".join(shown(pages)) == "".join(pages.texts()) == plain(data)


@pytest.mark.parametrize("unit", ["x", "中", "😀", "\x1b[1;31mé"])
@pytest.mark.parametrize("lead", range(4))
def test_one_huge_line_is_cut_between_characters_and_escapes(write, unit, lead):
    data = ("." * lead + unit * 40_000).encode()
    texts = shown(write(data))
    assert "".join(texts) == plain(data)
    assert max(map(len, texts)) <= 2 * PAGE


def test_a_progress_line_longer_than_a_page_is_one_line(write):
    pages = write("start\n" + "".join(f"\r{n}/9999" for n in range(10_000)) + "\ndone\n")
    assert pages.count > 3
    assert "".join(shown(pages)) == "start\n9999/9999\ndone\n"


def test_a_growing_log_changes_only_its_last_page_and_holds_back_half_a_character(write):
    data = ("line 中文\n" * 5000).encode()
    early = shown(write(data[:-3], growing=True))
    assert early[-1].endswith("line 中")
    assert shown(write(data * 2))[: len(early) - 1] == early[:-1]


def test_bad_bytes_are_replaced_and_a_missing_log_is_empty(write, tmp_path):
    assert shown(write(b"a\xffb\xe4")) == ["a\ufffdb\ufffd"]
    assert shown(Pages(tmp_path / "gone.log")) == [""]


def test_stderr_is_marked_across_pages_and_split_writes(write):
    data = b"o" * (PAGE - 2) + "中文".encode() + b"out"
    pages = write(data, stderr=[(PAGE - 2, PAGE + 2), (PAGE + 2, PAGE + 4)])
    assert [(span.text, span.stderr) for span in pages.spans(1)] == [("中文", True), ("out", False)]
    assert not any(span.stderr for span in pages.spans(0))


def test_colour_carries_over_to_the_next_page(write):
    assert write("\x1b[32m" + "green\n" * 3000).spans(1)[0].style.fg == 2


@pytest.mark.parametrize(
    ("codes", "style"),
    [
        ("1;31", Style(1, None, {"bold"})),
        ("92;104", Style(10, 12)),
        ("38;5;9", Style(9)),
        ("38;5;208;4", Style("#ff8700", None, {"underline"})),
        ("48;5;232", Style(None, "#080808")),
        ("38;2;1;2;999", Style("#0102ff")),
        ("38:2::1:2:3", Style("#010203")),
        ("1;31;22;39", Style()),
        ("31;", Style()),
        ("38;2", Style("#000000")),
    ],
)
def test_colours(codes, style):
    assert spans([(f"\x1b[{codes}mx", False)], Style())[0].style == style


def test_search_ignores_case_colours_and_page_ends_but_not_overwritten_text(write):
    pages = write("Needle\rgone\n" + "x" * (2 * PAGE - 15) + "NEEDLE\nnee\x1b[1mdle ÄPFEL")
    assert list(pages.matches("needle", range(pages.count))) == [(1, 1), (2, 1)]
    assert list(pages.matches("äpfel", range(pages.count))) == [(2, 1)]
