"""Forms, and the fixes that take one click."""

import http.server
import zipfile

from playwright.sync_api import expect

SHOW = "import sys\nprint(sys.argv[1:])\n"


def test_the_form_fills_the_command_and_a_value_stays_one_argument(open_panel, make_skill):
    body = "```bash\npython3 scripts/show.py <name> --format <json|csv> [--loud]\n```"
    panel = open_panel(make_skill(body, {"scripts/show.py": SHOW}))
    page = panel.page
    expect(panel.row(1)).to_contain_text("needs input")
    panel.click("Replay step 1")
    expect(page.get_by_label("name", exact=True)).to_be_focused()
    page.keyboard.type("a b; touch x")
    panel.detail.get_by_role("combobox").select_option("csv")
    panel.detail.get_by_role("switch").check()
    expect(page.locator("#command")).to_contain_text("'a b; touch x' --format csv --loud")
    page.get_by_label("name", exact=True).press("Enter")
    expect(panel.output).to_have_text("['a b; touch x', '--format', 'csv', '--loud']")

    page.reload()
    expect(page.get_by_label("name", exact=True)).to_have_value("a b; touch x")
    expect(panel.detail.get_by_role("switch")).to_be_checked()


def test_a_missing_file_is_uploaded_dropped_or_picked_and_stdin_is_typed(open_panel, make_skill):
    script = "import sys\nprint(open(sys.argv[1]).read(), sys.stdin.read())\n"
    root = make_skill(
        "```bash\npython3 scripts/read.py report.csv\n```", {"scripts/read.py": script, "own.csv": "shipped"}
    )
    panel = open_panel(root)
    page, form = panel.page, panel.page.get_by_role("form", name="Inputs")
    expect(panel.row(1)).to_contain_text("needs file")
    form.get_by_label("Upload").set_input_files(
        {"name": "q 1.csv", "mimeType": "text/csv", "buffer": b"sent"}
    )
    expect(panel.row(1)).not_to_contain_text("needs file")
    page.get_by_text("Standard input").click()
    page.get_by_label("Standard input").fill("typed")
    panel.click("Replay step 1")
    expect(panel.output).to_have_text("sent typed")

    drop = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['dropped'], 'd.csv')); return d }"
    )
    form.locator(".field").dispatch_event("drop", {"dataTransfer": drop})
    expect(page.locator("#command")).to_contain_text("d.csv")
    panel.click("Replay step 1")
    expect(panel.output).to_have_text("dropped typed")

    expect(page.locator("#workspace-files [value='own.csv']")).to_be_attached()
    form.get_by_role("combobox").fill("own.csv")
    panel.click("Clear")
    panel.click("Replay step 1")
    expect(panel.output).to_have_text("shipped")
    page.get_by_text("2 files added").click()
    panel.click("Remove d.csv")
    expect(page.get_by_text("1 file added")).to_be_visible()
    assert sorted(path.name for path in root.iterdir()) == ["SKILL.md", "own.csv", "scripts"]


def test_a_parameter_table_is_a_typed_form_that_refuses_wrong_values(open_panel, make_skill):
    body = """
        # 重复

        ## 输入参数

        | 参数名 | 类型 | 必填 | 说明 |
        |---|---|---|---|
        | times | integer | 是 | 重复次数 |
    """
    panel = open_panel(make_skill(body, {"scripts/main.py": SHOW}))
    field = panel.page.get_by_label("times")
    expect(field).to_have_accessible_description("重复次数")
    field.fill("many")
    expect(field).to_have_attribute("aria-invalid", "true")
    panel.click("Run")
    expect(field).to_be_focused()
    expect(panel.page.locator("#reason")).to_contain_text("times must be a whole number")
    panel.reaches(1, "idle")
    field.fill("3")
    panel.click("Run")
    expect(panel.output).to_contain_text("3")


def test_one_click_passes_a_variable_and_replays(open_panel, make_contract):
    root = make_contract("python3 -c \"import os; print(os.environ['SHOP_REGION'])\"")
    panel = open_panel(root, env={"SHOP_REGION": "north"})
    panel.run_all("1 failed")
    panel.click("Pass SHOP_REGION")
    expect(panel.output).to_have_text("north")


def test_a_variable_that_a_command_names_is_passed_from_its_form(open_panel, make_skill):
    panel = open_panel(make_skill('```bash\necho "$SHOP_REGION"\n```'), env={"SHOP_REGION": "north"})
    panel.click("Pass SHOP_REGION")
    panel.click("Run")
    expect(panel.output).to_have_text("north")


def test_one_click_allows_the_network_and_replays(open_panel, make_skill):
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as shop:
        script = f"import socket\nsocket.create_connection({shop.server_address})\nprint('connected')\n"
        panel = open_panel(make_skill("```bash\npython3 scripts/call.py\n```", {"scripts/call.py": script}))
        panel.run_all("1 failed")
        panel.click("Allow network")
        expect(panel.output).to_have_text("connected")


def test_packages_are_installed_only_on_a_click(open_panel, make_skill, tmp_path):
    with zipfile.ZipFile(tmp_path / "greeting-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("greeting.py", "print('hello')")
        wheel.writestr(
            "greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n"
        )
        wheel.writestr("greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("greeting-1.0.dist-info/RECORD", "")
    files = {"scripts/greet.py": "import greeting", "requirements.txt": wheel.filename}
    panel = open_panel(make_skill("```bash\npython3 scripts/greet.py\n```", files))
    panel.click("Replay step 1")
    expect(panel.page.locator("#hint")).to_contain_text("greeting")
    panel.click("Install dependencies")
    expect(panel.page.locator("#banners")).to_be_empty(timeout=60_000)
    panel.click("Replay step 1")
    expect(panel.output).to_have_text("hello")
