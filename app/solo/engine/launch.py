"""The files, environment and sandbox policy that a step starts with."""

import functools
import os
import shutil
import sys
from pathlib import Path

from solo.engine.environment import Layer, folder_layer, layer
from solo.engine.plan import CONTRACT, Trail
from solo.engine.requirements import Finding
from solo.engine.revision import Revision
from solo.engine.session import Session
from solo.engine.state import State
from solo.home import state_folder
from solo.sandbox.request import Policy
from solo.sandbox.tools import credential_folders, tool_environment
from solo.skill.model import Step
from solo.workspace.rebase import rebase
from solo.workspace.slot import Workspace
from solo.workspace.tree import Checkpoint

OWN_PYTHON = ("prompt", "tool", "mcp")  # kinds of step whose command is solo's own


def starting_files(session: Session, trail: Trail) -> Checkpoint:
    """The result of the earlier steps, with the edits that the user has saved since."""
    store, source, last = session.store, session.state.revision.source, trail.last
    if last is None or last.after is None:
        return source
    made = store.load(last.after)
    return made if last.source == source.id else rebase(store, made, store.load(last.source), source)


def has_network(session: Session, step: Step, chosen: bool) -> bool:
    """What the user chose has the network. What solo or a model chose does not, until it is allowed."""
    options = session.options
    if options.internet is not None:
        return options.internet
    return step.key in options.online or (chosen and step.kind != "agent")


def environment(state: State, workspace: Workspace, step: Step, network: bool) -> Layer:
    return _environment(state.revision, state.findings, workspace, network, step.kind in OWN_PYTHON)


@functools.lru_cache(maxsize=1)  # one step after another gets the same
def _environment(
    revision: Revision, findings: tuple[Finding, ...], workspace: Workspace, network: bool, python: bool
) -> Layer:
    own = tool_environment(cache_folder(), workspace.tmp, network)
    # Without a ceiling, git in a copy that has no .git would climb to a repository around solo's state.
    own["GIT_CEILING_DIRECTORIES"] = str(workspace.root)
    if python:
        own["SOLO_PYTHON"] = sys.executable
    found = {each.variable: each.found for each in findings if each.variable and each.found}
    variables = (
        revision.shell
        | layer(own, "solo")
        | folder_layer(workspace.skill, workspace.tmp, workspace.out)
        | layer(found, "requires")
        | revision.passed
    )
    return dict(sorted(variables.items()))


def policy(state: State, workspace: Workspace, step: Step, network: bool, port: int | None = None) -> Policy:
    allowed = state.revision.options.allow_write
    writable = (workspace.work, workspace.tmp, workspace.out, cache_folder(), *allowed)
    if step.kind not in CONTRACT:
        writable += (workspace.skill,)
    return Policy(writable, network, port, credential_folders() if step.kind == "agent" else ())


def shell(step: Step) -> tuple[str, str]:
    """Its name and its path. Declared steps run under dash where there is one, so a bashism fails now."""
    if step.kind in CONTRACT:
        return "sh", _find("dash") or "/bin/sh"
    return "bash", _find("bash") or "/bin/bash"


def cache_folder() -> Path:
    return _cache_folder(os.environ.get("SOLO_HOME"))


@functools.cache
def _cache_folder(_home: str | None) -> Path:
    folder = state_folder() / "cache"
    folder.mkdir(exist_ok=True)
    return folder


_find = functools.cache(shutil.which)
