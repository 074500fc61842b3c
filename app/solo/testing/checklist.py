"""The release checklist. Each item runs the skill under the condition that it asks about."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from stat import S_IMODE, S_ISREG
from typing import Literal, NamedTuple

from solo.engine.plan import CHECKS
from solo.errors import SoloError
from solo.skill.files import SKIPPED, walk
from solo.skill.load import load_skill
from solo.skill.model import Skill, Step
from solo.testing import evidence
from solo.testing.judge import label
from solo.testing.rehearsal import Rehearsal
from solo.testing.trial import perform

MARGIN = 1.5
DENIED = re.compile(r"(?im)^.*/.*(?:permission denied|read-only file system)|^.*permission denied.*/.*")
IN_OUTPUT = re.compile(
    r"""\$\{?TRAESKILL_OUTPUT\b\}?(?:"/([^\s"';|&)]+)|/([^"]+)(?<=\S)"(?!\S)|/([^\s"';|&)]+))?"""
)


class Verdict(NamedTuple):
    status: Literal["passed", "failed", "not applicable"]
    evidence: Sequence[str]


class Item(NamedTuple):
    name: str
    status: str
    evidence: Sequence[str]
    advice: bool  # it does not decide the release


def checklist(base: Rehearsal) -> Iterator[Item]:
    for name, check in ITEMS.items():
        try:
            verdict = check(base) if base.skill.steps else _moot("the skill has no commands")
        except SoloError as error:
            verdict = Verdict("failed", [str(error)])
        yield Item(name, *verdict, advice=check is logs)


def paths(base: Rehearsal) -> Verdict:
    skill = base.skill
    with tempfile.TemporaryDirectory(prefix="solo-moved-") as folder:
        moved = Path(folder).resolve() / skill.root.name
        _copy(skill, moved)
        again = Rehearsal(load_skill(moved), replace(base.options, allow_write=()))
    # Steps may read anywhere, so a path to the author's own files would still work on this machine.
    faults = [*_fixed_paths(base), *again.shortfalls]
    for attempt, text in again.seen:
        if attempt.status == "passed" and (denied := DENIED.search(text[-2000:])):
            faults.append(f"step {attempt.step_id} passed, but was denied a file: {denied[0].strip()}")
    if not faults and not again.result.confined:
        return _moot("it passes from another folder, but with no sandbox here its writes cannot be checked")
    return _judged(faults, f"passed from {moved} with writes confined to its workspace")


def least_privilege(base: Rehearsal) -> Verdict:
    if not base.skill.contract:
        return _moot("only a contract skill declares a scope")

    def emptied(skill: Skill) -> Skill:
        return replace(skill, scope=(), steps=tuple(step for step in skill.steps if step.kind == "pre"))

    sound = {attempt.step_id for attempt, _ in base.seen if attempt.status == "passed"}
    with tempfile.TemporaryDirectory(prefix="solo-empty-") as folder:
        case = replace(base.case, steps=(), files={}, project=Path(folder))
        with perform(base.skill.root, case, replace(base.options, files={}), emptied) as (runner, _):
            base.remember(runner)
            failed = next((attempt for attempt in evidence.attempts(runner) if attempt.failed), None)
    if not all(finding.met for finding in runner.state.findings):
        return _judged([f"pre_check could not run: {runner.state.ending.problem}"])
    if failed is None:
        return _judged(["pre_check passes on an empty workspace: make it test a file in `scope`"])
    if failed.step_id not in sound:
        return _judged([f"{failed.step_id} fails with the full scope too, so this proves nothing"])
    return _judged([], f"with no files in scope, {failed.step_id} exited with {failed.exit_code}")


def offline(base: Rehearsal) -> Verdict:
    for requirement in base.skill.requirements:
        if requirement.kind == "network":
            return _moot(f"it declares network use ({requirement.text})")
    if not base.result.confined:
        return _moot("with no sandbox here, the network cannot be cut")
    faults = Rehearsal(base.skill, replace(base.options, internet=False)).shortfalls
    compatibility = str(base.skill.frontmatter.get("compatibility", ""))
    mentions = re.search(r"(?i)network|internet|online|联网|网络", compatibility)
    denies = re.search(r"(?i)\b(no|not|without|offline)\b|[无不]需|离线", compatibility)
    if faults and mentions and not denies:
        return _moot(f"it declares network use (compatibility: {compatibility})")
    return _judged(faults, "passed under --no-internet")


def timeouts(base: Rehearsal) -> Verdict:
    slowest = {each.step_id: each for each, _ in sorted(base.seen, key=lambda seen: seen[0].duration_ms or 0)}
    shares = {id: (each.duration_ms or 0) / 1000 / each.timeout for id, each in slowest.items()}
    measured = {
        id: f"step {id} took {(each.duration_ms or 0) / 1000:.2f} s, and its timeout is {each.timeout} s"
        for id, each in slowest.items()
    }
    faults = [f"{measured[id]}: less than {MARGIN} times that" for id in shares if shares[id] * MARGIN > 1]
    if faults or base.shortfalls:
        return Verdict("failed", faults or ["the steps were not all measured in a passing run"])
    proofs = [f"closest: {measured[max(shares, key=shares.__getitem__)]}"] if shares else []
    for step in base.skill.steps:
        if step.on_failure == "skip":
            broken = _force_timeout(base, step)
            outcome = f"{broken} failed" if broken else "the run still passed"
            (faults if broken else proofs).append(f"with {label(step)} forced to time out, {outcome}")
    return _judged(faults, *proofs)


def environment(base: Rehearsal) -> Verdict:
    tools = [each for each in base.findings if each.variable and base.skill.contract]
    if not tools:
        return _moot("`requires` names no tool that has a version")
    faults, proofs = [], []
    for tool in [each for each in tools if each.requirement.operator] or tools:
        wrong = "99999.0.0" if tool.requirement.operator in ("<", "<=") else "0.0.0"
        case = replace(base.case, steps=(), env={**base.case.env, str(tool.variable): wrong})
        with perform(base.skill.root, case, base.options, _harmless) as (runner, _):
            ran, problem = evidence.attempts(runner), runner.state.ending.problem
        flag = f"--env {tool.variable}={wrong}"
        if any(attempt.kind not in CHECKS for attempt in ran):
            faults.append(
                f"step 1 started with {flag}: give `{tool.requirement.text}` a version in `requires`"
            )
        else:
            proofs.append(f"{flag} was stopped before step 1: {problem or f'{ran[-1].step_id} failed'}")
    return _judged(faults, *proofs)


def outputs(base: Rehearsal) -> Verdict:
    checks = [step for step in base.skill.steps if step.kind == "post" and step.expected_exit_code == 0]
    wanted = [
        re.sub(r"\$\{?\w+\}?", "*", "".join(match).rstrip("/")) or "*"
        for step in checks
        for part in re.split(r"&&|\|\||[;\n]", step.command)
        if not re.search(r"(?:^|\s)!\s", part)  # names what must be absent
        for match in IN_OUTPUT.findall(part)
    ]
    if not wanted:
        return _moot("no post_check names a file in $TRAESKILL_OUTPUT")
    faults: list[str] = []
    proofs: dict[str, int] = {}
    for glob in dict.fromkeys(wanted):
        found = {name: entry for name, entry in base.outputs.items() if _covers(glob, name)}
        faults += [] if found else [f"the output folder has no {glob}"]
        proofs |= {name: S_IMODE(entry.mode) for name, entry in found.items() if S_ISREG(entry.mode)}
    faults += [f"{name} has mode {mode:o}, not 644" for name, mode in proofs.items() if mode != 0o644]
    if not faults and not base.passed:
        faults.append("no whole run passed")
    return _judged(faults, *(f"{name} is there, with mode 644" for name in proofs))


def logs(base: Rehearsal) -> Verdict:
    failed = [(attempt, text) for attempt, text in base.seen if attempt.status == "failed"]
    faults = [f"step {each.step_id} failed and printed no cause" for each, text in failed if not text.strip()]
    # An ordinary skill's output is data for an agent, and a prefix would only spoil it.
    for attempt, text in base.seen if base.skill.contract else ():
        prefix = "ERROR:" if attempt.failed else "INFO:"
        if text.strip() and prefix not in text and (attempt.failed or attempt.kind not in CHECKS):
            faults.append(f"step {attempt.step_id} printed no line with {prefix}")
    causes = [f"step {each.step_id} failed with: {each.error_line}" for each, _ in failed]
    printed = base.skill.contract and any(text.strip() for _, text in base.seen)
    if not (faults or failed or printed):
        return _moot("no step printed anything" if base.skill.contract else "no case makes a step fail")
    prefixed = ["what the steps printed has INFO: and ERROR: prefixes"] * printed
    return _judged(list(dict.fromkeys(faults)), *dict.fromkeys(causes), *prefixed)


ITEMS: dict[str, Callable[[Rehearsal], Verdict]] = {
    "paths": paths,
    "least privilege": least_privilege,
    "offline": offline,
    "timeouts": timeouts,
    "environment": environment,
    "outputs": outputs,
    "logs": logs,
}


def _moot(reason: str) -> Verdict:
    return Verdict("not applicable", [reason])


def _judged(faults: Sequence[str], *proofs: str) -> Verdict:
    return Verdict("failed", faults) if faults else Verdict("passed", proofs)


def _covers(glob: str, name: str) -> bool:
    return fnmatchcase(name, glob) or fnmatchcase(name, f"{glob}/*")


def _copy(skill: Skill, target: Path) -> None:
    """Links are replaced by what they lead to, since a relative one would dangle."""
    for prefix, names in walk(skill.root):
        (target / prefix).mkdir()
        for name in filter(lambda name: (skill.root / name).is_file(), [prefix + each for each in names]):
            shutil.copy2(skill.root / name, target / name)
    for name in SKIPPED.intersection(os.listdir(skill.root)):
        if not (target / name).exists():
            (target / name).symlink_to(skill.root / name)


def _fixed_paths(base: Rehearsal) -> Iterator[str]:
    skill = base.skill
    places = [str(path) for path in (skill.root, base.options.project, Path.home()) if path and path.name]
    pattern = re.compile(rf"(?<![\w.}}/)-])({'|'.join(map(re.escape, places))})(?![\w-])")
    texts = {f"step {step.id}": step.command for step in skill.steps}
    for script in {script for step in skill.steps for script in step.scripts}:
        texts[script] = (skill.root / script).read_text(errors="replace")
    for where, text in sorted(texts.items()):
        if match := pattern.search(text):
            yield f"{where} names {match[1]}, a folder of this machine"


def _harmless(skill: Skill) -> Skill:
    """Whether step 1 starts is all that counts, so nothing real runs under a wrong version."""
    first = next(step for step in skill.steps if step.kind not in CHECKS)
    checks = [step for step in skill.steps if step.kind == "pre"]
    return replace(skill, steps=(*checks, replace(first, command="true", template=None)))


def _force_timeout(base: Rehearsal, slow: Step) -> str | None:
    """Returns what then failed, if anything."""

    def hanging(skill: Skill) -> Skill:
        steps = [
            replace(s, command="sleep 60", template=None, timeout=1) if s.id == slow.id else s
            for s in skill.steps
        ]
        return replace(skill, steps=tuple(steps))

    case = replace(base.case, steps=tuple(each for each in base.case.steps if each.stdin is not None))
    with perform(base.skill.root, case, base.options, hanging) as (runner, _):
        if runner.document()["status"] == "passed":
            return None
        steps = [runner.plan(each.step_id).step for each in evidence.attempts(runner) if each.failed]
        return next((label(step) for step in steps if step.on_failure != "skip"), "the run")
