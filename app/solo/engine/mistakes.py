"""Causes of failure that lie in a command or its script, and would be the same under any host."""

import difflib
import os
import re
from pathlib import Path

from solo.engine import install
from solo.engine.failure import Failure, Hint
from solo.lint.packages import PACKAGES

_BASH_ONLY = (
    r": \d+: (\[\[|source|function|declare|typeset|pushd|popd|shopt|let|mapfile|readarray): not found",
    r": \d+: (?:\S+: )?(Bad substitution|Illegal option -.*)",
    r': \d+: Syntax error: ("\(" unexpected|redirection unexpected|Bad for loop variable)',
    r": \d+: (?:\[|test): .*(unexpected operator)",
)


def not_executable(f: Failure) -> Hint | None:
    # A shell names nothing but the file that it could not run. Most denied writes say more.
    for path in f.paths(r"^\S+: (?:line )?\d+: (?!cannot )[^:]+: Permission denied"):
        ran = f.exit_code == 126 or path in f.scripts
        if ran and os.path.isfile(path) and not os.access(path, os.X_OK):
            return Hint("not-executable", f"{f.name(path)} is not executable. Run `chmod +x {f.name(path)}`.")
    return None


def unusable_script(f: Failure) -> Hint | None:
    for path, text in f.scripts.items():
        name, first = f.name(path), text.partition("\n")[0]
        # The kernel's refusal is reported under the script's name, and env's under the interpreter's.
        refused = f.find(rf"{re.escape(path.name)}: (?:\S+: )?(?:not found|cannot execute|bad interpreter)")
        is_shell = path.suffix in (".sh", ".bash") or re.match(r"#!.*\b(ba|da|z)?sh\b", first)
        if first.endswith("\r") and (is_shell or refused or f.find(r"env: .*(\\r|No such file)")):
            return Hint("crlf", f"{name} has Windows (CRLF) line ends, which break it here. Save it with LF.")
        if first.startswith("\ufeff#!") and f.find(r"#!.*(not found|No such file)"):
            fix = "Save it as UTF-8 without BOM."
            return Hint("bom", f"A byte order mark hides the #! line of {name}. {fix}")
        if refused and (shebang := re.match(r"#!\s*(\S+)", first)) and not os.path.exists(shebang[1]):
            fix = f"#!/usr/bin/env {os.path.basename(shebang[1])}"
            return Hint("bad-interpreter", f"{name} asks for {shebang[1]}, which is not here. Write `{fix}`.")
    return None


def bashism(f: Failure) -> Hint | None:
    if not (match := f.find(*_BASH_ONLY)):
        return None
    return Hint(
        "bashism",
        f"This ran under POSIX sh, which lacks bash's syntax ({match[1]}). Write it for sh, "
        "or run it with bash: `bash -c '…'`, or a script that starts with `#!/usr/bin/env bash`.",
    )


def command_not_found(f: Failure) -> Hint | None:
    patterns = [r"\d: (?:exec: )?([^\s/:]+): (?:command )?not found", r"env: ['‘]?([^\s/'’]+)['’]?: No such"]
    patterns.append(r"spawn(?:Sync)? ([^\s/]+) ENOENT")
    if f.find("in _execute_child"):
        patterns.append(r"No such file or directory: '([^/']+)'")
    if not (match := f.find(*patterns)):
        return None
    name = match[1]
    if shipped := sorted(path for path in f.skill.files if os.path.basename(path) == name):
        fix = f'The skill ships it: call it as "$SKILL_DIR/{shipped[0]}".'
    elif f.which(f"{name}3"):
        fix = f"This machine has `{name}3`: write that."
    else:
        fix = "Check its spelling, or install it and list it under `requires`."
    return Hint("command-not-found", f"`{name}` is not on the step's PATH. {fix}")


def missing_module(f: Failure) -> Hint | None:
    if match := f.find(r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)"):
        text = f"{f.which('node') or 'node'} cannot find the package {match[1]}."
        fix = "Add it to package.json, and run `npm install` in your folder."
        return Hint("missing-package", f"{text} {fix}")
    # Many scripts catch the ImportError and print the command to run.
    advice = r"pip3? install (?:-\S+ )*['\"]?(\w[\w-]*)(?![\w./])"
    match = f.find(r"No module named '?(\w[\w.]*)") or f.find(advice)
    if not match:
        return None
    module = match[1].partition(".")[0]
    text = f"{_python(f)} has no module {match[1]}."
    sources = (path for path in map(Path, f.skill.files) if path.suffix == ".py")
    if any(module in (path.stem, *path.parent.parts) for path in sources):
        return Hint("import-path", f"{text} The skill ships it, but not beside the script: check the import.")
    if install.dependencies(f.skill) and not install.environment(f.skill):
        fix = "Pass --install to build the skill's declared packages privately."
        return Hint("missing-module", f"{text} {fix}")
    fix = f"Add its package ({PACKAGES.get(module, f'likely {module}')}) to the skill's requirements.txt"
    return Hint("missing-module", f"{text} {fix}, then pass --install.")


def _python(f: Failure) -> str:
    starts = (text[2:200] for text in f.scripts.values() if text.startswith("#!"))
    shebangs = [word for start in starts for word in start.split()[:2]]
    name = next((word for word in (*f.words, *shebangs) if re.search(r"(^|/)python[\d.]*$", word)), "python3")
    return f.which(name) or name


def rejected_flag(f: Failure) -> Hint | None:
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
