"""What a host tells a model about its skills before any is loaded."""

from collections.abc import Iterable, Mapping

from solo.errors import SoloError
from solo.lint.hosts import HOSTS, Verdict
from solo.lint.spec import check_spec
from solo.lint.verdicts import verdicts
from solo.lint.view import listing_line
from solo.models.wire import Tool
from solo.skill.files import skill_file_in
from solo.skill.load import load_skill
from solo.skill.model import Skill

LOAD = Tool("load_skill", "Loads the instructions of one of the listed skills.", "name")
INSTRUCTIONS = (
    "You are an assistant that works on the user's computer. The skills below hold instructions for "
    "particular jobs. If one fits the user's request, call load_skill with its name before "
    "you do anything else. If none fits, load none."
)


def siblings(skill: Skill) -> list[Skill]:
    folders = sorted(folder for folder in skill.root.parent.iterdir() if folder != skill.root)
    return [load_skill(folder) for folder in folders if skill_file_in(folder)]


def listing(skill: Skill, host: str, rivals: Iterable[Skill] = ()) -> dict[str, str]:
    """Each skill's line by its name, in order of name, so the skill under test has no special place."""
    lines = {each.name: line for each in rivals if (line := _line(each, host))}
    if not (line := _line(skill, host)):
        why = _verdict(skill, host).reason or "disable-model-invocation is set"
        raise SoloError(f"{HOSTS[host].title} does not show {skill.name} to the model: {why}.")
    return dict(sorted((lines | {skill.name: line}).items()))


def system_prompt(lines: Mapping[str, str]) -> str:
    return "\n".join([INSTRUCTIONS, "", *lines.values()])


def is_named(skill: Skill, name: object) -> bool:
    """Where the folder's name differs from the skill's, a host may list both."""
    return name in (skill.name, skill.root.name, f"{skill.root.name} ({skill.name})")


def _verdict(skill: Skill, host: str) -> Verdict:
    return verdicts(skill, [*skill.diagnostics, *check_spec(skill)])[host]


def _line(skill: Skill, host: str) -> str:
    return "" if _verdict(skill, host).status == "skipped" else listing_line(skill, host)
