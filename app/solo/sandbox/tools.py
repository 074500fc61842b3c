"""What common tools need in order to work while the home folder is read-only."""

import os
from pathlib import Path

_CREDENTIALS = (
    *(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".vault-token"),
    *(".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".cargo/credentials.toml"),
    *(".config/gcloud", ".config/gh", ".config/git/credentials"),
    *(".local/share/keyrings", "Library/Keychains"),
    *(".claude.json", ".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json"),
)


def tool_environment(cache: Path, tmp: Path, network: bool) -> dict[str, str]:
    env = {
        "TMPDIR": str(tmp),
        "XDG_CACHE_HOME": str(cache),
        "XDG_STATE_HOME": f"{cache}/state",
        "MPLCONFIGDIR": f"{cache}/matplotlib",
        "npm_config_cache": f"{cache}/npm",
        "npm_config_update_notifier": "false",
        "PIP_CACHE_DIR": f"{cache}/pip",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "UV_CACHE_DIR": f"{cache}/uv",
        "UV_TOOL_DIR": f"{cache}/uv-tools",
        "UV_LINK_MODE": "copy",  # with hard links, a step that edits a package would change the cache
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
    }
    if "pyenv" in os.environ.get("PATH", ""):
        env["PYENV_HOOK_PATH"] = str(Path(__file__).with_name("pyenv"))
    if not network:  # retries would only delay the same failure
        env |= {"npm_config_fetch_retries": "0", "PIP_RETRIES": "0", "UV_OFFLINE": "1"}
    return env


def credential_folders() -> tuple[Path, ...]:
    """The folders and files of this user that usually hold keys."""
    return tuple(path for name in _CREDENTIALS if (path := Path.home() / name).exists())
