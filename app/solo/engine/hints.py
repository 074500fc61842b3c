"""Names the likely cause of a failed step, and the fix. The first cause that answers wins."""

import difflib
import os
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from solo.engine import install
from solo.engine.failure import Failure, error_line
from solo.sandbox.request import OUTPUT_LIMIT
from solo.workspace.scope import Scope

__all__ = ["Failure", "Hint", "error_line", "explain"]

_PACKAGES = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "fitz": "pymupdf",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
} | {module: f"python-{module}" for module in ("dateutil", "docx", "dotenv", "frontmatter", "pptx")}
# Every shell has these, and solo's own must never reach a step.
_NEVER_OFFERED = r"_|SOLO_\w+|(OLD)?PWD|SHLVL|SHELL|(COLOR)?TERM\w*|COLUMNS|LINES|HOSTNAME|PS\d|IFS|LS_COLORS"
_OFFLINE = (
    r"(?i)network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|name or service not known"
    r"|could(n't| not) (resolve host|connect)|unable to resolve host|failed to (connect|establish)"
    r"|network (connectivity is|was) disabled|fetch failed|connect(ion)? ?error|nodename nor servname"
    r"|UnknownHostException|dial (tcp|udp)"
)
_BASH_ONLY = (
    r": \d+: (\[\[|source|function|declare|typeset|pushd|popd|shopt|let|mapfile|readarray): not found",
    r": \d+: (?:\S+: )?(Bad substitution|Illegal option -.*)",
    r': \d+: Syntax error: ("\(" unexpected|redirection unexpected|Bad for loop variable)',
    r": \d+: (?:\[|test): .*(unexpected operator)",
)


@dataclass(frozen=True)
class Hint:
    code: str
    text: str
    variable: str | None = None  # the one to pass


def explain(failure: Failure) -> Hint | None:
    if failure.ending == "timed_out":
        return _timeout(failure)
    if failure.ending == "output_limit":
        text = f"It printed over {OUTPUT_LIMIT >> 30} GiB, the limit for one step. Look for an endless loop."
        return Hint("output-limit", text)
    return (
        next(filter(None, (cause(failure) for cause in _CAUSES)), None)
        if failure.ending == "exited"
        else None
    )


def _timeout(f: Failure) -> Hint:
    fix = f"raise its `timeout` in {f.skill.file}" if f.skill.contract else "pass --timeout SECONDS"
    offline = _network(f)  # it may have been retrying
    return offline or Hint(
        "timeout",
        f"It was stopped at its timeout of {f.step.timeout} s. If it needs longer, {fix}. "
        "A server or a watcher never ends by itself.",
    )


def _unusable_script(f: Failure) -> Hint | None:
    for path, text in f.scripts.items():
        name, first = f.name(path), text.partition("\n")[0]
        # The kernel's refusal is reported under the script's name, and env's under the interpreter's.
        refused = f.find(rf"{re.escape(path.name)}: (?:\S+: )?(?:not found|cannot execute|bad interpreter)")
        if not os.access(path, os.X_OK) and f.find(rf"{re.escape(path.name)}'?: Permission denied"):
            return Hint("not-executable", f"{name} is not executable. Run `chmod +x {name}`.")
        is_shell = path.suffix in (".sh", ".bash") or re.match(r"#!.*\b(ba|da|z)?sh\b", first)
        if first.endswith("\r") and (is_shell or refused or f.find(r"env: .*(\\r|No such file)")):
            return Hint("crlf", f"{name} has Windows (CRLF) line ends, which break it here. Save it with LF.")
        if first.startswith("\ufeff#!") and f.find(r"#!.*(not found|No such file)"):
            return Hint(
                "bom", f"A byte order mark hides the #! line of {name}. Save it as UTF-8 without BOM."
            )
        if refused and (shebang := re.match(r"#!\s*(\S+)", first)) and not os.path.exists(shebang[1]):
            fix = f"#!/usr/bin/env {os.path.basename(shebang[1])}"
            return Hint("bad-interpreter", f"{name} asks for {shebang[1]}, which is not here. Write `{fix}`.")
    return None


def _bashism(f: Failure) -> Hint | None:
    if not (match := f.find(*_BASH_ONLY)):
        return None
    return Hint(
        "bashism",
        f"This ran under POSIX sh, which lacks bash's syntax ({match[1]}). Write it for sh, "
        "or run it with bash: `bash -c '…'`, or a script that starts with `#!/usr/bin/env bash`.",
    )


def _command_not_found(f: Failure) -> Hint | None:
    patterns = [r"\d: (?:exec: )?([^\s/:]+): (?:command )?not found", r"env: ['‘]?([^\s/'’]+)['’]?: No such"]
    patterns.append(r"spawn(?:Sync)? ([^\s/]+) ENOENT")
    if f.find("in _execute_child"):
        patterns.append(r"No such file or directory: '([^/']+)'")
    if not (match := f.find(*patterns)):
        return None
    name = match[1]
    if shipped := sorted(path for path in f.skill.files if os.path.basename(path) == name):
        fix = f'The skill ships it: call it as "$SKILL_DIR/{shipped[0]}".'
    elif _which(f, f"{name}3"):
        fix = f"This machine has `{name}3`: write that."
    else:
        fix = "Check its spelling, or install it and list it under `requires`."
    return Hint("command-not-found", f"`{name}` is not on the step's PATH. {fix}")


