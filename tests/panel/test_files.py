"""What each step changed, and how attempts differ."""

import html
import re

from playwright.sync_api import expect

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><script>top.pwned=1</script></svg>'


def test_changes_have_a_diff_a_preview_and_a_download(open_panel, make_contract):
    command = "echo two $API_KEY >> data/in.txt; rm data/old.txt; cp data/source.txt '<b>logo.svg'"
    root = make_contract(command, files={"data/old.txt": "gone\n", "data/source.txt": SVG})
    panel = open_panel(root, "--env", "API_KEY=hunter2-hunter2")
    page = panel.page
    panel.run_all("Passed")
    panel.select(1)
    panel.open("Files +1 ~1 −1")
    expect(page.get_by_role("img", name="Preview")).to_have_js_property("naturalWidth", 40)
    expect(page.locator(".source")).to_contain_text("<script>")
    assert page.evaluate("window.pwned") is None

    panel.open("data/in.txt modified")
    expect(page.locator(".source .created")).to_have_text("2+two ***")
    with page.expect_download() as download:
        panel.click("Download file")
    assert download.value.path().read_text() == "one\ntwo ***\n"
    assert download.value.suggested_filename == "in.txt"

    panel.open("Before")
    panel.open("old.txt")
    expect(page.locator(".source")).to_have_text("1gone")
    panel.open("After")
    expect(page.get_by_role("link", name="<b>logo.svg")).to_be_visible()
    expect(page.get_by_role("link", name="old.txt")).to_have_count(0)


def test_two_attempts_are_compared_and_history_shows_them(open_panel, office):
    panel = open_panel(office)
    page = panel.page
    panel.run_all("1 failed")
    panel.edit("scripts/file.py", "drawr", "drawer")
    panel.click("Replay step 2")
    panel.reaches(2, "passed")
    panel.open("Attempts")
    expect(page.get_by_role("img", name="Duration trend").locator("rect")).to_have_count(2)
    panel.open("Compare")
    expect(page.get_by_role("table", name="Comparison").locator("td:nth-child(3)")).to_have_text(["1", "0"])
    expect(page.locator("#comparison tr.created")).to_contain_text(["filed under B", '["drawer"]'])
    expect(page.locator("#comparison tr.deleted")).to_contain_text(["KeyError", '["drawr"]'])

    panel.open("History")
    timeline = page.get_by_role("table", name="Timeline").first
    timeline.get_by_role("link", name="failed 2").click()
    expect(panel.detail).to_contain_text("This is an earlier attempt")
    expect(panel.output).to_contain_text("KeyError")


def test_views_stay_small_and_read_only_checkpoints(serve, make_contract, tmp_path):
    (tmp_path / "private").write_text("outside the workspace")
    command = (
        f"seq 2000000 > a-long; ln -s {tmp_path}/private link; mkdir many; cd many; seq 1500 | xargs touch; "
        "printf x > \"$(printf '../bad\\377name')\""
    )
    server = serve(make_contract(command))
    key = server.run()["steps"][1]["key"]

    def view(**query):
        response = server.client.get("/panel/view", params={"step": key, "pane": "files", **query})
        assert len(response.raise_for_status().text) < 400_000
        return html.unescape(response.text)

    assert "Only the start of this large file" in view()
    assert "1,300 more files" in view(side="after", path="work/many")
    assert "many/1499" in view(side="after", q="1499")
    assert "bad?name" in view(side="after")
    assert "bad?name" in view(q="bad")
    assert "outside the workspace" not in view(path="work/link") + view(
        side="after", path="work/../../private"
    )

    address = re.search(r'data-download="([^"]+)"', view())[1]
    download = server.client.get(address)
    assert download.text.endswith("\n2000000\n")
    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["content-disposition"] == "attachment"
    for path in ("link", "many", "../../private"):
        assert server.client.get(address.replace("a-long", path)).status_code == 404
