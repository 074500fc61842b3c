"""Save, see, fix, replay: by clicking."""

import shlex

from playwright.sync_api import expect


def test_a_failing_step_is_fixed_and_replayed_without_the_steps_before(open_panel, office):
    panel = open_panel(office)
    page = panel.page
    expect(page.locator("#steps").get_by_role("columnheader")).to_have_text(
        ["Step", "Command", "Exit code", "Duration", "Output preview"]
    )
    panel.run_all("1 failed")
    panel.shows(2)
    expect(panel.cell(2, "Exit code")).to_have_text("1")
    expect(panel.cell(2, "Output preview")).to_contain_text("KeyError: 'drawr'")
    expect(page).to_have_title("✗ demo · solo")
    expect(page.locator("link[rel=icon]")).to_have_attribute("href", "/static/icons/failed.svg")

    panel.click("Replay step 2")
    expect(panel.detail).to_contain_text("attempt 2")
    expect(panel.output).to_contain_text("KeyError: 'drawr'")

    panel.edit("scripts/file.py", "drawr", "drawer")
    expect(page.locator("#reloaded")).to_contain_text("scripts/file.py")
    expect(panel.row(1)).to_contain_text("stale")
    panel.click("Replay step 2")
    expect(panel.output).to_have_text("filed under B")
    panel.click("Replay step 3")
    expect(panel.cell(3, "Output preview")).to_have_text("one")
    assert [step["number"] for step in panel.server.state()["steps"][1:4]] == [1, 3, 1]


def test_run_on_save_resumes_and_the_verdict_offers_a_full_run(open_panel, office):
    panel = open_panel(office)
    panel.run_all("1 failed")
    switch = panel.page.get_by_role("switch", name="Run on save")
    switch.click()
    expect(switch).to_be_checked()

    panel.edit("scripts/file.py", "drawr", "drawer")
    expect(panel.verdict).to_contain_text("Partial 2 passed, 1 reused from before your edit")
    panel.click("Full run")
    expect(panel.verdict).to_have_text("Passed 3 passed")
    expect(panel.page).to_have_title("✓ demo · solo")


def test_a_step_run_alone_says_so_and_offers_the_steps_before(open_panel, make_contract):
    panel = open_panel(make_contract("touch a", "touch b", "ls a b", "echo last"))
    panel.click("Replay step 3")
    expect(panel.detail).to_contain_text("steps 1–2 have not run")
    panel.click("Run up to here")
    panel.reaches(3, "passed")
    panel.reaches(4, "idle")

    panel.click("Run from here")
    expect(panel.verdict).to_have_text("Passed 4 passed")
    assert panel.server.state()["steps"][1]["number"] == 1


def test_a_running_step_shows_its_output_and_stops(open_panel, make_contract):
    panel = open_panel(make_contract("echo under way; sleep 25"))
    expect(panel.page.get_by_role("button", name="Stop")).to_be_disabled()
    panel.click("Run all")
    expect(panel.cell(1, "Output preview")).to_have_text("under way")
    expect(panel.output).to_have_text("under way")
    panel.reaches(1, "running")
    panel.click("Stop")
    panel.reaches(1, "cancelled")


def test_a_broken_save_keeps_the_last_good_steps(open_panel, office):
    panel = open_panel(office)
    panel.edit("SKILL.md", "timeout: 30", "timeout: [30")
    expect(panel.page.locator("#banners")).to_contain_text("SKILL.md:")
    expect(panel.cell(2, "Command")).to_have_text("python3 scripts/file.py")
    expect(panel.page.get_by_role("button", name="Run all")).to_be_disabled()
    panel.edit("SKILL.md", "timeout: [30", "timeout: 30")
    expect(panel.page.locator("#banners")).to_be_empty()


def test_the_environment_report_and_shell_command_hold_no_secret(open_panel, make_contract):
    root = make_contract(
        {"command": "echo $API_KEY '```' | tee said; nosuchtool", "working_dir": "data", "timeout": 7}
    )
    panel = open_panel(root, "--env", "API_KEY=hunter2-hunter2", "--env", "COLOUR=teal")
    panel.open("Environment")
    expect(panel.page.get_by_role("row", name="COLOUR")).to_have_text("COLOURteal--env")
    expect(panel.page.get_by_role("row", name="TRAESKILL_TMP")).to_contain_text("solo")
    expect(panel.detail).to_contain_text("in data · timeout 7 s · sh")
    assert "hunter2" not in panel.page.content()

    panel.run_all("1 failed")
    expect(panel.page.locator("#hint")).to_contain_text("nosuchtool")
    panel.click("Copy failure report")
    report = panel.clipboard()
    for part in (
        "Exit code: 127",
        "### Hint",
        "````\n*** ```\n",
        "created data/said",
        "API_KEY=***",
        "COLOUR=teal",
    ):
        assert part in report
    assert "hunter2" not in report + panel.page.content()

    panel.click("Copy shell command")
    expect(panel.page.locator("#toast")).to_contain_text("solo shell")
    assert shlex.split(panel.clipboard()) == ["solo", "shell", str(root), "1"]


def test_the_page_reconnects_and_history_survives_the_restart(open_panel, serve, office):
    panel = open_panel(office)
    panel.page.expected_errors.append("ERR_")
    panel.run_all("1 failed")
    panel.server.interrupt()
    expect(panel.page.get_by_text("Disconnected.")).to_be_visible()
    serve(office, port=panel.server.port, env={"SOLO_TOKEN": panel.server.token})
    expect(panel.page.get_by_text("Disconnected.")).to_be_hidden()
    panel.click("Replay step 2")
    panel.open("Attempts")
    expect(panel.page.get_by_role("table", name="Attempts").locator("tbody tr")).to_have_count(2)


def test_a_run_is_saved_as_a_test_that_passes(open_panel, make_contract, solo):
    panel = open_panel(make_contract("cat data/in.txt"))
    panel.page.expected_errors.append("409")
    panel.run_all("Passed")
    for _ in range(2):
        panel.click("Save as test")
        panel.page.get_by_label("Name of the case").fill("reads the input")
        panel.click("Save")
        expect(panel.page.locator("#toast")).to_contain_text("tests/solo.yaml")
    expect(panel.page.get_by_role("dialog")).to_contain_text("already named")
    result = solo("test", panel.root)
    assert (result.returncode, "reads the input" in result.stdout) == (0, True)