def _missing_module(f: Failure) -> Hint | None:
    if match := f.find(r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)"):
        text = f"{_which(f, 'node') or 'node'} cannot find the package {match[1]}."
        return Hint(
            "missing-package", f"{text} Add it to package.json, and run `npm install` in your folder."
        )
    # Many scripts catch the ImportError and print the command to run.
    match = f.find(r"No module named '?(\w[\w.]*)") or f.find(
        r"pip3? install (?:-\S+ )*['\"]?(\w[\w-]*)(?![\w./])"
    )
    if not match:
        return None
    module = match[1].partition(".")[0]
    text = f"{_python(f)} has no module {match[1]}."
    if any(
        module in (path.stem, *path.parent.parts) for path in map(Path, f.skill.files) if path.suffix == ".py"
    ):
        return Hint("import-path", f"{text} The skill ships it, but not beside the script: check the import.")
    if install.dependencies(f.skill) and not install.environment(f.skill):
        return Hint(
            "missing-module", f"{text} Pass --install to build the skill's declared packages privately."
        )
    fix = f"Add its package ({_PACKAGES.get(module, f'likely {module}')}) to the skill's requirements.txt"
    return Hint("missing-module", f"{text} {fix}, then pass --install.")


def _python(f: Failure) -> str:
    shebangs = [
        word for text in f.scripts.values() if text.startswith("#!") for word in text[2:200].split()[:2]
    ]
    name = next((word for word in (*f.words, *shebangs) if re.search(r"(^|/)python[\d.]*$", word)), "python3")
    return _which(f, name) or name


def _rejected_flag(f: Failure) -> Hint | None:
    match = f.find(
        r"(?i)(?:unrecogni[sz]ed|unknown|invalid|illegal|no such|unexpected|bad) (?:option|argument|flag)s?\b"
        r".*?(?<![\w-])(--?\w[\w-]*|-- '?\w)",
        r"flag provided but not defined: (\S+)",
    )
    if not match:
        return None
    flag = re.sub(r"^-- '?", "-", match[1])
    script = next(map(f.name, f.scripts), "The program")
    # Its usage message is the best list; failing that, the flags that its source quotes.
    usage = re.findall(r"(?<![\w-])--\w[\w-]*", "\n".join(line for line in f.lines if line != match.string))
    quoted = re.findall(r"""["'](--\w[\w-]*)["']""", "".join(f.scripts.values()))
    known = [each for each in dict.fromkeys([*usage, *quoted]) if each not in (flag, "--help")]
    if close := difflib.get_close_matches(flag, known, n=1):
        fix = f"Did you mean {close[0]}?"
    else:
        fix = f"It accepts {', '.join(known[:12])}." if known else "Compare the command with its --help."
    return Hint("unknown-flag", f"{script} does not accept {flag}. {fix}")


def _denied_write(f: Failure) -> Hint | None:
    pattern = r"(?i)permission denied(?! \(publickey)|EACCES|operation not permitted|EPERM"
    for path in _paths(f, pattern) if f.confined else ():
        real = Path(os.path.realpath(path))
        # Reads are open, so what the user could not write either was not refused by the sandbox.
        nearest = next(each for each in (real, *real.parents) if os.path.lexists(each))
        if any(real.is_relative_to(os.path.realpath(each)) for each in f.writable):
            continue
        if real.is_relative_to(f.workspace / "skill"):
            why, fix = "the skill's own files are read-only for declared steps", ""
        elif real == nearest and not os.access(real, os.W_OK):
            continue
        else:
            why, fix = "it is outside the workspace", f" To allow it, pass --allow-write {nearest}."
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
    reported = _paths(f, r"(?i)no such file|not found|ENOENT|(cannot|can't) (open|find|cd)|not exist|不存在")
    for path in (*reported, *map(f.path, f.words)):
        if not path.is_relative_to(work) or os.path.lexists(path):
            continue
        name, original = f.name(path), f.project / path.relative_to(work)
        if f.skill.scope and os.path.exists(original) and not Scope(f.skill.scope).takes(name):
            glob = f"{name}/**" if original.is_dir() else name
            text = f"{name} is in the project, but outside the skill's `scope`, so steps cannot see it."
            return Hint("outside-scope", f'{text} Add "{glob}" to `scope`.')
        if name in f.skill.files and not os.path.exists(original):
            return Hint(
                "skill-file", f'{name} is in the skill, not in the project. Write "$SKILL_DIR/{name}".'
            )
    return None


def _prompt(f: Failure) -> Hint | None:
    if f.find(r"/dev/tty.*(No such device|not configured)", r"(?i)\bnot a (tty|terminal)\b"):
        return Hint(
            "prompt", "It wants a terminal, and steps have none. Give it the answer by a flag instead."
        )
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


def _paths(f: Failure, pattern: str) -> Iterator[Path]:
    """What could be a path on the lines that match: quoted text first, then bare words."""
    for line in reversed(f.lines):
        if re.search(pattern, line):
            message = re.sub(
                r"^\S+: (?:(?:line )?\d+: )?(?=.*: )", "", line
            )  # without the program that speaks
            quoted = re.findall(r"""(?<!\w)['"‘`]([^'"’`]+)['"’`]""", message)
            yield from map(
                f.path, quoted or [word.rstrip(".") or "." for word in re.findall(r"[^\s:,()]+", message)]
            )


def _which(f: Failure, name: str) -> str | None:
    return shutil.which(name, path=f.env.get("PATH"))


_CAUSES: tuple[Callable[[Failure], Hint | None], ...] = (
    _unusable_script,
    _bashism,
    _command_not_found,
    _denied_write,
    _network,
    _missing_module,
    _rejected_flag,
    _variable_in_error,
    _absent_file,
    _prompt,
    _variable_in_source,
)
