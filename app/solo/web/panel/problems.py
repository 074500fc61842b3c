"""The Problems tab: diagnostics in place, each host's verdict, and what the model sees."""

from collections.abc import Mapping
from typing import NamedTuple, get_args

from solo.skill.model import Diagnostic, Severity
from solo.web.panel.view import View

SHOWN = 200
CONTEXT = 100


class Problem(NamedTuple):
    diagnostic: Diagnostic
    excerpt: tuple[str, str, str] | None  # its line: before the mark, the mark, and after it


def diagnostics(view: View) -> Mapping[str, object]:
    from solo.lint.keys import hide_keys
    from solo.skill.reading import source_line

    revision = view.live.runner.state.revision

    def excerpt(found: Diagnostic) -> tuple[str, str, str] | None:
        line = found.line and source_line(revision.latest.root / found.file, found.line)
        if not line:
            return None
        text = hide_keys(view.mask(line.strip()))
        if not found.mark or found.mark not in text:
            return text[: 3 * CONTEXT], "", ""
        before, mark, after = text.partition(found.mark)
        return before[-CONTEXT:], mark[: 3 * CONTEXT], after[:CONTEXT]

    ordered = sorted(revision.report.diagnostics, key=lambda found: get_args(Severity).index(found.severity))
    return {"problems": [Problem(found, excerpt(found)) for found in ordered[:SHOWN]]}


def load(view: View) -> Mapping[str, object]:
    from solo.lint import hosts
    from solo.lint.view import view as seen_by_model

    revision = view.live.runner.state.revision
    return {
        **diagnostics(view),
        "hosts": hosts.HOSTS,
        "verdicts": revision.report.hosts,
        "seen": seen_by_model(revision.latest, view.query.get("q", "")),
    }
