"""The one step that runs a tool skill or a model skill."""

from collections.abc import Sequence
from dataclasses import replace

from solo.skill.bundle import Bundle
from solo.skill.compiler import Compiler
from solo.skill.derive import bundled_scripts, invocation
from solo.skill.model import Input, ModelConfig, Step
from solo.skill.parameters import Parameter
from solo.skill.quoting import literal
from solo.skill.servers import TOOL
from solo.skill.template import Flag, Slot, extended

_ENTRY_NAMES = ("main", "skill", "index", "run", "tool")
_MAX_SCRIPT_CHARACTERS = 1_000_000


def model_step(config: ModelConfig, compiler: Compiler) -> Step:
    slot = Slot("<input>", Input("input", "file", description="the file that the skill reads"))
    if config.entry:
        step = compiler.compile(Step("", "", "derived", f"Run {config.entry}", invocation(config.entry)))
    else:
        step = Step("", "", "prompt", f"Ask {config.model}", '"$SOLO_PYTHON" -I -m solo.models.prompt')
    return extended(step, [" ", slot], " <input>")


def entry_script(bundle: Bundle, steps: Sequence[Step], text: str) -> str | None:
    """The script that a parameter table describes, if one stands out."""
    scripts = bundled_scripts(bundle)
    names = (bundle.name.replace("-", "_"), bundle.name, *_ENTRY_NAMES)
    for found in (
        {script for step in steps for script in step.scripts},
        {script for script in scripts if script.rpartition("/")[2] in text},
        *(
            {script for script in scripts if script.rpartition("/")[2].partition(".")[0] == name}
            for name in names
        ),
        set(scripts),
    ):
        if len(found) == 1:
            return found.pop()
    return None


def tool_step(parameters: Sequence[Parameter], script: str, compiler: Compiler) -> Step:
    step = Step("", "", "derived", f"Run {compiler.bundle.name}", invocation(script))
    try:
        with open(compiler.bundle.root / script, encoding="utf-8-sig", errors="replace") as file:
            source = file.read(_MAX_SCRIPT_CHARACTERS)
    except OSError:
        source = ""
    return _with_flags(compiler.compile(step), parameters, source)


def mcp_step(parameters: Sequence[Parameter], name: str, text: str, server: str | None) -> Step | None:
    named = (tool for tool in TOOL.findall(text) if tool.count("__") > 1)
    tool = next(named, server and f"mcp__{server}__{name}")
    if not tool:
        return None
    command = f'"$SOLO_PYTHON" -I -m solo.mcp.call {literal(tool)}'
    return _with_flags(Step("", "", "tool", f"Call {tool}", command), parameters)


def _with_flags(step: Step, parameters: Sequence[Parameter], source: str = "") -> Step:
    flags = []
    usage = ""
    for input in (parameter.input for parameter in parameters):
        # Tables tend to say start_date where argparse says --start-date.
        hyphenated = f"--{input.name.replace('_', '-')}"
        flag = hyphenated if hyphenated in source and f"--{input.name}" not in source else f"--{input.name}"
        flags.append(Flag(input, flag, joined=step.kind == "tool"))
        shown = flag if input.kind == "switch" else f"{flag} <{input.name}>"
        usage += f" {shown}" if input.required else f" [{shown}]"
    return replace(extended(step, flags, usage), line=parameters[0].line if parameters else None)
