"""Rereads the user's files and decides whether that makes a new revision. It executes nothing."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from solo.engine import install
from solo.engine.environment import passed_layer, recorded_shell, secret_values, shell_layer, values_of
from solo.engine.options import Options
from solo.engine.plan import digest
from solo.engine.revision import Revision
from solo.errors import SoloError
from solo.history.database import History
from solo.skill.identity import carry_keys
from solo.skill.load import load_skill
from solo.skill.model import Skill
from solo.skill.resolve import Context, resolve
from solo.workspace.names import is_quiet_path
from solo.workspace.sources import Sources, edits
from solo.workspace.store import Store
from solo.workspace.tree import Checkpoint

# No step's result depends on the skill's text or on its saved test cases.
PROSE = r"(?:(?i:SKILL\.md)|tests|tests/solo\.yaml|tests/solo(?:/.*)?)"


class _Scan(NamedTuple):
    source: Checkpoint
    watched: tuple[Checkpoint, ...]
    changed: list[str]  # since the previous revision


class Reader:
    def __init__(
        self,
        root: Path,
        options: Options,
        history: History,
        store: Store,
        edit: Callable[[Skill], Skill] | None,
    ) -> None:
        self._root, self._history, self._edit = root, history, edit
        self._project = options.project or root
        self._sources = Sources(store, root, self._project)
        self._watched = [Sources(store, path) for path in options.watch_paths]
        inside = f"{root.relative_to(self._project)}/" if self._project in root.parents else ""
        copies = ["skill/", f"work/{inside}"] if inside or self._project == root else ["skill/"]
        self._is_prose = re.compile(f"(?:{'|'.join(map(re.escape, copies))}){PROSE}").fullmatch
        self._is_prose_edit = re.compile(f"(?:{re.escape(inside)})?{PROSE}").fullmatch
        self._placed: tuple[Skill, Options, dict[str, Path]] | None = None

    def first(self, options: Options) -> Revision:
        return self._read(options, None, fresh=True)

    def again(self, previous: Revision, options: Options, fresh: bool = False) -> Revision:
        """Returns `previous` itself if nothing has changed. Its number rises only for a save."""
        try:
            scanned = self._scan(previous.skill, options, previous, fresh)
            if (
                previous.problem == _problem(previous.latest)
                and not scanned.changed
                and passed_layer(options) == previous.passed
                and options == previous.options
            ):
                # A tool may have been installed since, which no watched file shows.
                waiting = fresh and any(plan.resolved.readiness == "needs_tool" for plan in previous.plans)
                if waiting or scanned.source is not previous.source:
                    return replace(previous, source=scanned.source)
                return previous
            return self._read(options, previous, fresh, scanned)
        except SoloError as error:
            if options != previous.options:
                raise
            if previous.problem == str(error):
                return previous
            number = previous.number + 1
            return replace(previous, number=number, at=time.time(), problem=str(error), changed=())

    def _read(
        self,
        options: Options,
        previous: Revision | None,
        fresh: bool,
        scanned: _Scan | None = None,
    ) -> Revision:
        latest = self._load(options, previous)
        skill = previous.skill if previous and latest.broken else latest
        if not (scanned and previous and _scope(skill) == _scope(previous.skill) and not options.files):
            scanned = self._scan(skill, options, previous, fresh)
        source, watched, changed = scanned
        edited = tuple(path for path in changed if not self._is_prose_edit(path))
        saved = previous is None or options == previous.options
        passed = passed_layer(options)
        if previous and options.shell == previous.options.shell:
            allowed = previous.allowed
        else:
            allowed = recorded_shell(options.shell) if options.shell else shell_layer()
        if previous and (passed, options.values) == (previous.passed, previous.options.values):
            secrets = previous.secrets
        else:
            # Checkpoints may still hold a secret that is no longer passed.
            earlier = [(name, os.environ.get(name, "")) for name in options.withheld]
            secrets = secret_values([*values_of(allowed | passed).items(), *options.values.items(), *earlier])
            secrets = tuple(sorted({*secrets, *(previous.secrets if previous else ())}))
        return Revision(
            number=(previous.number if previous else 0) + saved,
            at=previous.at if previous and not saved else time.time(),
            skill=skill,
            latest=latest,
            problem=_problem(latest),
            options=options,
            allowed=allowed,
            passed=passed,
            secrets=secrets,
            source=source,
            watched=watched,
            files=digest([self._contents(checkpoint) for checkpoint in (source, *watched)]),
            changed=previous.changed if previous and not saved else tuple(changed),
            edited=edited,
            added=previous.added if previous else (),
            notices=(self._sources.notice,) if self._sources.notice else (),
            dependencies=install.dependencies(skill),
            python=install.environment(skill),
        )

    def _load(self, options: Options, previous: Revision | None) -> Skill:
        skill = load_skill(self._root)
        if self._edit:
            skill = self._edit(skill)
        if skill.broken:
            return skill
        known = self._history.known_steps(self._root)
        earlier = previous.skill.steps if previous and not previous.skill.broken else known
        steps = carry_keys(skill.steps, earlier)
        now, before = ([(step.key, step.command) for step in each] for each in (steps, known))
        if now != before and not options.isolated:
            self._history.save_known_steps(self._root, steps)
        if options.timeout and not skill.contract:
            steps = tuple(replace(step, timeout=options.timeout) for step in steps)
        return replace(skill, steps=steps)

    def _scan(self, skill: Skill, options: Options, previous: Revision | None, fresh: bool) -> _Scan:
        source = self._sources.scan(_scope(skill), self._place(skill, options), fresh=fresh)
        watched = tuple(sources.scan() for sources in self._watched)
        return _Scan(source, watched, _changes(previous, source, watched) if previous else [])

    def _place(self, skill: Skill, options: Options) -> dict[str, Path]:
        """A file added by its bare name goes where the steps look for a file of that name."""
        if not options.files:
            return {}
        if not (self._placed and self._placed[0] is skill and self._placed[1] is options):
            context = Context(
                options.values, (), lambda path: (self._project / path).exists(), lambda _: True
            )
            wanted = {path for step in skill.steps for path in resolve(skill, step, context).missing_files}
            places = {
                path: options.files[name]
                for path in map(os.path.normpath, wanted)
                if (name := os.path.basename(path)) in options.files and not path.startswith(("/", "../"))
            }
            self._placed = skill, options, places | dict(options.files)
        return self._placed[2]

    def _contents(self, checkpoint: Checkpoint) -> list[tuple[str, int, str]]:
        return sorted(
            (path, entry.mode, entry.digest)
            for path, entry in checkpoint.entries.items()
            if not self._is_prose(path) and not is_quiet_path(path)
        )


def _scope(skill: Skill) -> tuple[str, ...] | None:
    """A broken skill's scope cannot be trusted, and nothing of it will run."""
    return (skill.file,) if skill.broken else skill.scope


def _changes(previous: Revision, source: Checkpoint, watched: tuple[Checkpoint, ...]) -> list[str]:
    pairs = zip((previous.source, *previous.watched), (source, *watched), strict=True)
    return [path for old, new in pairs for path in edits(old, new)]


def _problem(skill: Skill) -> str | None:
    if not skill.broken:
        return None
    fault = next(diagnostic for diagnostic in skill.diagnostics if diagnostic.severity == "error")
    return f"{fault.file}{f':{fault.line}' if fault.line else ''}: {fault.message}"
