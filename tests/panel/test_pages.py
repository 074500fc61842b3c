"""The Skill and Problems tabs."""

from playwright.sync_api import expect


def test_the_skill_tab_marks_each_step_in_the_text(open_panel, office):
    panel = open_panel(office)
    page = panel.page
    panel.run_all("1 failed")
    page.get_by_role("link", name="Skill", exact=True).click()
    expect(page.locator("#prose pre").first).to_contain_text(
        "Step 2 · failed- command: python3 scripts/file.py"
    )
    expect(page.locator("#requirements").get_by_role("img", name="passed")).to_be_visible()
    expect(page.locator("#skill")).to_contain_text("run the demo")
    panel.open("Step 1 · passed")
    panel.shows(1)


def test_a_skill_with_nothing_to_run_shows_its_text_files_and_problems(open_panel, make_skill):
    body = """
        ---
        name: demo
        ---
        # Tone <script>window.pwned = 1</script>

        <img src=x onerror="window.pwned = 1"> ![logo](https://example.com/logo.png)
        [bad](javascript:alert(1)) [the guide](./notes/guide.md#top)

        | left | right |
        |:--|--:|
        | 1 | 2 |
    """
    panel = open_panel(make_skill(body, {"notes/guide.md": "Be brief."}))
    page = panel.page
    expect(page.get_by_text("This skill has no commands to run.")).to_be_visible()
    expect(page.locator("#steps")).to_be_hidden()
    expect(page.locator("#diagnostics")).to_contain_text("description")
    expect(page.locator("#prose h1")).to_have_text("Tone <script>window.pwned = 1</script>")
    expect(page.locator("#prose :is(img, script, [style], [href^=javascript])")).to_have_count(0)
    panel.open("the guide")
    expect(page.locator(".source")).to_have_text("1Be brief.")


def test_problems_come_with_host_verdicts_and_what_the_model_sees(open_panel, make_skill):
    body = "---\nname: demo\ndescription: Fixes ticket #42 and its kin.\n---\nFix $ARGUMENTS now.\n"
    panel = open_panel(make_skill(body))
    page = panel.page
    panel.open("Problems")
    expect(page.locator("#diagnostics")).to_contain_text("SKILL.md:3")
    expect(page.locator("#hosts li", has_text="Codex")).to_contain_text("degraded")
    expect(page.locator("#listings pre").first).to_have_text("- demo: Fixes ticket")
    page.get_by_text("Then the body").click()
    page.get_by_label("Arguments").press_sequentially("the login")
    expect(page.locator("#sent-body pre")).to_have_text("Fix the login now.")

    panel.edit("SKILL.md", " #42", " 42")
    expect(page.locator("#hosts li", has_text="Codex")).to_contain_text("loads")
    expect(page.get_by_label("Arguments")).to_be_focused()


def test_a_problem_on_a_steps_line_shows_before_it_runs(open_panel, make_skill):
    script = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--to')\np.parse_args()\n"
    panel = open_panel(make_skill("```bash\npython3 scripts/go.py --fro x\n```", {"scripts/go.py": script}))
    panel.detail.get_by_role("link", name="has no --fro").click()
    expect(panel.page.locator("#diagnostics mark")).to_have_text("--fro")
