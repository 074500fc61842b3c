"""A declared scope: globs from the project's root. A folder's name takes all below it; `!` leaves out."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from pathspec import PathSpec

from solo.errors import SoloError

MAX_GLOBS = 1_000


class Scope:
    def __init__(self, globs: Sequence[str]) -> None:
        lines = [re.sub(r"^(!?)(\.?/)*", r"\1/", glob.strip()) for glob in _expand_braces(globs)]
        try:
            self.takes = PathSpec.from_lines("gitignore", lines).match_file
        except (ValueError, re.error) as error:
            raise SoloError(f"The skill's scope is not a list of globs: {error}") from error
        self._routes = [line.strip("/").split("/") for line in lines if not line.startswith("!")]

    def may_reach(self, folder: str) -> bool:
        """Whether anything below `folder` can match. Other folders are never listed."""
        return any(_leads_through(route, folder.split("/")) for route in self._routes)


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
