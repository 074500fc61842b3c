"""Makes a step's final command from the user's values, and says whether it is ready to run."""

import os
import re
import shlex
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, replace

from solo.skill.model import Input, Readiness, Skill, Step
from solo.skill.quoting import expanded, is_plain, literal
from solo.skill.template import File, Flag, Guard, Part, Program, Rewrite, Slot, Switch, Template, Variable
from solo.skill.values import refusal

# How many steps back to ask whether the step that makes a file can itself run.
_LOOK_BACK = 10
_STAND_INS = {"python": "python3", "pip": "pip3"}


@dataclass(frozen=True)
class Context:
    values: Mapping[str, str]
    variables: Container[str]  # the names set in the step's environment
    exists: Callable[[str], bool]  # takes a path relative to the workspace, which may hold a *
    has_tool: Callable[[str], bool]


@dataclass(frozen=True)
class Resolved:
    command: str  # names the skill copy as $SKILL_DIR and the temp folder as $TRAESKILL_TMP
    readiness: Readiness = "ready"
    reason: str | None = None
    inputs: tuple[Input, ...] = ()
    unfilled: tuple[str, ...] = ()  # inputs with no value or a refused one: the step cannot run
    missing_files: tuple[str, ...] = ()  # relative to the workspace
    rewrites: tuple[tuple[str, str], ...] = ()


def resolve(skill: Skill, step: Step, context: Context) -> Resolved:
    if step.template is None:
        return Resolved(step.command, "manual" if step.manual else "ready", step.manual)
    rendering = _Rendering(step.template, context, _LOOK_BACK, {})
    readiness, reason = rendering.verdict(step.manual)
    return Resolved(
        step.command if rendering.breaks_out else rendering.command,
        readiness,
        reason,
        tuple(rendering.inputs.values()),
        tuple(rendering.unfilled),
        tuple(path for path in rendering.missing if not re.match(r"[/~]|\.\.|.*\*", path)),
        tuple(rendering.rewrites.items()),
    )


