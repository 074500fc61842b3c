import pytest
from playwright.sync_api import expect

# It moves a file before it fails, so it cannot be retried without its checkpoint.
FILING = """
    import json, os
    os.rename("tray/letter.txt", "tray/letter.filed")
    print("filed under", json.load(open("data/office.json"))["drawr"])
"""


class Panel:
    """The panel of one server, as a user finds things on it."""

    def __init__(self, page, server, root):
        self.page, self.server, self.root = page, server, root
        self.detail = page.get_by_role("region", name="Selected step")
        self.output = page.get_by_role("region", name="Output")
        self.verdict = page.locator("#verdict")

    def row(self, id):
        return self.page.locator(f'#rows tr[data-id="{id}"]')

    def cell(self, id, column):
        columns = self.page.locator("#steps").get_by_role("columnheader").all_inner_texts()
        return self.row(id).get_by_role("cell").nth(columns.index(column))

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def open(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def select(self, id):
        self.cell(id, "Command").click()
        self.shows(id)

    def shows(self, id):
        expect(self.row(id)).to_have_attribute("data-selected", "")
        expect(self.detail.get_by_role("heading", level=2)).to_contain_text(f"Step {id}")

    def reaches(self, id, status):
        expect(self.row(id)).to_have_attribute("data-status", status)

    def run_all(self, verdict):
        self.click("Run all")
        expect(self.verdict).to_contain_text(verdict)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def clipboard(self):
        expect(self.page.locator("#toast")).to_contain_text("Copied")
        return self.page.evaluate("navigator.clipboard.readText()")


@pytest.fixture
def open_panel(serve, page):
    def start(root, *args, **options):
        server = serve(root, *args, **options)
        page.goto(server.link)
        expect(page.locator("#view > *")).to_be_visible()
        return Panel(page, server, root)

    return start


@pytest.fixture
def office(make_contract):
    """Three steps. The second fails until `drawr` becomes `drawer` in scripts/file.py."""
    return make_contract(
        "mkdir tray && cp data/in.txt tray/letter.txt && echo opened the post",
        "python3 scripts/file.py",
        "cat tray/letter.filed",
        files={"scripts/file.py": FILING, "data/office.json": '{"drawer": "B"}'},
    )
