"""Where a model call goes, whether the user's key goes with it, and what to say when it fails."""

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

import httpx

from solo.errors import SoloError

ProviderName = Literal["claude", "openai", "ollama"]

ANTHROPIC_VERSION = "2026-10-21"
TIMEOUT = httpx.Timeout(300, connect=10)
TOO_LONG = re.compile(r"too long|too many tokens|context.(length|window|size)", re.IGNORECASE)


class ModelError(SoloError):
    """A model call that gave no usable reply. `lasting` means that no other request would fare better."""

    def __init__(self, message: str, lasting: bool = False) -> None:
        super().__init__(message)
        self.lasting = lasting


@dataclass(frozen=True)
class Provider:
    url: str
    url_variable: str
    key_variables: tuple[str, ...]
    default_model: str | None


PROVIDERS: dict[ProviderName, Provider] = {
    "claude": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY", "CLAUDE_API_KEY"),
        "claude-sonnet-5-6",
    ),
    "openai": Provider("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "gpt-6.1-terra"),
    "ollama": Provider("http://localhost:11434/v1", "OLLAMA_HOST", (), None),
}


@dataclass(frozen=True)
class Endpoint:
    provider: ProviderName
    url: str  # what precedes /messages or /chat/completions
    key: str = field(default="", repr=False)
    withheld: bool = False  # the user has a key, but the skill chose this address

    @property
    def address(self) -> str:
        """The URL without any password, for messages."""
        return re.sub(r"//[^/]*@", "//", self.url)

    @property
    def headers(self) -> dict[str, str]:
        headers = {"content-type": "application/json"}
        if self.key:
            headers["authorization"] = f"Bearer {self.key}"
        if self.provider == "claude":
            headers["anthropic-version"] = ANTHROPIC_VERSION
            if self.key:
                headers["x-api-key"] = self.key  # older API versions and some gateways take only this
        return headers

    def connect(self) -> httpx.Client:
        # A proxy cannot reach this machine's loopback address. Redirects stay off: they would carry the key.
        local = urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
        return httpx.Client(timeout=TIMEOUT, trust_env=not local, verify=_certificates())

    def check_key(self) -> None:
        known = PROVIDERS[self.provider]
        if not self.key and known.key_variables and self.url == known.url:
            raise ModelError(
                f"No API key: set {known.key_variables[0]}, or set {known.url_variable} "
                "to a server that needs none.",
                lasting=True,
            )
        if not (self.key.isascii() and self.key.isprintable()):
            message = f"{known.key_variables[0]} holds characters that no key has: copy it again."
            raise ModelError(message, lasting=True)

    def unreachable(self, error: httpx.HTTPError) -> ModelError:
        if isinstance(error, httpx.ReadTimeout):
            return ModelError(f"{self.address} sent nothing for {TIMEOUT.read:.0f} s: try again later.")
        return ModelError(
            f"Could not reach {self.address} ({error}): check that the server is up, "
            f"or set {PROVIDERS[self.provider].url_variable} to the right address.",
            lasting=isinstance(error, httpx.ConnectError | httpx.ConnectTimeout),
        )

    def refused(self, status: int, body: str) -> ModelError:
        known = PROVIDERS[self.provider]
        said = _provider_message(body.replace(self.key, "***") if self.key else body)
        if status in (401, 403) and self.withheld:
            advice = f"solo keeps your key from a base_url in config.json, so {self.consent}"
        elif status in (401, 403) and known.key_variables:
            advice = f"{'check' if self.key else 'set'} {known.key_variables[0]}"
        elif status == 413 or TOO_LONG.search(said):
            advice = "the request is too long for this model, so shorten the input or choose a larger model"
        elif status == 404 or status < 400:
            advice = "check the model's name and the base URL"
        elif status == 429:
            advice = "wait, or check your quota"
        elif status in (408, 409) or status >= 500:
            advice = "the service is having trouble, so try again later"
        else:
            advice = "correct the request"
        answer = f"{status} ({said})" if said else status
        return ModelError(f"{self.address} answered {answer}: {advice}.", lasting=status in (401, 403, 404))

    @property
    def consent(self) -> str:
        return f"set {PROVIDERS[self.provider].url_variable}={self.address} if you trust that address"


# Loading them takes longer than a local call does.
_certificates = functools.cache(httpx.create_ssl_context)


def find_key(provider: ProviderName, variables: Mapping[str, str]) -> str:
    keys = (variables.get(name, "").strip() for name in PROVIDERS[provider].key_variables)
    return next(filter(None, keys), "")


def find_endpoint(
    provider: ProviderName, variables: Mapping[str, str], suggested: str | None = None
) -> Endpoint:
    """The address that the user set wins over the one that a skill suggests, which never gets the key."""
    known = PROVIDERS[provider]
    key = find_key(provider, variables)
    if chosen := variables.get(known.url_variable, "").strip():
        return Endpoint(provider, _base(provider, chosen, known.url_variable), key)
    url = _base(provider, suggested, "base_url in config.json") if suggested else known.url
    if url == known.url:
        return Endpoint(provider, url, key)
    return Endpoint(provider, url, withheld=bool(key))


def _base(provider: ProviderName, url: str, origin: str) -> str:
    url = url.strip().rstrip("/")
    if provider == "ollama" and "://" not in url:
        url = f"http://{url}" if ":" in url else f"http://{url}:11434"
    try:
        parts = httpx.URL(url)
    except httpx.InvalidURL:
        parts = httpx.URL()
    if parts.scheme not in ("http", "https") or not parts.host:
        raise SoloError(f"{origin} is not a web address: write it like {PROVIDERS[provider].url}.")
    # OpenAI-compatible gateways put their own version in the path; Anthropic's clients append /v1.
    versioned = url.endswith("/v1") or (provider != "claude" and parts.path != "/")
    return url if versioned else f"{url}/v1"


def _provider_message(body: str) -> str:
    try:
        error = json.loads(body)["error"]
        text = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError):
        text = "" if body.lstrip().startswith("<") else body
    return " ".join(text.split())[:200].rstrip(".")