class _Rendering:
    def __init__(
        self, template: Template, context: Context, look_back: int, runnable: dict[Template, bool]
    ) -> None:
        self.template, self.context, self.look_back = template, context, look_back
        self.runnable = runnable  # what is already known of earlier steps
        self.inputs: dict[str, Input] = {}
        self.unfilled: dict[str, str | None] = {}  # with what a refused value must be
        self.missing: dict[str, bool] = {}  # with whether an earlier step would make it
        self.tools: dict[str, None] = {}
        self.rewrites: dict[str, str] = {}
        self.prelude: dict[object, str] = {}
        self.carriers: dict[str, str] = {}  # the variable that carries each value into a murky place
        body = self._join(template.parts).rstrip(" ")
        self.command = "\n".join([*self.prelude.values(), body])
        self.breaks_out = bool(template.delimiters) and self._ends_heredoc(body)

    def verdict(self, manual: str | None) -> tuple[Readiness, str | None]:
        refused = [f"{name} must be {rule}" for name, rule in self.unfilled.items() if rule]
        if manual and not refused:
            return "manual", manual
        if self.unfilled:
            return "needs_input", "; ".join(refused) or f"needs a value for {', '.join(self.unfilled)}"
        if self.template.absent_script:
            return "needs_file", f"the skill does not ship {self.template.absent_script}"
        if self.missing:
            made = ", which an earlier step makes once it can run" if all(self.missing.values()) else ""
            return "needs_file", f"needs {', '.join(self.missing)}{made}"
        if self.tools:
            return "needs_tool", f"needs {', '.join(self.tools)}, not found on PATH"
        return "ready", None

    def _join(self, parts: Iterable[Part]) -> str:
        return "".join(map(self._part, parts))

    def _part(self, part: Part) -> str:
        match part:
            case str():
                return part
            case Slot():
                return self._slot(part)
            case Variable():
                return self._variable(part)
            case Switch():
                return self._switch(part)
            case Flag():
                return self._flag(part)
            case File():
                return self._file(part)
            case Program():
                return self._program(part.name)
            case Rewrite():
                if part.tool:
                    self._program(part.tool)
                needless = part.unless and self.context.exists(part.unless)
                return part.text if needless else self._rewritten(part.text, part.replacement)

    def _rewritten(self, text: str, replacement: str) -> str:
        if text != replacement:
            self.rewrites[text] = replacement
        return replacement

    def _value(self, input: Input, guard: Guard | None = None) -> str | None:
        """The value to write, or None if there is none or it is refused. An emptied field has none."""
        if input.name not in self.inputs or input.required:
            self.inputs[input.name] = input
        value = self.context.values.get(input.name) or input.default
        if not value:
            if input.required:
                self.unfilled.setdefault(input.name)
            return None
        rule = refusal(input, value)
        if guard == "shell" and not is_plain(value):
            rule = "one plain word here, since a shell will read it as code"
        elif guard == "code" and re.search(r"""["'`\\\n$]""", value):
            rule = "without quotes, backslashes, $ and line breaks here, since it stands inside a program"
        if rule:
            self.unfilled[input.name] = rule
        return None if rule else value

    def _slot(self, slot: Slot) -> str:
        value = self._value(slot.input, slot.guard)
        if value is None:
            return slot.text if slot.input.name in self.unfilled else ""
        try:
            words = shlex.split(value) if slot.many else [value]
        except ValueError:
            self.unfilled[slot.input.name] = "a list of arguments whose quotes are closed"
            return slot.text
        return " ".join(self._quoted(word, slot) for word in words)

    def _ends_heredoc(self, body: str) -> bool:
        """Nothing can be quoted in a verbatim heredoc, so a value that would end it early is refused."""
        parts, delimiters = self.template.parts, self.template.delimiters
        ends = re.compile("|".join(rf"^\t*{re.escape(end)}(?:$|\))" for end in delimiters), re.M)
        written = "".join(part if isinstance(part, str) else "\0" for part in parts)
        if len(ends.findall(body)) <= len(ends.findall(written)):
            return False
        slots = [part for part in parts if isinstance(part, Slot) and part.quoting == "verbatim"]
        self.unfilled |= {slot.input.name: "without a line that ends its heredoc" for slot in slots}
        return bool(slots)

    def _quoted(self, value: str, slot: Slot) -> str:
        is_delimiter = any(value in delimiter for delimiter in self.template.delimiters)
        if not slot.murky or slot.quoting == "verbatim" or (is_plain(value) and not is_delimiter):
            return literal(value, slot.quoting)
        name = self.carriers.setdefault(value, f"solo_value_{len(self.carriers) + 1}")
        self.prelude[name] = f"{name}={literal(value)}"
        return expanded(name, slot.quoting)

    def _variable(self, variable: Variable) -> str:
        input = variable.input
        given = self.context.values.get(input.name)
        if given and given != input.default:
            if value := self._value(input, variable.guard):
                self.prelude[input.name] = f"export {input.name}={literal(value)}"
            return f'"{variable.text}"' if variable.bare else variable.text
        if input.name in self.context.variables:
            return variable.text
        if variable.earlier is None:
            self._value(input)
        elif variable.earlier not in self.prelude:
            self.inputs.setdefault(input.name, input)
            assignment = self._join(variable.earlier.parts)
            self.prelude[variable.earlier] = assignment
        return variable.text

    def _switch(self, switch: Switch) -> str:
        inner = [part.input for part in switch.parts if isinstance(part, Slot | Variable)]
        # Whoever fills in the placeholders of an optional part means it to be there.
        filled = inner and all(self.context.values.get(input.name) for input in inner)
        if self._value(replace(switch.input, default="true") if filled else switch.input) == "true":
            return self._join(switch.parts)
        for input in inner:
            self.inputs.setdefault(input.name, replace(input, required=False))
        return ""

    def _flag(self, flag: Flag) -> str:
        value = self._value(flag.input)
        if value is None:
            return ""
        if flag.input.kind == "switch" and not flag.joined:
            return f" {flag.flag}" if value == "true" else ""
        # Apart from its flag, a value that starts with a dash would be taken for another flag.
        return f" {flag.flag}{'=' if flag.joined or value.startswith('-') else ' '}{literal(value)}"

    def _file(self, file: File) -> str:
        path = file.slot.input.name
        if file.slot.text and self.context.values.get(path) not in (None, "", path):
            return self._slot(file.slot)
        if path.startswith(("/", "~")):
            exists = file.shown == file.slot.text and os.path.exists(os.path.expanduser(path))
        else:
            exists = not path.startswith("..") and self.context.exists(path)
        if not exists and not any(map(self._can_run, file.makers)):
            if file.slot.text:
                self.inputs.setdefault(path, file.slot.input)
            self.missing[path] = bool(file.makers)
        return self._rewritten(file.slot.text, file.shown)

    def _can_run(self, maker: Template) -> bool:
        if self.look_back and maker not in self.runnable:
            earlier = _Rendering(maker, self.context, self.look_back - 1, self.runnable)
            self.runnable[maker] = earlier.verdict(maker.manual)[0] == "ready"
        return self.runnable.get(maker, True)

    def _program(self, name: str) -> str:
        if self.context.has_tool(name):
            return name
        if name in _STAND_INS and self.context.has_tool(_STAND_INS[name]):
            return self._rewritten(name, _STAND_INS[name])
        self.tools[name] = None
        return name
