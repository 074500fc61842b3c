"""A declared scope: globs from the project's root. A folder's name takes all below it; `!` leaves out."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from solo.errors import SoloError

MAX_GLOBS = 1_000
REMEMBERED_PATHS = 2_000


class Scope:
    def __init__(self, globs: Sequence[str]) -> None:
        from pathspec import PathSpec

        lines = [re.sub(r"^(!?)(\.?/)*", r"\1/", glob.strip()) for glob in _expand_braces(globs)]
        try:
            spec = PathSpec.from_lines("gitignore", lines)
        except (ValueError, re.error) as error:
            raise SoloError(f"The skill's scope is not a list of globs: {error}") from error
        self.takes = lru_cache(REMEMBERED_PATHS)(spec.match_file)
        self._routes = [line.strip("/").split("/") for line in lines if not line.startswith("!")]

    def may_reach(self, folder: str) -> bool:
        """Whether anything below `folder` can match. Other folders are never listed."""
        return any(_leads_through(route, folder.split("/")) for route in self._routes)


@lru_cache(1)
def scope_of(globs: tuple[str, ...]) -> Scope:
    """Every save asks the same scope about the same paths."""
    return Scope(globs)


def _leads_through(route: list[str], names: list[str]) -> bool:
    for glob, name in zip(route, names, strict=False):
        if glob == "**" or "\\" in glob:
            return True
        if not fnmatchcase(name, glob):
            return False
    return True


def _expand_braces(globs: Sequence[str]) -> list[str]:
    done: list[str] = []
    waiting = list(reversed(globs))
    while waiting:
        glob = waiting.pop()
        if braces := re.search(r"\{([^{},]*,[^{}]*)\}", glob):
            waiting += [glob[: braces.start()] + word + glob[braces.end() :] for word in braces[1].split(",")]
        else:
            done.append(glob)
        if len(done) + len(waiting) > MAX_GLOBS:
            raise SoloError(f"The skill's scope has over {MAX_GLOBS:,} globs, which is the limit.")
    return done
