"""Everything that the user gives a run, and the form in which history keeps it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from solo.secrets import is_secret, mask


@dataclass(frozen=True)
class Options:
    project: Path | None = None
    shell: Mapping[str, str] = field(default_factory=dict)  # an earlier run's, in place of today's shell
    env: Mapping[str, str | None] = field(default_factory=dict)  # None passes the shell's value through
    env_files: tuple[Path, ...] = ()
    values: Mapping[str, str] = field(default_factory=dict)
    withheld: tuple[str, ...] = ()  # an earlier run's secret inputs, of which only the names were kept
    files: Mapping[str, Path] = field(default_factory=dict)  # name in the workspace -> file to add
    stdin: Path | None = None
    step_stdin: Mapping[str, Path] = field(default_factory=dict)  # by step key; wins over `stdin`
    allow_write: tuple[Path, ...] = ()
    internet: bool | None = None  # None: what the user chose has the network, what solo chose does not
    online: tuple[str, ...] = ()  # keys of the steps that the user has allowed on the network
    timeout: int | None = None  # for derived steps
    watch_paths: tuple[Path, ...] = ()  # other folders that the results depend on

    # These hold for one process and are not kept.
    install: bool = False
    live: bool = False  # call the model even where a recording could answer
    dry_run: bool = False
    recordings: Mapping[str, Path] = field(default_factory=dict)  # by step key
    isolated: bool = False  # a test: no saved inputs, and a workspace that is removed afterwards


def layered(*layers: Options) -> Options:
    """Later layers win; maps and lists add up."""
    result = dict(vars(Options()))
    for layer in layers:
        for item in fields(Options):
            value, old = getattr(layer, item.name), result[item.name]
            if isinstance(value, Mapping):
                result[item.name] = {**old, **value}
            elif isinstance(value, tuple):
                result[item.name] = (*(each for each in old if each not in value), *value)
            elif value != item.default:
                result[item.name] = value
    return Options(**result)


def holds_secret(name: str, value: str, secrets: tuple[str, ...]) -> bool:
    return is_secret(name, value) or mask(value, secrets) != value


def remember(options: Options, secrets: tuple[str, ...]) -> dict[str, Any]:
    """A secret keeps only its name: a later process rereads it from the shell, or asks for it."""

    def public(values: Mapping[str, str]) -> dict[str, str]:
        return {name: value for name, value in values.items() if not holds_secret(name, value, secrets)}

    passed = {name: os.environ.get(name) if value is None else value for name, value in options.env.items()}
    return {
        "project": options.project and str(options.project),
        "shell": public(options.shell),
        "env": dict.fromkeys(passed) | public({n: value for n, value in passed.items() if value is not None}),
        "env_files": [str(path) for path in options.env_files],
        "values": public(options.values),
        "withheld": sorted({*options.withheld, *options.values} - public(options.values).keys()),
        "files": {name: str(path) for name, path in options.files.items()},
        "stdin": options.stdin and str(options.stdin),
        "step_stdin": {key: str(path) for key, path in options.step_stdin.items()},
        "allow_write": [str(path) for path in options.allow_write],
        "internet": options.internet,
        "online": list(options.online),
        "timeout": options.timeout,
        "watch_paths": [str(path) for path in options.watch_paths],
    }


def recall(data: Mapping[str, Any]) -> Options:
    """An added file that the user has since deleted is gone from the workspace too, like any other."""
    return Options(
        project=Path(data["project"]) if data.get("project") else None,
        shell=data.get("shell", {}),
        env=data.get("env", {}),
        env_files=tuple(map(Path, data.get("env_files", ()))),
        values=data.get("values", {}),
        withheld=tuple(data.get("withheld", ())),
        files={name: Path(path) for name, path in data.get("files", {}).items() if Path(path).exists()},
        stdin=Path(data["stdin"]) if data.get("stdin") else None,
        step_stdin={key: Path(path) for key, path in data.get("step_stdin", {}).items()},
        allow_write=tuple(map(Path, data.get("allow_write", ()))),
        internet=data.get("internet"),
        online=tuple(data.get("online", ())),
        timeout=data.get("timeout"),
        watch_paths=tuple(path for path in map(Path, data.get("watch_paths", ())) if path.exists()),
    )
