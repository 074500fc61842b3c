import functools
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from solo.cli.diagnostics import printable
from solo.cli.options import json_option, paths_argument, print_json, run_options
from solo.engine.options import Options
from solo.errors import SoloError
from solo.testing.junit import junit
from solo.testing.many import each_result, skills_under
from solo.testing.model import CASE_FILE, CaseResult, SkillResult
from solo.testing.suite import run_suite

COLOURS = {"passed": "green", "failed": "red", "updated": "cyan"}
SHOWN_STEPS = 10
HOW_TO_ADD = f"run a step in the panel and click Save as test, or write it in {CASE_FILE}."
UNTESTED_HINT = f"hint: a case can give an untested step what it needs. To add one, {HOW_TO_ADD}"


def _shard(context: click.Context, parameter: click.Parameter, text: str | None) -> slice | None:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text or "")
    if text is not None and not (match and 1 <= int(match[1]) <= int(match[2])):
        raise click.BadParameter("write K/N with K from 1 to N, such as 2/4.")
    return slice(int(match[1]) - 1, None, int(match[2])) if match else None


@click.command()
@paths_argument
@click.option("--case", "only", multiple=True, metavar="TEXT", help="Run only cases with this in their name.")
@click.option("--update", is_flag=True, help="Make the cases expect what the steps now give.")
@click.option("--jobs", "-j", type=click.IntRange(1), default=1, metavar="N", help="Test N skills at once.")
@click.option("--shard", callback=_shard, metavar="K/N", help="Test only the Kth of N shares of the skills.")
@click.option("--junit", "report", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML.")
@run_options
@json_option
def command(
    paths: list[Path],
    only: tuple[str, ...],
    update: bool,
    jobs: int,
    shard: slice | None,
    report: Path | None,
    options: Options,
    as_json: bool,
) -> int:
    """Run the cases in tests/solo.yaml and the transcripts in SKILL.md, for every skill at or below PATH.

    A skill with no cases has its ready steps run. Steps that nothing ran are counted as untested.
    """
    roots = skills_under(paths)[shard or slice(None)]
    if report:
        report.parent.mkdir(parents=True, exist_ok=True)
    tester = functools.partial(run_suite, options=options, update=update, only=only)
    results: list[SkillResult] = []
    failed = 0
    _progress(f"0/{len(roots)} skills")
    with closing(each_result(tester, roots, jobs)) as coming:
        for result in coming:
            results.append(result)
            failed += result.status == "failed"
            _progress("")
            if not as_json:
                show(result, f"[{len(results)}/{len(roots)}] " * (len(roots) > 1))
            _progress(f"{len(results)}/{len(roots)} skills, {failed} failed")
    _progress("")
    results.sort(key=lambda result: result.root)
    if report:
        report.write_bytes(junit(results))
    counts = tally(results)
    if only and not shard and not any(result.cases for result in results):
        raise SoloError(f"No case has {' or '.join(map(repr, only))} in its name.")
    # A shard may well hold only skills that have nothing to run.
    idle = not shard and counts["untested"] and not (counts["passed"] or counts["updated"] or failed)
    if as_json:
        print_json({"counts": counts, "skills": [describe(result) for result in results]})
    else:
        click.echo(summary(counts) + ". Nothing could run." * bool(idle))
        if update and not any(case.file == CASE_FILE for result in results for case in result.cases):
            click.echo(f"hint: there is no case to update. To add one, {HOW_TO_ADD}", err=True)
        elif counts["untested"] and not only:
            click.echo(UNTESTED_HINT, err=True)
    return 1 if failed or idle else 0


def tally(results: Sequence[SkillResult]) -> dict[str, int]:
    """Of cases, but `untested` counts steps."""
    cases = Counter(case.status for result in results for case in result.cases)
    counts: dict[str, int] = {status: cases[status] for status in ("passed", "failed", "updated", "skipped")}
    return counts | {"untested": sum(len(result.untested) for result in results)}


def summary(counts: dict[str, int]) -> str:
    nouns = {"untested": "step untested" if counts["untested"] == 1 else "steps untested"}
    parts = [f"{count} {nouns.get(name, name)}" for name, count in counts.items() if count]
    return ", ".join(parts) or "no cases"


def describe(result: SkillResult) -> dict[str, Any]:
    def case(each: CaseResult) -> dict[str, Any]:
        failures = [{"message": f.message, "detail": f.detail, "line": f.line} for f in each.failures]
        return vars(each) | {"seconds": round(each.seconds, 3), "failures": failures}

    return {
        "name": result.name,
        "path": str(result.root),
        "status": result.status,
        "confined": result.confined,
        "cases": list(map(case, result.cases)),
        "untested": [step._asdict() for step in result.untested],
    }


def show(result: SkillResult, prefix: str = "") -> None:
    note = "" if result.confined else " (not confined)"
    title = click.style(printable(result.name), bold=True)
    empty = "" if result.cases or result.untested else ": no commands to test"
    click.echo(f"{prefix}{title}{note}{empty}")
    for case in result.cases:
        reason = f": {printable(case.reason)}" if case.reason else ""
        click.echo(f"  {badge(case.status)} {printable(case.name)}{reason}")
        for note in case.notes:
            click.echo(f"    note: {printable(note)}")
        for failure in case.failures:
            place = f"{os.path.relpath(result.root / case.file)}:{failure.line or case.line or 1}"
            click.echo(printable(f"    {place}: {failure.message}"))
            is_diff = failure.detail.startswith("--- expected")
            for line in failure.detail.splitlines():
                colour = {"-": "red", "+": "green"}.get(line[:1]) if is_diff else None
                click.secho(f"      {printable(line)}", fg=colour)
    for step in result.untested[:SHOWN_STEPS]:
        click.echo(f"  {badge('untested')} " + printable(f"step {step.id} ({step.title}): {step.reason}"))
    if (more := len(result.untested) - SHOWN_STEPS) > 0:
        click.echo(f"  {badge('untested')} and {more} more")


def badge(status: str, width: int = 8) -> str:
    return click.style(status.ljust(width), fg=COLOURS.get(status, "yellow"))


def _progress(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{text}", err=True, nl=False)
