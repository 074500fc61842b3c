"""The model views in a real browser, against a stand-in API."""

import json
import threading

import pytest
from playwright.sync_api import expect

from tests.models.standin import Say, StandIn

MARKUP = "<img src=x> tidy the demo job"
FILES = {
    "scripts/go.sh": "echo broken; exit 3\n",
    "eval_queries.json": json.dumps(
        [{"query": MARKUP, "should_trigger": True}, {"query": "hello", "should_trigger": False}]
    ),
    "evals/evals.json": json.dumps({"evals": [{"id": 1, "prompt": MARKUP}]}),
}
LOAD = Say("", [("load_skill", {"name": "demo"})])


@pytest.fixture
def root(make_skill):
    return make_skill("```bash\nsh scripts/go.sh\n```\n", FILES)


def test_with_no_key_triggers_offers_the_heuristic(open_panel, root):
    panel = open_panel(root)
    panel.open("Triggers")
    expect(panel.page.get_by_role("button", name="Measure with the model")).to_be_disabled()
    panel.click("Check word overlap")
    report = panel.page.locator("#trigger-report")
    for text in ("2 of 2 as expected", "heuristic, not a model", MARKUP):
        expect(report).to_contain_text(text)
    panel.edit("SKILL.md", "demo job", "other thing")
    expect(report).to_contain_text("stale")


def test_triggers_then_a_prompt_whose_command_is_replayed_after_a_fix(open_panel, root):
    with StandIn(answer=lambda request: LOAD) as api:
        panel = open_panel(root, env=api.env())
        panel.open("Triggers")
        assert api.requests == []
        panel.click("Measure with the model")
        expect(panel.page.locator("#trigger-report")).to_contain_text("precision 50%, recall 100%")
        expect(panel.page.locator("#triggers")).to_contain_text("calls 6")

        api.replies = [LOAD, Say("", [("bash", {"command": "sh scripts/go.sh"})]), Say("<b>It failed</b>")]
        panel.open("Ask")
        panel.page.get_by_label("Prompts from evals.json").select_option(index=1)
        panel.click("Ask")
        expect(panel.page.locator("#transcript")).to_contain_text("<b>It failed</b>")
        expect(panel.page.locator("#ask-summary")).to_contain_text("0 of 1 documented")
        assert api.requests[-1]["messages"][0]["content"] == MARKUP

    panel.open("ask-1")
    panel.shows("ask-1")
    panel.edit("scripts/go.sh", "exit 3", "exit 0")
    panel.click("Replay step ask-1")
    panel.reaches("ask-1", "passed")


def test_stop_ends_a_prompt_while_the_model_is_silent(open_panel, root):
    released = threading.Event()
    with StandIn(answer=lambda request: released.wait(60) and Say()) as api:
        panel = open_panel(root, env=api.env())
        panel.open("Ask")
        panel.page.get_by_label("Prompt", exact=True).fill("Go")
        panel.page.keyboard.press("Control+Enter")
        expect(panel.page.locator("#transcript")).to_contain_text("Working")
        panel.click("Stop")
        expect(panel.page.locator("#ask")).to_contain_text("Stopped.")
        released.set()


def test_an_attempts_calls_show_request_reply_tokens_and_cost(open_panel, make_skill):
    config = json.dumps({"provider": "claude", "model": "claude-sonnet-4-5"})
    root = make_skill("Translate.", {"config.json": config, "in.txt": MARKUP})
    with StandIn(Say("first"), Say("second")) as api:
        panel = open_panel(root, "--set", "input=in.txt", env=api.env())
        calls = panel.page.locator("#calls")
        panel.run_all("1 passed")
        panel.open("Model calls")
        for text in (MARKUP, "first", "1,000 tokens in, 100 out", "$0.0034"):
            expect(calls).to_contain_text(text)
        panel.click("Replay step 1")
        expect(calls).to_contain_text("reused from the recording")
        panel.click("Call the model again")
        expect(calls).to_contain_text("second")
