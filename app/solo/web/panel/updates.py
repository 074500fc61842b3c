"""What the stream sends: the parts of the page that have changed since the reader's last update."""

import functools
import json
import zlib
from collections.abc import AsyncIterator, Mapping
from typing import Any, NamedTuple

from solo.web.feed import Document, Feed
from solo.web.panel.render import render
from solo.web.panel.sections import TABS
from solo.web.replies import encode, event

REGIONS = ("top", "tabs", "banners")
MARKS = {"running": "…", "passed": "✓", "partial": "◐", "failed": "✗", "cancelled": "■"}


class Frame(NamedTuple):
    regions: Mapping[str, str]  # HTML by element id
    rows: Mapping[str, str]  # HTML by step key, in the table's order
    page: Mapping[str, Any]


async def updates(feed: Feed) -> AsyncIterator[bytes]:
    sent = Frame({}, {}, {})
    async for new in feed.follow(frame):
        order = list(new.rows)
        update = {
            "regions": _changed(sent.regions, new.regions),
            "rows": _changed(sent.rows, new.rows),
            "order": None if sent.page and order == list(sent.rows) else order,
            "page": new.page,
        }
        yield event("update", update)
        sent = new


def _changed(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    return {name: html for name, html in new.items() if old.get(name) != html}


def frame(document: Document) -> Frame:
    return Frame(
        {name: render(f"{name}.html", doc=document, tabs=TABS) for name in REGIONS},
        {step["key"]: _row(encode(step)) for step in document["steps"]},
        _page(document),
    )


@functools.lru_cache(maxsize=2048)
def _row(step: str) -> str:
    # The stamp makes a row change with anything in its step, which tells the browser to redraw the detail.
    return render("row.html", step=json.loads(step), stamp=zlib.crc32(step.encode()))


def _page(document: Document) -> dict[str, Any]:
    steps = document["steps"]
    status = "failed" if document["broken"] else document["status"]
    ran = sorted((step for step in steps if step["attempt"]), key=lambda step: -step["attempt"])
    failed = [step for step in ran if step["status"] in ("failed", "timed_out")]
    # The pre-check runs on every save, so it is of interest only when it fails.
    likely = [*failed, *(step for step in (*ran, *steps) if step["kind"] != "pre"), *steps]
    return {
        "title": f"{MARKS.get(status, '')} {document['skill']['name']} · solo".strip(),
        "icon": "idle" if status == "cancelled" else status,
        "status": document["status"],
        "suggested": likely[0]["key"] if likely else None,
        "failures": {step["attempt"]: step["key"] for step in failed},
        "table": {
            "titled": any(step["title"] not in ("", step["command"]) for step in steps),
            "broken": document["broken"],
        },
    }
