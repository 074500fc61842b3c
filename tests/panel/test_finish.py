"""Keyboard, accessibility, layout, and live updates that leave the user alone."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_the_keyboard_does_everything(open_panel, office):
    panel = open_panel(office)
    page = panel.page
    page.keyboard.press("a")
    expect(panel.verdict).to_contain_text("1 failed")
    panel.shows(2)
    page.keyboard.press("k")
    page.keyboard.press("r")
    expect(panel.detail).to_contain_text("attempt 2")
    panel.shows(1)
    page.keyboard.press("f")
    expect(page.get_by_role("link", name="tray/letter.txt")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_label("Filter files")).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.press("4")
    expect(page.get_by_role("heading", name="Runs")).to_be_visible()
    page.go_back()
    panel.shows(1)
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("color-scheme", "dark")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()


def test_updates_keep_focus_typed_text_selection_and_scroll(open_panel, make_skill):
    blocks = ["echo <word>", *(f"echo line {number}" for number in range(40)), "test 1 = 2"]
    panel = open_panel(make_skill("\n".join(f"```bash\n{block}\n```\n" for block in blocks)))
    page, field = panel.page, panel.page.get_by_label("word")
    panel.select(1)
    field.press_sequentially("half a tho")
    page.locator("#steps").evaluate("table => table.scrollTop = 150")
    panel.server.run("/api/steps/42/replay")
    panel.reaches(42, "failed")
    panel.edit("SKILL.md", "echo <word>", "echo first\n```\n\n```bash\necho <word>")
    panel.shows(2)
    page.keyboard.type("ught")
    expect(field).to_have_value("half a thought")
    assert page.locator("#steps").evaluate("table => table.scrollTop") in (150, 180)  # anchored, or not

    panel.row(9).locator("code").select_text()
    panel.server.run("/api/steps/9/replay")
    panel.reaches(9, "passed")
    assert page.evaluate("getSelection().toString()") == "echo line 6"


def test_the_first_new_failure_selects_itself_and_an_old_one_does_not(open_panel, make_skill):
    body = "\n".join(f"```bash\npython3 {name}.py\n```\n" for name in "abc")
    panel = open_panel(make_skill(body, {"a.py": "", "b.py": "exit(1)", "c.py": "exit(1)"}))
    panel.run_all("Failed 2 failed")
    panel.shows(2)
    panel.edit("c.py", "1", "0")
    panel.click("Replay step 3")
    panel.reaches(3, "passed")
    panel.shows(3)


def test_a_hidden_tab_holds_no_stream_yet_its_title_follows(open_panel, office):
    panel = open_panel(office)
    page = panel.page
    # Headless Chromium has no way to hide a tab, so this stands in for one.
    hide = """(value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/stream")):
        page.evaluate(hide, True)
    panel.server.run()
    expect(page).to_have_title("✗ demo · solo")
    page.evaluate(hide, False)
    panel.shows(2)


def test_of_500_rows_only_the_changed_one_is_sent(serve, make_skill):
    server = serve(make_skill("\n".join(f"```bash\necho {number}\n```\n" for number in range(500))))
    with server.client.stream("GET", "/panel/stream") as stream:
        updates = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        first = next(updates)
        assert len(first["rows"]) == 500
        server.post("/api/steps/250/replay")
        for update in updates:
            assert set(update["rows"]) <= {first["order"][249]}
            assert update["order"] is None
            if 'data-status="passed"' in "".join(update["rows"].values()):
                break


def test_without_the_token_the_page_shows_nothing_and_says_where_to_look(serve, page, office):
    server = serve(office)
    page.expected_errors.append("401")
    # Stands for another user's browser: this one belongs to the owner, whom the server lets in.
    page.route("**/panel/stream", lambda route: route.fulfill(status=401))
    page.goto(f"{server.url}/debug")
    expect(page.get_by_role("heading", name="This panel needs its link")).to_be_visible()
    assert "demo" not in page.content()

    page.unroute("**/panel/stream")
    page.goto(server.link)
    expect(page.get_by_role("heading", level=1)).to_contain_text("demo")
    assert "token" not in page.url


@pytest.mark.parametrize(("scheme", "width"), [("light", 1600), ("dark", 700)])
def test_every_view_fits_and_has_no_serious_axe_finding(open_panel, office, scheme, width):
    panel = open_panel(office)
    page = panel.page
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    panel.run_all("1 failed")
    panel.edit("scripts/file.py", "import json", "import sys, json")
    panel.click("Replay step 2")
    expect(panel.detail).to_contain_text("attempt 2")
    views = {
        "Output": ".viewer-log",
        "Files": ".source",
        "Environment": ".environment",
        "Attempts": ".attempts",
        "Compare": "#comparison",
        "Problems": "#hosts",
        "Skill": "#prose",
        "History": "#history",
    }
    for link, proof in views.items():
        panel.open(link)
        expect(page.locator(proof)).to_be_visible()
        found = Axe().run(page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(link, each["id"], node["html"]) for each in serious for node in each["nodes"]] == []
        assert page.evaluate(
            "[document.body, ...document.querySelectorAll('.scroll')]"
            ".every((part) => part.scrollWidth <= part.clientWidth)"
        ), link
