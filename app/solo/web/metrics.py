"""Prometheus metrics of the skill's attempts since the server started, read from history on each scrape."""

import threading
from itertools import takewhile
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest

from solo.history.database import History
from solo.history.records import Attempt

BUCKETS = (0.01, 0.05, 0.1, 0.5, 1, 5, 10, 30, 60, 120, 300, 600)
ERROR_TYPES = ("step_failed", "timeout", "pre_check_failed", "post_check_failed")


class Metrics:
    def __init__(self, history: History, skill: Path, since: float) -> None:
        self._history, self._skill, self._since = history, skill, since
        self._lock = threading.Lock()
        self._newest = 0
        self._running: list[int] = []
        self._registry = CollectorRegistry()
        self._duration = Histogram(
            "trae_skill_duration_seconds",
            "How long a step took.",
            ["skill", "step"],
            buckets=BUCKETS,
            registry=self._registry,
        )
        self._errors = Counter(
            "trae_skill_errors_total",
            "Attempts that failed.",
            ["skill", "error_type"],
            registry=self._registry,
        )

    def scrape(self, skill_name: str) -> bytes:
        with self._lock:
            # A counter that first appears at 1 would hide that failure from rate().
            for error_type in ERROR_TYPES:
                self._errors.labels(skill_name, error_type)
            waiting, self._running = self._running, []
            for attempt in filter(None, map(self._history.attempt, waiting)):
                self._count(attempt)
            counted = self._newest
            recent = self._history.attempts(self._skill)
            new = takewhile(lambda each: each.id > counted and each.started_at >= self._since, recent)
            for attempt in new:
                self._newest = max(self._newest, attempt.id)
                self._count(attempt)
            return generate_latest(self._registry)

    def _count(self, attempt: Attempt) -> None:
        if attempt.status == "running":
            self._running.append(attempt.id)
        elif attempt.status != "cancelled":
            seconds = (attempt.duration_ms or 0) / 1000
            self._duration.labels(attempt.skill_name, attempt.step_id).observe(seconds)
        if attempt.failed:
            self._errors.labels(attempt.skill_name, _error_type(attempt)).inc()


def _error_type(attempt: Attempt) -> str:
    if attempt.status == "timed_out":
        return "timeout"
    return f"{attempt.kind}_check_failed" if attempt.kind in ("pre", "post") else "step_failed"
