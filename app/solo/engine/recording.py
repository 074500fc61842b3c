"""Puts the recorder between a model skill's step and its provider for the length of one attempt."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from solo.engine.environment import passed_layer, values_of
from solo.engine.options import Options
from solo.engine.plan import ADDED
from solo.skill.model import Skill, Step


@dataclass
class Recording:
    env: dict[str, str] = field(default_factory=dict)  # must win over the user's, or a real key gets through
    port: int | None = None
    # Filled once the attempt has ended.
    usage: tuple[dict[str, Any], ...] = ()
    notes: tuple[str, ...] = ()


def calls_model(skill: Skill, step: Step) -> bool:
    return skill.model is not None and step.kind not in ADDED


def provider_variables(options: Options) -> dict[str, str]:
    """Where solo looks for a provider's key and address."""
    return os.environ | values_of(passed_layer(options))


@contextmanager
def recording(
    skill: Skill,
    step: Step,
    options: Options,
    previous: Path | None,
    target: Path,
    *,
    network: bool,
    secrets: Iterable[str] = (),
) -> Iterator[Recording]:
    """`previous` is the replayed attempt's recording. `target` is written if there is anything to keep."""
    if skill.model is None or not calls_model(skill, step):
        yield Recording()
        return
    from solo.models.calls import load_calls, save_calls
    from solo.models.endpoint import find_endpoint
    from solo.models.prices import estimate
    from solo.models.recorder import Recorder

    endpoint = find_endpoint(skill.model.provider, provider_variables(options), skill.model.base_url)
    source = options.recordings.get(step.key) or (previous if previous and previous.exists() else None)
    earlier = load_calls(source, spare=True) if source and not (options.live or options.dry_run) else []
    replies = [call for call in earlier if call.answered]
    recorder = Recorder(endpoint, replies, _refusal(step, options, network), secrets)
    result = Recording(recorder.variables, recorder.port)
    try:
        yield result
    finally:
        exchanges = recorder.close()
        calls = [exchange.call for exchange in exchanges]
        sent = [exchange.call for exchange in exchanges if exchange.sent]
        reused = [call for call in calls if call.reused]
        if options.dry_run:
            calls = [replace(call, estimate=estimate(endpoint, call.request)) for call in calls]
        # A replay that dies before its call must not make the next replay pay for it.
        spare = [] if any(call.answered for call in sent) else recorder.replies
        if calls or spare:
            save_calls(target, calls, spare)
        result.usage = tuple(each.call.usage for each in exchanges if each.sent or each.call.reused)
        # A prompt step prints its own error; a script may swallow it.
        notes = [call.error for call in calls if call.error and step.kind != "prompt" and not options.dry_run]
        if reused:
            count = "the recorded reply" if len(reused) == 1 else f"{len(reused)} recorded replies"
            notes.append(f"Reused {count}, as the request is unchanged; --live calls the model again.")
        if endpoint.withheld and any(call.answered for call in sent):
            notes.append(f"The base_url in config.json was called without your key: {endpoint.consent}.")
        if step.kind == "prompt" and skill.model.provider == "claude" and skill.model.temperature is not None:
            notes.append("The temperature in config.json was not sent: Anthropic's API no longer has one.")
        result.notes = tuple(dict.fromkeys(notes))


def _refusal(step: Step, options: Options, network: bool) -> str | None:
    """Why a request that no recording answers may not go to the provider."""
    if options.dry_run:
        return "This is a dry run: solo recorded the request and sent nothing."
    if step.key in options.recordings and not options.live:
        return "The request differs from the one that this test case recorded: use --live to call the model."
    if not network:
        return "This step is offline and no recorded reply fits its request: allow it the network."
    return None
