"""Names the likely cause of a failed step, and the fix. The first cause that answers wins."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from solo.engine import mistakes
from solo.engine.failure import Failure, Hint, error_line
from solo.sandbox.request import OUTPUT_LIMIT
from solo.workspace.scope import Scope

__all__ = ["Failure", "Hint", "error_line", "explain"]

# Every shell has these, and solo's own must never reach a step.
_NEVER_OFFERED = r"_|SOLO_\w+|(OLD)?PWD|SHLVL|SHELL|(COLOR)?TERM\w*|COLUMNS|LINES|HOSTNAME|PS\d|IFS|LS_COLORS"
_OFFLINE = (
    r"(?i)network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|name or service not known"
    r"|could(n't| not) (resolve host|connect)|unable to resolve host|failed to (connect|establish)"
    r"|network (connectivity is|was) disabled|fetch failed|connect(ion)? ?error|nodename nor servname"
    r"|UnknownHostException|dial (tcp|udp)"
)


def explain(failure: Failure) -> Hint | None:
    if failure.ending == "timed_out":
        return _timeout(failure)
    if failure.ending == "output_limit":
        text = f"It printed over {OUTPUT_LIMIT >> 30} GiB, the limit for one step. Look for an endless loop."
        return Hint("output-limit", text)
    if failure.ending != "exited":
        return None
    return next(filter(None, (cause(failure) for cause in _CAUSES)), None)


def _timeout(f: Failure) -> Hint:
    fix = f"raise its `timeout` in {f.skill.file}" if f.skill.contract else "pass --timeout SECONDS"
    offline = _network(f)  # it may have been retrying
    return offline or Hint(
        "timeout",
        f"It was stopped at its timeout of {f.step.timeout} s. If it needs longer, {fix}. "
        "A server or a watcher never ends by itself.",
    )


def _denied_write(f: Failure) -> Hint | None:
    pattern = r"(?i)permission denied(?! \(publickey)|EACCES|operation not permitted|EPERM"
    for path in f.paths(pattern) if f.confined else ():
        real = Path(os.path.realpath(path))
        nearest = next(each for each in (real, *real.parents) if os.path.lexists(each))
        if any(real.is_relative_to(os.path.realpath(each)) for each in f.writable):
            continue
        if real.is_relative_to(f.workspace / "skill"):
            why, fix = "the skill's own files are read-only for declared steps", ""
        elif real == nearest and not os.access(real, os.R_OK):
            continue  # reads are open, so this was the file's own mode
        else:
            helps = os.access(nearest, os.W_OK) and nearest != nearest.parent
            why, fix = "it is outside the workspace", f" To allow it, pass --allow-write {nearest}." * helps
        folders = "A step may write to its working folder, $TRAESKILL_TMP and $TRAESKILL_OUTPUT."
        return Hint("denied-write", f"The sandbox denied a write to {f.name(path)}: {why}. {folders}{fix}")
    return None


def _network(f: Failure) -> Hint | None:
    silent_curl = "curl" in f.words and f.exit_code in (6, 7)
    if f.network or not (silent_curl or f.find(_OFFLINE)):
        return None
    return Hint(
        "network",
        "It tried to use the network, which was off for this step. "
        "Allow it in the panel, or pass --internet in place of any --no-internet.",
    )


def _absent_file(f: Failure) -> Hint | None:
    work = f.workspace / "work"
    reported = f.paths(r"(?i)no such file|not found|ENOENT|(cannot|can't) (open|find|cd)|not exist|不存在")
    for path in (*reported, *map(f.path, f.words)):
        if not path.is_relative_to(work) or os.path.lexists(path):
            continue
        name, original = f.name(path), f.project / path.relative_to(work)
        if f.skill.scope and os.path.exists(original) and not Scope(f.skill.scope).takes(name):
            glob = f"{name}/**" if original.is_dir() else name
            text = f"{name} is in the project, but outside the skill's `scope`, so steps cannot see it."
            return Hint("outside-scope", f'{text} Add "{glob}" to `scope`.')
        if name in f.skill.files and not os.path.exists(original):
            text = f"{name} is in the skill, not in the project."
            return Hint("skill-file", f'{text} Write "$SKILL_DIR/{name}".')
        if name in f.words[1:] and name in f.output and os.path.exists(name) and not os.path.exists(original):
            text = f"{name} is in the folder where you started solo, but not in the workspace."
            return Hint("outside-project", f"{text} Add it with --file {name}, or pass --project .")
    return None


def _prompt(f: Failure) -> Hint | None:
    if f.find(r"/dev/tty.*(No such device|not configured)", r"(?i)\bnot a (tty|terminal)\b"):
        text = "It wants a terminal, and steps have none. Give it the answer by a flag instead."
        return Hint("prompt", text)
    shell = "\n".join([f.command, *(text for path, text in f.scripts.items() if path.suffix in (".sh", ""))])
    reads = f.exit_code == 1 and re.search(r"(?m)(?:^|;|&&)[ \t]*read [^<\n]*$", shell)
    waiting = not f.output.endswith("\n")  # a prompt leaves its line open
    if f.find(r"^EOFError: EOF when reading|^EOFError$|Aborted!$|\w+\(sys\.stdin") or (reads and waiting):
        return Hint(
            "prompt",
            "It read from stdin, which is closed unless you supply it. Give it text in the panel or with "
            "--stdin FILE. An agent cannot answer a prompt either, so a flag is safer.",
        )
    return None


def _variable_in_error(f: Failure) -> Hint | None:
    line = error_line(f.output) or ""
    source = "\n".join([f.command, *f.scripts.values()])
    names = [name for name in re.findall(r"\w{2,}", line, re.ASCII) if "_" in name or name in source]
    if hint := _unpassed(f, names):
        return hint
    match = f.find(r"(\w+): (?:parameter (?:null or )?not set|unbound variable)") or (
        f.find(r"environ\[|<frozen os>") and f.find(r"^KeyError: '(\w+)'")
    )
    if match and not match[1].isdigit() and match[1] not in f.env:
        return Hint("unset-variable", f"{match[1]} is not set. Pass it with --env {match[1]}=VALUE.")
    return None


def _variable_in_source(f: Failure) -> Hint | None:
    use = r"""(?:\$\{?|(?:environ|getenv|env|ENV)(?:\.get)?[.(\[]["']?)(\w+)"""
    return _unpassed(f, re.findall(use, "\n".join([f.command, *f.scripts.values()])))


def _unpassed(f: Failure, names: list[str]) -> Hint | None:
    for name in names:
        if os.environ.get(name) and name not in f.env and not re.fullmatch(_NEVER_OFFERED, name):
            text = f"The step uses {name}, which is set in your shell, but steps get only what you pass."
            return Hint("unpassed-variable", f"{text} Pass it with --env {name}.", name)
    return None


_CAUSES: tuple[Callable[[Failure], Hint | None], ...] = (
    mistakes.not_executable,
    mistakes.unusable_script,
    mistakes.bashism,
    mistakes.command_not_found,
    _denied_write,
    _network,
    mistakes.missing_module,
    mistakes.rejected_flag,
    _variable_in_error,
    _absent_file,
    _prompt,
    _variable_in_source,
)
