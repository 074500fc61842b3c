"""What the user is looking at, as the page's query names it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

from solo.history.records import Attempt
from solo.live.live import Live
from solo.secrets import mask
from solo.web.feed import Document


@dataclass
class View:
    live: Live
    query: Mapping[str, str]

    @cached_property
    def document(self) -> Document:
        return self.live.document()

    @cached_property
    def key(self) -> str:
        asked = self.recorded("attempt")
        return asked.step_key if asked else self.query.get("step", "")

    @cached_property
    def step(self) -> Mapping[str, Any] | None:
        """The selected row of the state document. An old attempt's step may be gone."""
        return next((step for step in self.document["steps"] if step["key"] == self.key), None)

    @cached_property
    def attempt(self) -> Attempt | None:
        """The attempt asked for, or else the one that the selected row shows."""
        latest = self.step and self.step["attempt"]
        return self.recorded("attempt") or (self.live.runner.history.attempt(latest) if latest else None)

    def recorded(self, name: str) -> Attempt | None:
        """The attempt that a query parameter names, if it is one of this skill's."""
        attempt = self.live.runner.history.attempt(self.number(name))
        return attempt if attempt and attempt.skill == str(self.live.runner.skill.root) else None

    def attempts(self, key: str | None = None, before: int | None = None) -> Iterator[Attempt]:
        return self.live.runner.history.attempts(self.live.runner.skill.root, key, before)

    def number(self, name: str) -> int:
        text = self.query.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 18 else 0

    def mask(self, text: str) -> str:
        return mask(text, self.live.runner.secrets)

    def link(self, **changes: object) -> str:
        """The address of this view with some parameters changed. None removes one."""
        query = {name: value for name, value in {**self.query, **changes}.items() if value is not None}
        return "?" + urlencode(query, errors="replace")


class Section(NamedTuple):
    """A tab of the page, or a pane of the selected step."""

    label: str
    template: str
    load: Callable[[View], Mapping[str, object]] = lambda view: {}  # the template's values
    offered: Callable[[View], bool] = lambda view: True  # for panes
