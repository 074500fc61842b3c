"""The output viewer, in a real browser."""

import hashlib
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

# The text of the lines that can be seen, first to last.
VISIBLE = """() => {
  const box = document.querySelector('.viewer-log').getBoundingClientRect();
  return [box.top + 12, box.bottom - 20].map((y) => {
    const { offsetNode: { data = '' }, offset } = document.caretPositionFromPoint(box.left + 17, y);
    return data.slice(data.lastIndexOf('\\n', offset) + 1, data.indexOf('\\n', offset));
  });
}"""
MATCH_IS_VISIBLE = """(line) => {
  const [match] = CSS.highlights.get('current-match');
  if (!match) return false;
  const range = new Range();
  range.setStart(match.startContainer, match.startOffset);
  range.setEnd(match.endContainer, match.endOffset);
  const at = range.getBoundingClientRect();
  const box = document.querySelector('.viewer-log').getBoundingClientRect();
  const after = match.endContainer.data.slice(match.endOffset).split('\\n')[0];
  return after === line && at.top >= box.top && at.bottom <= box.bottom && at.right <= box.right;
}"""


@pytest.fixture
def view(serve, page, make_contract):
    def view(command, *args):
        server = serve(make_contract({"command": command, "timeout": 100}), *args)
        server.post("/api/steps/1/replay")
        page.goto(f"{server.url}/debug")
        return server, page.locator(".viewer-log")

    return view


def button(page, name):
    return page.locator(".viewer").get_by_role("button", name=name, exact=True)


def test_colours_stderr_and_markup(view, page):
    _, log = view(r"printf '\033[31mred\033[0m plain </script><b>x</b>\n'; printf '\033[1m坏\033[0m\n' >&2")
    expect(log).to_contain_text("red plain </script><b>x</b>")
    expect(log.locator(".stderr.barred.bold")).to_have_text("坏")
    assert log.locator("b").count() == 0
    colours = log.locator("span").evaluate_all("spans => spans.map(span => getComputedStyle(span).color)")
    assert colours[0] != colours[1]
    button(page, "Copy").click()
    expect(page.get_by_text("Copied the output")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "red plain </script><b>x</b>\n坏\n"


def test_live_output_keeps_the_readers_place_and_selection(view, page, tmp_path):
    os.mkfifo(tmp_path / "feed")
    _, log = view(f"cat {tmp_path}/feed")
    with open(tmp_path / "feed", "wb", buffering=0) as feed:
        expect(page.get_by_text("No output yet.")).to_be_visible()
        feed.write(b"first\n\r1/3")
        expect(log).to_have_text("first 1/3")
        log.evaluate("log => { const { firstChild: t } = log.querySelector('span'); "
                     "getSelection().setBaseAndExtent(t, 0, t, 5) }")  # fmt: skip
        feed.write(b"\r2/3\r3/3\n")
        expect(log).to_have_text("first 3/3")
        assert page.evaluate("String(getSelection())") == "first"

        feed.write(b"".join(b"line %d\n" % n for n in range(3000)))
        page.wait_for_function(f"() => ({VISIBLE})()[1] === 'line 2999'")
        log.hover()
        page.mouse.wheel(0, -600)
        expect(button(page, "Follow")).to_have_attribute("aria-pressed", "false")
        place = page.evaluate(VISIBLE)
        feed.write(b"more\n" * 20_000 + b"last\n")
        expect(page.locator(".viewer-size")).to_contain_text("129")
        assert page.evaluate(VISIBLE) == place
        button(page, "Follow").click()
        page.wait_for_function(f"() => ({VISIBLE})()[1] === 'last'")


def test_a_large_log_is_scrolled_searched_and_downloaded_with_few_pages_on_show(view, page):
    command = "echo 'NeeDle one'; seq 2000000 | sed 's/^1234567$/needle two/'; echo 'needle three'"
    server, log = view(command)
    page.wait_for_function(
        f"() => document.querySelector('.viewer-log') && ({VISIBLE})()[1] === 'needle three'"
    )
    log.press("Home")
    page.wait_for_function(f"() => ({VISIBLE})()[0] === 'NeeDle one'")
    for _ in range(12):
        reached = page.evaluate(VISIBLE)
        page.wait_for_function(
            f"(log) => {{ log.scrollTop += 1e6; return ({VISIBLE})()[0] !== {reached[0]!r} }}",
            arg=log.element_handle(),
        )
    numbers = [int(line) for line in log.text_content().split()]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert numbers[0] > 10_000
    assert len(numbers) < 20_000

    search = page.get_by_role("searchbox", name="Search output")
    search.fill("needle")
    expect(page.locator(".viewer-found")).to_have_text("1 of 3")
    for key, rest in [("Enter", " two"), ("Enter", " three"), ("Enter", " one"), ("Shift+Enter", " three")]:
        search.press(key)
        page.wait_for_function(MATCH_IS_VISIBLE, arg=rest)
    search.fill("(absent")
    expect(page.locator(".viewer-found")).to_have_text("No matches")

    with page.expect_download() as download:
        button(page, "Download").click()
    whole = server.client.get("/api/steps/1/output").content
    assert len(whole) > 14e6
    assert hashlib.sha256(Path(download.value.path()).read_bytes()).digest() == hashlib.sha256(whole).digest()


def test_one_huge_line_wraps_or_not_and_can_be_searched(view, page):
    _, log = view("head -c 5000000 /dev/zero | tr '\\0' x; echo 'pin!'")
    expect(log).to_contain_text("xxpin!")
    assert log.evaluate("log => log.scrollWidth <= log.clientWidth")
    button(page, "Wrap").click()
    assert log.evaluate("log => log.scrollWidth > log.clientWidth")
    button(page, "Top").click()
    expect(log).not_to_contain_text("pin!")
    page.get_by_role("searchbox", name="Search output").fill("pin")
    page.wait_for_function(MATCH_IS_VISIBLE, arg="!")
    assert len(log.text_content()) < 1_000_000
