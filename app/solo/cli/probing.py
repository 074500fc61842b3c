"""`solo validate --probe`: holds each skill's requirements to this machine."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from solo.engine.environment import shell_layer, values_of
from solo.engine.requirements import Prober
from solo.home import state_folder
from solo.lint.requirements import openclaw_requirements
from solo.sandbox.client import Sandbox
from solo.skill.model import Diagnostic, Requirement, Skill


@contextmanager
def prober() -> Iterator[Callable[[Skill], list[Diagnostic]]]:
    shell = values_of(shell_layer())
    with tempfile.TemporaryDirectory(dir=state_folder()) as folder, closing(Sandbox(Path(folder))) as sandbox:
        machine = Prober(sandbox.run, Path(folder))

        def probe_one(skill: Skill, wanted: Requirement, code: str) -> Diagnostic:
            # A variable is only looked up; a program is run, so it gets the allow-list alone.
            (finding,) = machine.check([wanted], shell if wanted.kind == "tool" else os.environ)
            if finding.met:
                return Diagnostic("requirement-met", "note", skill.file, wanted.line, finding.message)
            message = f"{wanted.text}: not set in your shell" if wanted.kind == "env" else finding.message
            return Diagnostic(code, "error", skill.file, wanted.line, message)

        yield lambda skill: [
            *(probe_one(skill, wanted, "unmet-requirement") for wanted in skill.requirements),
            *(probe_one(skill, wanted, "openclaw-unmet") for wanted in openclaw_requirements(skill)),
        ]
