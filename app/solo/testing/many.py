"""Tests many skills, in this process or in several."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from solo.errors import SoloError
from solo.skill.find import find_skills
from solo.testing.model import SkillResult

Tester = Callable[[Path], SkillResult]


def skills_under(paths: Sequence[Path]) -> list[Path]:
    """In an order that is the same on every machine, as shards need. A skill's fixtures are not skills."""
    roots: dict[str, Path] = {}
    for path in paths:
        found = find_skills(path)
        if not found:
            raise SoloError(f"No SKILL.md is in or below {path}. Start a skill with `solo init NAME`.")
        fixtures = {root / "tests" for root in found}
        skills = [root for root in found if fixtures.isdisjoint((root, *root.parents))]
        roots |= {os.path.realpath(root): root for root in skills}
    return sorted(roots.values())


def each_result(tester: Tester, roots: Sequence[Path], jobs: int) -> Generator[SkillResult, None, None]:
    """Yields results as they come. Processes, since most of a short case's time is spent in Python."""
    if jobs == 1 or len(roots) < 2:
        yield from map(tester, roots)
        return
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(min(jobs, len(roots)), context, _Worker.start) as pool:
        try:
            for future in as_completed([pool.submit(_Worker.work, tester, root) for root in roots]):
                yield future.result()
        except BaseException:
            for child in multiprocessing.active_children():
                if child.pid:
                    os.kill(child.pid, signal.SIGINT)
            pool.shutdown(cancel_futures=True)
            raise


class _Worker:
    """Ctrl-C interrupts the skill in hand just once, so that its clean-up finishes, and no other begins."""

    busy = interrupted = False

    @classmethod
    def start(cls) -> None:
        signal.signal(signal.SIGINT, cls.interrupt)

    @classmethod
    def interrupt(cls, *_: object) -> None:
        busy, cls.busy, cls.interrupted = cls.busy, False, True
        if busy:
            raise KeyboardInterrupt

    @classmethod
    def work(cls, tester: Tester, root: Path) -> SkillResult:
        if cls.interrupted:
            raise KeyboardInterrupt
        cls.busy = True
        try:
            return tester(root)
        finally:
            cls.busy = False
