"""Which model plays the agent, and how far it may go."""

from collections.abc import Mapping
from dataclasses import dataclass

from solo.errors import SoloError
from solo.models.client import Model
from solo.models.endpoint import PROVIDERS, ProviderName, find_endpoint, find_key
from solo.skill.model import ModelConfig

NO_MODEL = (
    "No model is set up: set ANTHROPIC_API_KEY or OPENAI_API_KEY, "
    "or for a local server OPENAI_BASE_URL or OLLAMA_HOST, with SOLO_MODEL."
)


@dataclass(frozen=True)
class Choice:
    """A skill has no say in this: its config.json is for its own calls."""

    provider: ProviderName | None = None
    model: str | None = None
    base_url: str | None = None
    host: str = "claude-code"
    max_cost: float = 1.0

    def find_provider(self, variables: Mapping[str, str]) -> ProviderName | None:
        if self.provider:
            return self.provider
        name = self.model or variables.get("SOLO_MODEL", "")
        if name.startswith("claude"):
            return "claude"
        if self.base_url:
            return "openai"
        ready = [
            p for p, known in PROVIDERS.items() if find_key(p, variables) or variables.get(known.url_variable)
        ]
        # Anthropic serves only Claude, so another name is meant for another provider, if there is one.
        return min(ready, key=lambda p: bool(name) and p == "claude", default=None)

    def find_model(self, variables: Mapping[str, str]) -> str | None:
        provider = self.find_provider(variables)
        return self.model or variables.get("SOLO_MODEL") or (provider and PROVIDERS[provider].default_model)

    def connect(self, variables: Mapping[str, str]) -> Model:
        provider, name = self.find_provider(variables), self.find_model(variables)
        if provider is None:
            raise SoloError(NO_MODEL)
        if name is None:
            raise SoloError(f"{provider} has no default model: name one with --model or SOLO_MODEL.")
        if self.base_url:
            variables = {**variables, PROVIDERS[provider].url_variable: self.base_url}
        return Model(ModelConfig(provider, name), find_endpoint(provider, variables))
