"""Confinement through sandbox-exec. In a profile, the last rule that matches wins."""

import os
from collections.abc import Sequence

_DEVICES = r'(regex #"^/dev/(null|zero|tty|ttys[0-9]+|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+)$")'


def wrap(
    argv: Sequence[str], writable: Sequence[str], network: bool, port: int | None, hidden: Sequence[str]
) -> list[str]:
    # Paths go in as parameters, so that no character in one can change the profile. Rules match real paths.
    allowed = {f"WRITABLE_{n}": os.path.realpath(path) for n, path in enumerate(writable)}
    secret = {f"HIDDEN_{n}": os.path.realpath(path) for n, path in enumerate(hidden)}
    rules = ["(version 1)", "(allow default)", "(deny file-write*)", f"(allow file-write* {_DEVICES})"]
    rules += [f'(allow file-write* (subpath (param "{name}")))' for name in allowed]
    rules += [f'(deny file-read-data (subpath (param "{name}")))' for name in secret]
    rules += [
        f'(allow file-read-data (subpath (param "{name}")))'
        for name, path in allowed.items()
        if any(path.startswith(f"{folder}/") for folder in secret.values())
    ]
    if not network:
        rules += ["(deny network*)", "(allow network* (local unix-socket) (remote unix-socket))"]
        if port:
            rules.append(f'(allow network-outbound (remote tcp "localhost:{port}"))')
    parameters = [f"-D{name}={path}" for name, path in (allowed | secret).items()]
    return ["/usr/bin/sandbox-exec", "-p", "\n".join(rules), *parameters, "--", *argv]
