"""Packages that a script imports, and that nothing tells the user to install."""

import re
from collections.abc import Iterator, Mapping

from solo.lint.bundled import SPECIMEN, Facts
from solo.lint.packages import PACKAGES
from solo.skill.model import Diagnostic, Skill
from solo.skill.reading import read_text

MANIFEST = (
    r"(?:^|/)(?:[\w.-]*requirements[\w.-]*\.(?:txt|in)|pyproject\.toml|package\.json|Pipfile|setup\.\w+"
    r"|environment\.ya?ml)$"
)
# An install command, a sentence about what is needed, or a whole section on it.
DECLARES = (
    r"(?im)^#+ [^\n]*(?:depend|requirement|prerequisite|install|set ?up|依赖|安装|环境)(?s:.*?)(?=^## |\Z)"
    r"|^# /// script(?s:.*?)(?=^# ///$|\Z)"
    r"|(?:install|\b(?:uv|poetry|yarn|pnpm) add|npm i\b|--with|\brequire[sdm]|\bdependenc|依赖|安装)"
    r"(?:\\\n|\n\s*- |.)*"
)


def undeclared_imports(skill: Skill, scripts: Mapping[str, Facts]) -> Iterator[Diagnostic]:
    wanted: dict[str, tuple[str, int]] = {}
    for file, found in scripts.items():
        if not SPECIMEN.search(file) and not file.rpartition("/")[2].startswith(("test_", "conftest")):
            wanted = {module: (file, line) for module, line in found.script.imports.items()} | wanted
    own = {part.partition(".")[0] for file in skill.files for part in file.split("/")} if wanted else set()
    wanted = {module: place for module, place in wanted.items() if module not in own}
    if not wanted:
        return
    declared = _declarations(skill, {file for file, _ in wanted.values()})
    for module, (file, line) in wanted.items():
        # Only the stem, since opencv-contrib-python declares cv2 too.
        package = re.sub(r"(?:-python|4)$", "", PACKAGES[module]) if module in PACKAGES else module
        if not any(_normal(name) in declared for name in (module, package)):
            where = "requirements.txt" if file.endswith(".py") else "package.json"
            message = f"{file} imports {module}, which nothing in the skill declares"
            hint = f"list its package in {where}, or say in SKILL.md how to install it"
            yield Diagnostic("undeclared-import", "warning", file, line, message, hint, module)


def _declarations(skill: Skill, scripts: set[str]) -> str:
    manifests = [read_text(skill.root / file) for file in skill.files if re.search(MANIFEST, file)]
    guides = [file for file in skill.files if re.search(r"(?:readme|install|setup)[^/]*$", file, re.I)]
    prose = [skill.body, *(read_text(skill.root / file) for file in [*guides, *scripts])]
    keys = ("compatibility", "metadata", "requires", "dependencies")
    fields = [str(skill.frontmatter.get(key, "")) for key in keys]
    passages = [passage for text in prose for passage in re.findall(DECLARES, text)]
    return _normal("\n".join([*manifests, *fields, *passages]))


def _normal(text: str) -> str:
    return text.lower().replace("_", "-")
