"""Measures whether a model picks a skill for the prompts that it should, and only for those."""

import queue
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from solo.agent.choice import Choice
from solo.agent.listing import LOAD, is_named, listing, siblings, system_prompt
from solo.agent.overlap import Overlap
from solo.agent.prompts import Query, read_queries
from solo.agent.reports import Report, log_calls, save_report, spending
from solo.history.database import History
from solo.models.client import Model, in_background
from solo.models.endpoint import ModelError
from solo.skill.model import Skill

RUNS = 3
THRESHOLD = 0.5
AT_ONCE = 4
# A model that loads no skill goes on to answer the prompt, which is of no interest here.
MAX_TOKENS = 1024

# The skills that one run loaded, or why it has no answer.
Outcome = list[str] | str


class Trial:
    """With no model, this is the word-overlap heuristic."""

    def __init__(
        self, skill: Skill, choice: Choice, model: Model | None, runs: int = RUNS, file: Path | None = None
    ) -> None:
        self._skill, self._choice, self._model = skill, choice, model
        self._source, self._queries = read_queries(skill, file)
        self._lines = listing(skill, choice.host, siblings(skill))
        self._runs = runs if model else 1
        self._outcomes: list[list[Outcome]] = [[] for _ in self._queries]
        self._halt: str | None = None  # why no more calls are made

    def run(self, history: History, stopping: Callable[[], bool] = lambda: False) -> Report:
        if self._model:
            self._measure(self._model, history, stopping)
        else:
            overlap = Overlap(self._lines)
            self._outcomes = [[overlap.pick(query.query)] for query in self._queries]
        return self._save(running=False)

    def _measure(self, model: Model, history: History, stopping: Callable[[], bool]) -> None:
        model.config = replace(model.config, max_tokens=MAX_TOKENS)
        waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
        for index in [*range(len(self._queries))] * self._runs:
            waiting.put(index)

        def work() -> None:
            with suppress(queue.Empty):
                while not self._halt:
                    index = waiting.get_nowait()
                    self._outcomes[index].append(self._once(model, self._queries[index]))

        workers = [in_background(work) for _ in range(AT_ONCE)]
        saved = None
        try:
            while not stopping() and wait(workers, timeout=0.05).not_done:
                if saved != (saved := sum(map(len, self._outcomes))):
                    self._save(running=True)
            for worker in workers:
                if worker.done():
                    worker.result()
        finally:
            self._halt = self._halt or "Stopped."
            model.stopped.set()
            self._save(running=False)
            log_calls(history, self._skill, "triggers", f"{len(self._queries)} prompts", model)

    def _once(self, model: Model, query: Query) -> Outcome:
        messages = [{"role": "user", "content": query.query}]
        try:
            reply = model.complete(system_prompt(self._lines), messages, [LOAD])
        except ModelError as error:
            if error.lasting:
                self._halt = str(error)
            return str(error)
        if model.spent >= self._choice.max_cost:
            self._halt = f"Stopped at the cost limit of ${self._choice.max_cost:g}: raise it with --max-cost."
        names = [call.arguments.get(LOAD.argument) for call in reply.tool_calls if call.name == LOAD.name]
        if not all(isinstance(name, str) for name in names):
            return "The model called load_skill without a name."
        if reply.cut_off and not (names or reply.text):
            return "The model used up its tokens before it answered."
        return [self._skill.name if is_named(self._skill, name) else str(name) for name in names]

    def _save(self, running: bool) -> Report:
        rows = []
        for query, outcomes in zip(self._queries, map(list, self._outcomes), strict=True):
            unfinished = [] if running else [self._halt or ""] * (self._runs - len(outcomes))
            rows.append(judge(query, outcomes + unfinished, self._skill.name, self._runs))
        report = {
            "skill": self._skill.name,
            "method": "model" if self._model else "heuristic",
            "host": self._choice.host,
            "source": self._source,
            "runs": self._runs,
            "running": running,
            "listing": self._lines,
            "prompts": rows,
            **score(rows),
            **spending(self._model),
        }
        save_report(self._skill.root, "triggers", report)
        return report


def judge(query: Query, outcomes: Sequence[Outcome], name: str, runs: int) -> Report:
    """An error is neither a hit nor a miss. If it could have tipped the rate, there is no verdict."""
    answers = [each for each in outcomes if isinstance(each, list)]
    hits = sum(name in picked for picked in answers)
    at_least, at_most = hits / runs >= THRESHOLD, (hits + runs - len(answers)) / runs >= THRESHOLD
    triggered = at_least if at_least == at_most else None
    errors = [each for each in outcomes if isinstance(each, str)]
    if triggered is None:
        status = "error" if len(outcomes) == runs else "running"
    else:
        status = "passed" if triggered == query.should_trigger else "failed"
    winners = Counter(winner for picked in answers for winner in dict.fromkeys(picked or [""]))
    return query._asdict() | {
        "status": status,
        "triggered": triggered,
        "hits": hits,
        "answered": len(answers),
        "rate": hits / len(answers) if answers else None,
        "winners": [{"skill": winner or None, "runs": count} for winner, count in winners.most_common()],
        "errors": errors,
    }


def score(rows: Sequence[Report]) -> Report:
    seen = Counter((row["should_trigger"], row["triggered"]) for row in rows)
    right, false_alarms, misses = seen[True, True], seen[False, True], seen[True, False]
    # With no prompt that should not trigger, precision would be 100% whatever the description says.
    tested = false_alarms + seen[False, False] > 0
    precision = right / (right + false_alarms) if tested and right + false_alarms else None
    recall = right / (right + misses) if right + misses else None
    statuses = Counter(row["status"] for row in rows)
    counts = {status: statuses[status] for status in ("passed", "failed", "error")}
    shares = ["n/a" if share is None else f"{share:.0%}" for share in (precision, recall)]
    undecided = f", {counts['error']} undecided after errors" if counts["error"] else ""
    tally = f"{counts['passed']} of {len(rows)} as expected{undecided}"
    summary = f"{tally}; precision {shares[0]}, recall {shares[1]}"
    errors = list(dict.fromkeys(error for row in rows for error in row["errors"]))
    return {"counts": counts, "precision": precision, "recall": recall, "summary": summary, "errors": errors}
