"""Which of the user's files are left out of the copy, and which never count as a save."""

import re
from collections.abc import Container

CACHES = frozenset(
    {"__pycache__", ".cache", ".hypothesis", ".mypy_cache", ".nox", ".parcel-cache", ".pytest_cache"}
    | {".ruff_cache", ".tox", ".turbo"}
)

_QUIET = r"""(?:
    \.git | \.DS_Store
    | [^/]*~ | \.[^/]*\.sw[a-px] | 4913           # vim, which tests a folder by writing "4913"
    | \.\#[^/]* | \#[^/]*\#                       # emacs
    | [^/]*___jb_(?:tmp|old|bak)___               # JetBrains
    | \.goutputstream-\w+ | [^/]*\.(?:kate-swp|crswap|vsctmp) | \.~lock\.[^/]*\#
    | [^/]*\.tmp\.\d+\.\w+ | sed(?=[a-z]*[A-Z0-9])[A-Za-z0-9]{6}   # drafts of a save by rename
)"""
is_quiet_name = re.compile(_QUIET, re.VERBOSE).fullmatch
is_quiet_path = re.compile(rf"/{_QUIET}(?:/|\Z)", re.VERBOSE).search


def is_virtualenv(names: Container[str]) -> bool:
    return "pyvenv.cfg" in names


def is_cache(name: str, names: Container[str]) -> bool:
    """Takes a folder's name and the names in it. See https://bford.info/cachedir/ for the tag."""
    return name in CACHES or "CACHEDIR.TAG" in names
