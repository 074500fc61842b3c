"""`solo triggers`, against a stand-in API whose choices the tests script."""

import json

import pytest

from solo.agent.overlap import Overlap
from solo.agent.prompts import Query, read_evals, read_queries
from solo.agent.triggers import judge
from solo.errors import SoloError
from solo.skill.load import load_skill
from tests.models.standin import Fail, Say

QUERIES = {"tidy my csv file": True, "sort the rows": True, "draw a chart": False, "hello": False}
PICKS = {"tidy my csv file": "csv-tidy", "sort the rows": "charts", "draw a chart": "charts"}


def pick(request):
    name = PICKS.get(request["messages"][-1]["content"])
    return Say(tools=[("load_skill", {"name": name})] if name else [])


@pytest.fixture
def root(make_skill):
    queries = [{"query": query, "should_trigger": should} for query, should in QUERIES.items()]
    make_skill("---\nname: charts\ndescription: Draws a chart from numbers.\n---\n", name="charts")
    text = "---\nname: csv-tidy\ndescription: Tidies CSV files.\n---\n"
    return make_skill(text, {"eval_queries.json": json.dumps(queries)}, "csv-tidy")


@pytest.mark.parametrize("provider", ["claude", "openai"])
def test_reports_rates_winners_precision_and_recall(api, solo, root, provider):
    api.answer = pick
    result = solo("triggers", root, "--json", env=api.env(provider))
    report = json.loads(result.stdout)
    assert result.returncode == 1
    assert [(row["rate"], row["winners"][0]["skill"], row["status"]) for row in report["prompts"]] == [
        (1, "csv-tidy", "passed"),
        (0, "charts", "failed"),
        (0, "charts", "passed"),
        (0, None, "passed"),
    ]
    assert (report["precision"], report["recall"], report["calls"]) == (1, 0.5, 12)
    assert "- charts: Draws a chart from numbers.\\n- csv-tidy: Tidies CSV" in json.dumps(api.requests[0])
    assert json.loads(solo("history", "--totals", "month", "--json").stdout)["totals"][0]["model_calls"] == 12


def test_codex_sees_names_only(api, solo, root):
    solo("triggers", root, "--host", "codex", "--runs", "1", env=api.env())
    assert "csv-tidy" in api.requests[0]["system"]
    assert "Tidies" not in api.requests[0]["system"]


def test_an_api_error_is_no_miss(api, solo, root):
    api.answer = lambda request: Fail(400) if "sort" in str(request["messages"]) else pick(request)
    result = solo("triggers", root, "--json", env=api.env())
    report = json.loads(result.stdout)
    assert (result.returncode, report["recall"]) == (2, 1)
    assert (report["prompts"][1]["status"], report["prompts"][1]["rate"]) == ("error", None)


@pytest.mark.parametrize(
    ("answer", "flags", "message"),
    [(Fail(401), [], "check ANTHROPIC_API_KEY"), (Say(), ["--max-cost", "0.00001"], "cost limit")],
)
def test_stops_early_for_a_bad_key_or_the_cost_limit(api, solo, root, answer, flags, message):
    api.answer = lambda request: answer
    result = solo("triggers", root, *flags, env=api.env())
    assert (result.returncode, result.stderr.count(message)) == (2, 1)
    assert len(api.requests) <= 4


@pytest.mark.parametrize(
    ("outcomes", "status"),
    [
        ([["a"], ["a"], "outage"], "passed"),
        ([[], ["b"], "outage"], "failed"),
        ([["a"], [], "outage"], "error"),
        ([["b", "a"], ["a"], []], "passed"),
    ],
)
def test_errors_void_a_verdict_only_if_they_could_tip_it(outcomes, status):
    assert judge(Query("q", True), outcomes, "a", 3)["status"] == status


def test_with_no_key_it_is_a_labelled_heuristic(solo, root):
    result = solo("triggers", root)
    assert "Heuristic" in result.stdout
    assert "3 of 4 as expected; precision 100%, recall 50%" in result.stdout
    assert "ANTHROPIC_API_KEY" in result.stderr


def test_the_heuristic_reads_chinese():
    overlap = Overlap({"weather": "查询城市的天气预报", "report": "根据Git提交记录生成周报"})
    assert overlap.pick("帮我查一下明天北京的天气预报") == ["weather"]
    assert overlap.pick("用git记录写周报") == ["report"]
    assert overlap.pick("请帮我订一个蛋糕") == []


def test_a_skill_that_the_host_would_not_list_is_refused(solo, root):
    (root / "SKILL.md").write_bytes(b"\xef\xbb\xbf" + (root / "SKILL.md").read_bytes())
    result = solo("triggers", root, "--host", "codex")
    assert (result.returncode, "byte order mark" in result.stderr) == (2, True)


def test_the_trigger_list_serves_when_there_is_no_file(make_contract):
    assert read_queries(load_skill(make_contract("true")))[1][0] == Query("do the demo", True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'[\n{"query": "a",}]', r"json:2: not valid JSON"),
        (b'[{"query": "a", "should_trigger": "false"}]', "entry 1 needs .should_trigger"),
        (b'[{"should_trigger": true}]', "entry 1 needs a .query"),
        (b"[]", "at least one entry"),
        ('["天气"]'.encode("gbk"), "not UTF-8"),
        (b"[" * 100_000, "cannot be read"),
    ],
    ids=range(6),
)
def test_a_faulty_query_file_is_explained(root, data, message):
    (root / "eval_queries.json").write_bytes(data)
    with pytest.raises(SoloError, match=message):
        read_queries(load_skill(root))


def test_evals_are_read_as_windows_saves_them(make_skill):
    text = json.dumps({"evals": [{"id": 1, "prompt": "Tidy it", "files": ["evals/a.csv"]}]}, indent=1)
    root = make_skill("Hi", {"evals/evals.json": text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert read_evals(load_skill(root)) == ["Tidy it\nAttached: $SKILL_DIR/evals/a.csv"]
