"""The public event stream: a snapshot of the state document, then what changed in it."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from solo.web.feed import Document, Feed
from solo.web.replies import encode, event


@dataclass(frozen=True)
class _Encoded:
    """Encoded once for all readers, so that each has only strings to compare and join."""

    fields: dict[str, str]
    steps: dict[str, str]


def _encode(document: Document) -> _Encoded:
    fields = {name: encode(value) for name, value in document.items() if name != "steps"}
    return _Encoded(fields, {step["id"]: encode(step) for step in document["steps"]})


def _differing(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    return {name: text for name, text in new.items() if old.get(name) != text}


def _frame(name: str, fields: dict[str, str], steps: dict[str, str]) -> bytes:
    members = "".join(f'"{key}":{text},' for key, text in fields.items())
    return event(name, f'{{{members}"steps":[{",".join(steps.values())}]}}')


async def state_events(feed: Feed) -> AsyncIterator[bytes]:
    old: _Encoded | None = None
    async for new in feed.follow(_encode):
        if old is None or list(old.steps) != list(new.steps):
            yield _frame("snapshot", new.fields, new.steps)
        elif old != new:
            always = {name: new.fields[name] for name in ("revision", "status")}
            fields = always | _differing(old.fields, new.fields)
            yield _frame("change", fields, _differing(old.steps, new.steps))
        old = new
