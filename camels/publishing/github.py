"""Calls to GitHub's REST API, with its rate limits and its ways of saying no."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx

from camels.errors import CamelsError
from camels.progress import note
from camels.publishing.server import LOOPBACK, api_url
from camels.records.problems import shorten
from camels.version import __version__

ATTEMPTS = 4
LONGEST_WAIT = 130  # seconds; for a longer limit the user is told when to come back
pause = time.sleep


class RefusedError(CamelsError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class GitHub:
    """The token goes to the API's own origin only. httpx drops it when a redirect leaves that."""

    def __init__(self, token: str | None) -> None:
        self.token, self.url = token, api_url()
        self._origin = httpx.URL(self.url)
        headers = {"User-Agent": f"camels/{__version__}", "X-GitHub-Api-Version": "2022-11-28"}
        proxied = self._origin.host not in LOOPBACK  # a proxy could read plain HTTP
        self._client = httpx.Client(headers=headers, timeout=60, follow_redirects=True, trust_env=proxied)

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: str) -> Any:
        return self._json("GET", path, params=query)

    def post(self, path: str, body: dict[str, Any]) -> Any:
        return self._json("POST", path, json=body)

    def download(self, url: str, path: Path, most_bytes: int) -> None:
        with self._reply("GET", url, "application/octet-stream") as reply, path.open("wb") as file:
            for chunk in reply.iter_bytes():
                file.write(chunk)
                if file.tell() > most_bytes:
                    raise CamelsError(f"{path.name} is larger than the limit of {most_bytes:,} bytes")

    def _json(self, method: str, path: str, **options: Any) -> Any:
        with self._reply(method, self.url + path, "application/vnd.github+json", **options) as reply:
            reply.read()
            try:
                return reply.json()
            except ValueError:
                raise CamelsError(f"{self.url} did not answer as GitHub's API does; see GITHUB_API_URL") from None

    @contextmanager
    def _reply(self, method: str, url: str, accept: str, **options: Any) -> Iterator[httpx.Response]:
        """Every write that CaMeLS makes can safely be repeated."""
        try:
            request = self._client.build_request(method, url, headers={"Accept": accept}, **options)
            if self.token and (request.url.scheme, request.url.netloc) == (self._origin.scheme, self._origin.netloc):
                request.headers["Authorization"] = f"Bearer {self.token}"
            for attempt in range(ATTEMPTS):
                with closing(self._client.send(request, stream=True)) as reply:
                    if reply.is_success:
                        yield reply
                        return
                    reply.read()
                wait, said = _wait_for(reply, attempt), self._hide(_message(reply))
                if wait is None or wait > LONGEST_WAIT or attempt == ATTEMPTS - 1:
                    raise _refusal(reply, said, wait)
                note(f"GitHub answered {reply.status_code} ({said}); trying again in {wait:.0f} s.")
                pause(wait)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = self._hide(str(error)) or type(error).__name__
            raise CamelsError(f"the connection to {self._origin.host} failed: {cause}") from None

    def _hide(self, text: str) -> str:
        return shorten(text.replace(self.token, "***") if self.token else text, 400)


@contextmanager
def connect(token: str | None) -> Iterator[GitHub]:
    with closing(GitHub(token)) as github:
        try:
            yield github
        except (LookupError, TypeError, AttributeError) as error:
            raise CamelsError(f"{github.url} gave an answer that GitHub's API does not ({error!r})") from error


def _message(reply: httpx.Response) -> str:
    """After "Validation Failed", the cause is in the list of errors."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        body = reply.json()
        causes = [
            cause if isinstance(cause, str) else cause.get("message") or f"{cause.get('field')} is {cause.get('code')}"
            for cause in body.get("errors", [])
        ]
        return ": ".join([body["message"], *causes])
    return reply.reason_phrase


def _wait_for(reply: httpx.Response, attempt: int) -> float | None:
    """Seconds until it is worth asking again, if it ever is."""
    if reply.status_code in (403, 429):
        with suppress(ValueError, KeyError):
            if "retry-after" in reply.headers:
                return max(0, int(reply.headers["retry-after"]))
            if reply.headers["x-ratelimit-remaining"] == "0":
                return max(0, int(reply.headers["x-ratelimit-reset"]) - time.time()) + 1
        if reply.status_code == 429 or "rate limit" in _message(reply).lower():
            return float(60 * 2**attempt)
    return float(2**attempt) if reply.is_server_error else None


def _refusal(reply: httpx.Response, said: str, wait: float | None) -> RefusedError:
    if wait is not None and not reply.is_server_error:
        return RefusedError(f"GitHub's rate limit is used up; try again in {wait / 60 + 0.5:.0f} minutes", 429)
    if reply.status_code == 401:
        return RefusedError(f"GitHub refused the token ({said}); renew GH_TOKEN or run `gh auth login`", 401)
    call = f"{reply.request.method} {reply.request.url.path}"
    return RefusedError(f"GitHub answered {reply.status_code} to {call}: {said}", reply.status_code)
