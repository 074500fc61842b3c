"""The state document: the one JSON view that the panel, the API, the CLI and MCP all show."""

from typing import Any

from solo.engine.options import holds_secret
from solo.engine.plan import CONTRACT
from solo.engine.revision import Revision
from solo.engine.state import State
from solo.engine.verdict import Row, rows, verdict
from solo.history.records import Attempt
from solo.secrets import mask
from solo.skill.model import Input

RESULT = (
    "exit_code",
    "duration_ms",
    "error_line",
    "hint",
    "cause",
    "number",
    "started_at",
    "confined",
    "network",
)


def document(state: State) -> dict[str, Any]:
    revision, skill = state.revision, state.revision.skill
    table = rows(state)
    status, counts, summary = verdict(state, table)
    made: set[str] = set()
    steps = []
    for row in table:
        steps.append(_step(state, row, made))
        if row.result:
            made.update(path for path, kind in row.result.changes if kind != "deleted")
    return {
        "skill": {
            "name": skill.name,
            "description": skill.description,
            "version": skill.version,
            "path": str(skill.root),
            "contract": skill.contract,
        },
        "project": str(revision.project),
        "revision": revision.number,
        "reload": {"at": revision.at, "changed": list(revision.changed[:20]), "count": len(revision.changed)},
        "status": status,
        "activity": state.activity,
        "counts": counts,
        "summary": summary,
        "problem": revision.problem or state.ending.problem,
        "broken": revision.problem is not None,
        "offers": ["run"] if state.ending.offer or (counts["reused"] and not state.activity) else [],
        "confined": state.confined,
        "network": {True: "on", False: "off", None: "auto"}[revision.options.internet],
        "installable": bool(revision.dependencies) and revision.python is None,
        "dependencies": list(revision.dependencies),
        "files": sorted(revision.options.files),
        "notices": list(revision.notices),
        "requirements": [
            {
                "text": finding.requirement.text,
                "kind": finding.requirement.kind,
                "names": list(finding.requirement.names),
                "met": finding.met,
                "found": finding.found,
                "message": mask(finding.message, revision.secrets),
            }
            for finding in state.findings
        ],
        "diagnostics": [vars(diagnostic) for diagnostic in revision.report.diagnostics],
        "steps": steps,
    }


def _step(state: State, row: Row, made: set[str]) -> dict[str, Any]:
    revision, step, resolved = state.revision, row.plan.step, row.plan.resolved
    if made.intersection(resolved.missing_files):
        resolved = revision.resolve(
            step, lambda path: path in made or f"work/{path}" in revision.source.entries
        )
    attempt = state.active.get(step.key) or row.result
    return {
        "id": step.id,
        "key": step.key,
        "kind": step.kind,
        "title": mask(step.title, revision.secrets),
        "command": mask(step.command, revision.secrets),
        "final_command": mask(resolved.command, revision.secrets),
        "rewrites": [[mask(text, revision.secrets) for text in pair] for pair in resolved.rewrites],
        "scripts": list(step.scripts),
        "line": step.line,
        "end_line": step.end_line,
        "variant": step.variant,
        "shell": "sh" if step.kind in CONTRACT else "bash",
        "working_dir": step.working_dir,
        "timeout": step.timeout,
        "readiness": resolved.readiness,
        "reason": resolved.reason and mask(resolved.reason, revision.secrets),
        "inputs": [each.name for each in resolved.inputs],
        "fields": [_field(each, revision) for each in resolved.inputs],
        "unfilled": list(resolved.unfilled),
        "missing_files": [mask(path, revision.secrets) for path in resolved.missing_files],
        "stdin": row.plan.stdin is not None,
        "status": attempt.status if attempt else "skipped" if step.key in state.skipped else "idle",
        "stale": row.stale and attempt is row.result,
        "attempt": attempt and attempt.id,
        **{name: attempt and getattr(attempt, name) for name in RESULT},
        "preview": attempt.preview if attempt else "",
        "output_bytes": attempt.output_bytes if attempt else 0,
        "notes": list(attempt.notes) if attempt else [],
        "changes": [change._asdict() for change in attempt.changes] if attempt else [],
        "change_counts": dict(attempt.change_counts) if attempt else {},
        "usage": list(attempt.usage) if attempt else [],
        "offers": _offers(state, attempt) if attempt else [],
    }


def _field(wanted: Input, revision: Revision) -> dict[str, Any]:
    value = revision.options.values.get(wanted.name)
    secret = value is not None and holds_secret(wanted.name, value, revision.secrets)
    return vars(wanted) | {
        "choices": list(wanted.choices),
        "value": None if secret else value,
        "secret": secret,
    }


def _offers(state: State, attempt: Attempt) -> list[dict[str, str]]:
    """One-click fixes. Each action is a method of Live."""
    revision = state.revision
    offers = [{"action": "run_to", "label": "Run up to here"}] if attempt.missing or attempt.outdated else []
    if attempt.failed and not attempt.network and revision.options.internet is None:
        offers += [{"action": "allow_network", "label": "Allow network"}] * (attempt.hint_code == "network")
    if (name := attempt.hint_variable) and name not in revision.passed:
        offers.append({"action": "pass_variable", "label": f"Pass {name}", "name": name})
    if attempt.hint_code == "missing-module" and revision.dependencies and revision.python is None:
        offers.append({"action": "install", "label": "Install dependencies"})
    return offers
