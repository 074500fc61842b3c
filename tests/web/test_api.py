import json
import re
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.web.routes import route_table


def statuses(state):
    return {step["id"]: step["status"] for step in state["steps"] if step["id"].isdigit()}


def test_fail_fix_replay_and_the_records_of_it(serve, make_contract):
    root = make_contract("mv data/in.txt data/moved.txt", "cat data/nope.txt", "echo done")
    server = serve(root)
    get = server.client.get
    assert get("/debug/skill").json()["trigger"] == ["do the demo", "run the demo", "demo it"]
    assert get("/api/steps/2/output").json() == {"error": "Step 2 has not run."}
    assert statuses(server.run()) == {"1": "passed", "2": "failed", "3": "idle"}
    assert "nope.txt" in get("/api/steps/2/output").text

    file = root / "SKILL.md"
    file.write_text(file.read_text().replace("nope", "moved"))
    server.wait_output("reloaded: SKILL.md")
    assert statuses(server.run("/api/steps/2/replay"))["2"] == "passed"
    assert get("/api/steps/2/output").text == "one\n"
    assert statuses(server.run("/api/steps/2/run-from"))["3"] == "passed"

    attempts = get("/api/history", params={"step": "2"}).json()["attempts"]
    assert [attempt["status"] for attempt in attempts] == ["passed", "passed", "failed"]
    older = get("/api/history", params={"step": "2", "before": attempts[0]["id"], "limit": 1}).json()
    assert older == {"attempts": [attempts[1]]}
    assert get(f"/api/attempts/{attempts[2]['id']}").json() == attempts[2]


def test_an_action_answers_once_the_state_shows_it(serve, make_contract):
    server = serve(make_contract("echo started; sleep 60"))
    assert server.post("/api/steps/1/run-to").json()["status"] == "running"
    server.wait(lambda state: state["steps"][1]["preview"].startswith("started"))
    assert server.client.get("/api/steps/1/output").text == "started\n"
    assert server.post("/api/stop").json()["status"] == "cancelled"
    assert statuses(server.state()) == {"1": "cancelled"}


def test_inputs_are_data(serve, make_skill):
    server = serve(make_skill("```bash\necho <name>\n```\n\n```bash\ncat - 数据/a.txt\n```"))
    assert server.client.post("/api/steps/1/replay").status_code == 409
    server.post("/api/values", json={"name": "$(echo x); 'y'"})
    server.run("/api/steps/1/replay")
    assert server.client.get("/api/steps/1/output").text == "$(echo x); 'y'\n"

    server.post("/api/files/数据/a.txt", content=b"file\n")
    server.post("/api/steps/2/stdin", content=b"typed\n")
    server.run("/api/steps/2/replay")
    assert server.client.get("/api/steps/2/output").text == "typed\nfile\n"

    for path in ("/api/files/数据/a.txt", "/api/steps/2/stdin"):
        assert server.client.delete(path).status_code == 202
    server.post("/api/auto-run", json={"on": True})
    state = server.state()
    assert (state["files"], state["steps"][1]["stdin"], state["auto_run"]) == ([], False, True)


def test_refusals_say_why(serve, make_skill, solo):
    assert solo("run", make_skill("```bash\necho other\n```", name="other")).returncode == 0
    server = serve(make_skill("```bash\necho hi\n```"))
    for method, path, body, status, words in [
        ("POST", "/api/steps/9/replay", None, 404, "no step 9"),
        ("GET", "/api/steps/9/output", None, 404, "no step 9"),
        ("GET", "/api/attempts/1/output", None, 404, "no attempt 1"),
        ("GET", f"/api/attempts/{10**30}", None, 404, "no attempt"),
        ("GET", "/api/nothing", None, 404, "Not Found"),
        ("GET", "/api/history?limit=0", None, 422, "limit"),
        ("POST", "/api/auto-run", {}, 422, "on"),
        ("POST", "/api/values", ["a"], 422, "dictionary"),
        ("POST", "/api/files/a/%2e%2e/%2e%2e/x", None, 409, "inside the workspace"),
        ("POST", "/api/files//etc/x", None, 409, "inside the workspace"),
        ("POST", "/api/variables/HOME", None, 409, "does not ask for HOME"),
        ("POST", "/api/install", None, 409, "no requirements.txt"),
    ]:
        reply = server.client.request(method, path, json=body)
        assert (reply.status_code, words in reply.json()["error"]) == (status, True), (path, reply.text)


def test_no_reply_holds_a_secret(serve, make_contract):
    secret = "hunter2-and-then-some"
    root = make_contract(f"echo {secret} $API_TOKEN", notes={"keys": [secret]})
    server = serve(root, "--env", f"API_TOKEN={secret}")
    attempt = f"/api/attempts/{server.run()['steps'][1]['attempt']}"
    for path in ("/debug/skill", "/api/state", "/api/history", f"{attempt}/log", f"{attempt}/output"):
        assert secret not in server.client.get(path).raise_for_status().text, path


def test_output_formats(serve, make_contract):
    server = serve(make_contract(r"printf '\033[31ma\377b\033[0m\n1/2\r2/2\n<b>'"))
    server.run()
    replies = {
        name: server.client.get(f"/api/steps/1/output?format={name}") for name in ("text", "plain", "raw")
    }
    assert replies["raw"].content == b"\x1b[31ma\xffb\x1b[0m\n1/2\r2/2\n<b>"
    assert replies["text"].content.decode() == "\x1b[31ma\ufffdb\x1b[0m\n1/2\r2/2\n<b>"
    assert replies["plain"].text == "a\ufffdb\n2/2\n<b>"
    assert replies["text"].headers["content-type"] == "text/plain; charset=utf-8"


def test_applying_the_events_gives_the_state(serve, make_contract):
    server = serve(make_contract("echo a", "echo b"))
    with server.client.stream("GET", "/api/events") as events:
        updates = (json.loads(line[6:]) for line in events.iter_lines() if line.startswith("data: "))
        state = next(updates)
        server.post("/api/run")
        while state["status"] != "passed":
            update = next(updates)
            steps = {step["id"]: step for step in state["steps"] + update["steps"]}
            state |= update | {"steps": list(steps.values())}
    assert state == server.state()


def test_metrics_count_each_attempt_once(serve, make_contract, solo):
    root = make_contract("true", {"command": "sleep 60", "timeout": 1, "on_failure": "skip"}, "false")
    solo("run", root, "--step", "3")
    server = serve(root)

    def value(name, **labels):
        families = text_string_to_metric_families(server.client.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return next(each.value for each in samples if each[:2] == (name, {"skill": "demo", **labels}))

    assert value("trae_skill_errors_total", error_type="step_failed") == 0
    server.post("/api/run")
    server.wait(lambda state: statuses(state)["2"] != "idle")
    assert value("trae_skill_duration_seconds_count", step="1") == 1
    server.wait(lambda state: state["status"] == "failed")
    server.run("/api/steps/3/replay")
    assert value("trae_skill_errors_total", error_type="step_failed") == 2
    assert value("trae_skill_errors_total", error_type="timeout") == 1
    assert value("trae_skill_duration_seconds_count", step="1") == 1
    assert value("trae_skill_duration_seconds_sum", step="2") >= 1


def test_every_route_is_documented():
    manual = "".join(page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
    paths = {path.replace(":path", "") for path, _ in route_table()}
    assert [path for path in paths if not re.search(f"[ `]{re.escape(path)}[`?/]", manual)] == []
