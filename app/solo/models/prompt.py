"""The step of a model skill that has no entry script: SKILL.md's body instructs, and the input file asks."""

import os
import sys
from pathlib import Path

from solo.errors import SoloError
from solo.models import wire
from solo.models.client import Model
from solo.models.endpoint import find_endpoint
from solo.skill.load import load_skill


def answer(root: Path, file: Path) -> wire.Reply:
    skill = load_skill(root)
    if skill.model is None:
        raise SoloError(f"{root} has no config.json that names a provider and a model.")
    try:
        question = file.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SoloError(f"{file} is not UTF-8 (at byte {error.start}): save it as UTF-8.") from error
    if not question.strip():
        raise SoloError(f"{file} is empty, so there is nothing to ask the model.")
    # The recorder is found as the official clients find it, and they know Ollama as an OpenAI server.
    endpoint = find_endpoint("claude" if skill.model.provider == "claude" else "openai", os.environ)
    model = Model(skill.model, endpoint)
    request = wire.request(skill.model, skill.body.strip(), [{"role": "user", "content": question}])
    return model.read(model.post(request))


def main() -> None:
    try:
        reply = answer(Path(os.environ["SKILL_DIR"]), Path(sys.argv[1]))
    except (SoloError, OSError) as error:
        sys.exit(f"error: {error}")
    sys.stdout.buffer.write(reply.text.removesuffix("\n").encode(errors="replace") + b"\n")
    if reply.cut_off:
        sys.stdout.flush()
        sys.stderr.write(
            "warning: the reply was cut off at the token limit: raise max_tokens in config.json.\n"
        )


if __name__ == "__main__":
    main()
