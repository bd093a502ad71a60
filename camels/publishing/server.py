"""Which GitHub server, repository and token to use."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from camels.errors import CamelsError, InputError
from camels.records.git import git
from camels.records.schema import SCHEMA_FILE
from camels.selection.release import open_release

REPOSITORY = re.compile(r"[A-Za-z0-9][\w-]{0,99}/(?!\.\.?$)[\w.-]{1,100}", re.ASCII)
ADDRESS = re.compile(r"(?:\w+://)?(?:[^/@]*@)?(?P<host>[^/:@]+)(?::\d+)?[:/](?P<name>[^/:]+/[^/]+?)(?:\.git)?/?")
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def api_url() -> str:
    url = (os.environ.get("GITHUB_API_URL", "").strip() or "https://api.github.com").rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(url)
        secure = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
        if secure and parts.hostname and parts.port != 0 and not parts.username:
            return url
    raise InputError("GITHUB_API_URL must be an https address, such as https://github.example.com/api/v3")


def web_host() -> str:
    return str(urlsplit(api_url()).hostname).removeprefix("api.")


def find_token() -> str | None:
    """`gh` is asked for this server's token only."""
    token = os.environ.get("GH_TOKEN", "").strip() or os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        command = ["gh", "auth", "token", "--hostname", web_host()]
        with suppress(OSError, subprocess.SubprocessError):
            asked = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=30)
            token = asked.stdout.decode(errors="replace").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise CamelsError("the GitHub token holds a space or another character that no token has; copy it again")
    return token or None


def named_repository(given: str | None) -> str | None:
    """From --repo or CAMELS_REPO, as OWNER/NAME or as its address."""
    text = (given or os.environ.get("CAMELS_REPO", "")).strip()
    if not text or REPOSITORY.fullmatch(text):
        return text or None
    if (name := _name_in(text)) is None:
        raise InputError(f"{'--repo' if given else 'CAMELS_REPO'} must be OWNER/NAME, a repository on {web_host()}")
    return name


def find_repository(given: str | None) -> str:
    """Never a default: the project has no home but the one that its user chose."""
    name = named_repository(given) or _origin() or open_release().repository
    if not (isinstance(name, str) and REPOSITORY.fullmatch(name)):
        raise InputError("no repository is known; name one with --repo OWNER/NAME or CAMELS_REPO")
    return name


def _origin() -> str | None:
    """Of the CaMeLS clone that holds the working folder."""
    with suppress(InputError):
        root = Path(os.fsdecode(git(Path(), "rev-parse", "--show-toplevel").strip()))
        if (root / SCHEMA_FILE).is_file() and (root / "camels").is_dir():
            return _name_in(git(root, "config", "remote.origin.url").decode(errors="replace").strip())
    return None


def _name_in(address: str) -> str | None:
    found = ADDRESS.fullmatch(address)
    return (
        found["name"] if found and found["host"].lower() == web_host() and REPOSITORY.fullmatch(found["name"]) else None
    )
