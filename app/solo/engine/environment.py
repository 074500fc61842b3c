"""A step's environment, in layers. Later layers win, and every value keeps its origin."""

import io
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from solo.engine.options import Options
from solo.errors import SoloError
from solo.history.records import Variable
from solo.secrets import is_secret

Layer = dict[str, Variable]

ALLOWED = re.compile(
    r"""PATH|HOME|USER|LOGNAME|TZ|LANG|LANGUAGE|LC_\w+
    |(?i:(?:HTTP|HTTPS|ALL|NO)_PROXY)
    |SSL_CERT_(?:FILE|DIR)|(?:REQUESTS|CURL|AWS)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|PIP_CERT
    |VIRTUAL_ENV|CONDA_PREFIX|PYENV_(?:ROOT|VERSION)|(?:PIP|UV)_(?:EXTRA_)?INDEX_URL|UV_DEFAULT_INDEX
    |NVM_DIR|NODE_PATH|(?:VOLTA|PNPM|JAVA|MAVEN|M2|GRADLE|ANDROID|CARGO|RUSTUP|GEM)_HOME|BUN_INSTALL
    |RUSTUP_TOOLCHAIN|GO(?:PATH|ROOT|PROXY|FLAGS)|GEM_PATH|RBENV_(?:ROOT|VERSION)|DOTNET_ROOT
    |(?:ASDF|MISE)_(?:DATA_)?DIR|SDKROOT|DEVELOPER_DIR|LD_LIBRARY_PATH|PLAYWRIGHT_BROWSERS_PATH""",
    re.VERBOSE,
)


def layer(values: Mapping[str, str], origin: str) -> Layer:
    return {name: Variable(name, value, origin) for name, value in values.items()}


def values_of(variables: Layer) -> dict[str, str]:
    return {name: variable.value for name, variable in variables.items()}


def shell_layer() -> Layer:
    """The allow-listed part of the user's shell."""
    values = {name: os.environ[name] for name in os.environ if ALLOWED.fullmatch(name)}
    folders = values.get("PATH", os.defpath).split(os.pathsep)
    # With solo's own virtualenv, a script would pass on packages that its users do not have.
    if sys.prefix != sys.base_prefix:
        own = os.path.realpath(sys.prefix)
        folders = [
            folder for folder in folders if os.path.realpath(os.path.dirname(folder.rstrip("/"))) != own
        ]
        if os.path.realpath(values.get("VIRTUAL_ENV", "/")) == own:
            del values["VIRTUAL_ENV"]
    return layer(values | {"PATH": os.pathsep.join(folders)}, "shell")


def recorded_shell(recorded: Mapping[str, str]) -> Layer:
    """An earlier run's shell, with today's secrets. New PATH folders come last, for a tool it lacked."""
    today = shell_layer()
    path = today["PATH"].value
    if recorded.get("PATH") != path:
        folders = [*recorded.get("PATH", "").split(os.pathsep), *path.split(os.pathsep)]
        path = os.pathsep.join(dict.fromkeys(filter(None, folders)))
    secrets = {name: variable for name, variable in today.items() if is_secret(name, variable.value)}
    return secrets | layer({**recorded, "PATH": path}, "shell")


def with_python(shell: Layer, python: Path) -> Layer:
    """Puts the skill's own virtualenv first."""
    path = f"{python / 'bin'}{os.pathsep}{shell['PATH'].value}"
    return shell | layer({"PATH": path, "VIRTUAL_ENV": str(python)}, "installed packages")


def folder_layer(skill: Path, tmp: Path, out: Path) -> Layer:
    values = dict.fromkeys(("TRAESKILL_ROOT", "SKILL_DIR", "CLAUDE_SKILL_DIR"), str(skill))
    return layer(values | {"TRAESKILL_TMP": str(tmp), "TRAESKILL_OUTPUT": str(out)}, "solo")


def passed_layer(options: Options) -> Layer:
    """What the user passed. A name to pass through that the shell lacks is left out: see `unset`."""
    variables: Layer = {}
    for path in options.env_files:
        variables |= layer(read_env_file(path), f"--env-file {path.name}")
    for name, value in options.env.items():
        if value is not None:
            variables[name] = Variable(name, value, "--env")
        elif name in os.environ:
            variables[name] = Variable(name, os.environ[name], "--env, from the shell")
    return variables


def unset(options: Options) -> list[str]:
    return [name for name, value in options.env.items() if value is None and name not in os.environ]


def read_env_file(path: Path) -> dict[str, str]:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SoloError(f"cannot read the env file {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SoloError(f"{path}:{line}: not UTF-8. Save the file as UTF-8.") from error
    for binding in parse_stream(io.StringIO(text)):
        source = binding.original.string
        if binding.error or (binding.key and binding.value is None) or "\0" in source:
            line = binding.original.line + source[: -len(source.lstrip())].count("\n")
            # The line itself is not quoted: it may hold a secret.
            raise SoloError(f"{path}:{line}: expected KEY=VALUE, with any quote closed")
    return {name: value or "" for name, value in dotenv_values(stream=io.StringIO(text)).items()}


def secret_values(given: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """The secrets among named values, and the shell's secrets that one of them embeds."""
    pairs = list(given)
    everything = "\0".join(value for _, value in pairs)
    pairs += [(name, value) for name, value in os.environ.items() if value in everything]
    return tuple(sorted({value for name, value in pairs if is_secret(name, value)}))
