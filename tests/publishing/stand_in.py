"""A stand-in for GitHub's REST API on loopback, over real bare repositories, with the quirks that GitHub has."""

import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.records.support import git

REPO = r"/repos/([^/]+/[^/]+)"


class RefusalError(Exception):
    def __init__(self, status, message, headers=None, **more):
        self.reply = status, {"message": message, **more}, headers or {}


class Server:
    """Answers with `self.answer(method, path, query, body, token)`, and keeps a list of the calls."""

    def __init__(self):
        self.calls = []
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                parts, token = urlsplit(self.path), self.headers.get("Authorization", "").removeprefix("Bearer ")
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
                outer.calls.append((self.command, parts.path, token))
                try:
                    reply = outer.answer(self.command, parts.path, dict(parse_qsl(parts.query)), body, token)
                except RefusalError as refusal:
                    reply = refusal.reply
                status, content, headers = (*reply, {})[:3]
                content = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response(status)
                for name, value in ({"Content-Length": len(content)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()


class Storage(Server):
    """The other host, to which downloads are redirected."""

    def __init__(self):
        super().__init__()
        self.files, self.cut_off = {}, None

    def answer(self, method, path, query, body, token):
        content = self.files[path[1:]]
        cut = self.cut_off and path[1:].startswith(self.cut_off)
        return 200, content[: len(content) // 2] if cut else content, {"Content-Length": len(content)}


class GitHub(Server):
    """A user's token is `secret-of-LOGIN`."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.storage = folder, Storage()
        self.forks, self.pulls, self.private, self.writers, self.tag = {}, [], set(), set(), None
        self.fork_delay, self.can_sync = 0, True
        self.faults = []  # (the end of a path, a refusal), each used once
        self.routes = [
            ("GET", "/user", lambda login: (200, {"login": login, "id": 7, "email": "home@example.org"})),
            ("GET", REPO, self.repository),
            ("GET", REPO + "/contents/(.+)", self.contents),
            ("POST", REPO + "/forks", self.fork),
            ("GET", REPO + "/git/ref/heads/(.+)", self.reference),
            ("POST", REPO + "/merge-upstream", self.sync),
            ("GET", REPO + "/git/commits/(.+)", self.read_commit),
            ("POST", REPO + "/git/trees", self.make_tree),
            ("POST", REPO + "/git/commits", self.make_commit),
            ("POST", REPO + "/git/refs", self.make_reference),
            ("GET", REPO + "/pulls", self.list_pulls),
            ("POST", REPO + "/pulls", self.make_pull),
            ("GET", REPO + "/releases/latest", self.latest),
            ("GET", REPO + "/releases/(?:assets|download)/(.+)", self.asset),
        ]

    def close(self):
        super().close()
        self.storage.close()

    @property
    def writes(self):
        return [path for method, path, _ in self.calls if method == "POST"]

    def path(self, name):
        return self.folder / name

    def copy(self, source, name):
        git(self.folder, "clone", "--bare", source, self.path(name))

    def publish(self, tag, folder):
        self.tag, self.storage.files = tag, {path.name: path.read_bytes() for path in folder.iterdir()}

    def answer(self, method, path, query, body, token):
        for fault in self.faults:
            if f"{method} {path}".endswith(fault[0]) or path.endswith(fault[0]):
                self.faults.remove(fault)
                raise fault[1]
        if not token.startswith("secret-of-") and (token or method == "POST" or path == "/user"):
            raise RefusalError(401, f"Bad credentials {token}")
        for verb, pattern, handle in self.routes:
            if verb == method and (found := re.fullmatch(pattern, path)):
                hidden = found.groups() and (
                    not self.path(found[1]).exists() or (found[1] in self.private and not token)
                )
                if hidden:
                    break
                return handle(token.removeprefix("secret-of-"), *found.groups(), **query, **body)
        raise RefusalError(404, "Not Found")

    def git(self, name, *arguments, refusal=(404, "Not Found"), **options):
        try:
            return git(self.path(name), *arguments, **options)
        except subprocess.CalledProcessError:
            raise RefusalError(*refusal) from None

    def may_write(self, login, name):
        return name.startswith(f"{login}/") or login in self.writers

    def require_write(self, login, name):
        if not self.may_write(login, name):
            raise RefusalError(404, "Not Found")

    def repository(self, login, name):
        about = {"private": name in self.private, "permissions": {"push": self.may_write(login, name)}}
        return 200, {"full_name": name, "default_branch": "main", **about}

    def contents(self, login, name, path):
        return 200, {"sha": self.git(name, "rev-parse", f"main:{path}")}

    def fork(self, login, name, **_):
        if name in self.private:
            raise RefusalError(403, "The repository exists, but forking is disabled.")
        if not name.startswith(f"{login}/") and login not in self.forks:
            self.forks[login] = f"{login}/{name.partition('/')[2]}"
            self.copy(self.path(name), self.forks[login])
        return 202, self.repository(login, self.forks.get(login, name))[1]

    def reference(self, login, name, branch):
        if self.fork_delay and name in self.forks.values():
            self.fork_delay -= 1
            raise RefusalError(409, "Git Repository is empty.")
        return 200, {"object": {"sha": self.git(name, "rev-parse", "--verify", f"refs/heads/{branch}")}}

    def sync(self, login, name, branch):
        if not self.can_sync:
            raise RefusalError(422, "refusing to update a workflow without `workflow` scope")
        self.git(name, "fetch", "origin", f"{branch}:{branch}", refusal=(409, "There are merge conflicts"))
        return 200, {"merge_type": "fast-forward"}

    def read_commit(self, login, name, sha):
        return 200, {"tree": {"sha": self.git(name, "rev-parse", "--verify", f"{sha}^{{tree}}")}}

    def make_tree(self, login, name, tree, base_tree="--empty"):
        self.require_write(login, name)
        own_index = {"env": os.environ | {"GIT_INDEX_FILE": str(self.folder / "index")}}
        self.git(name, "read-tree", base_tree, **own_index)
        for entry in tree:
            blob = self.git(name, "hash-object", "-w", "--stdin", input=entry["content"].encode())
            self.git(name, "update-index", "--add", "--cacheinfo", entry["mode"], blob, entry["path"], **own_index)
        return 201, {"sha": self.git(name, "write-tree", **own_index)}

    def make_commit(self, login, name, message, tree, parents, author=None, committer=None):
        self.require_write(login, name)
        who = {"env": os.environ | {"GIT_AUTHOR_EMAIL": author["email"] if author else "home@example.org"}}
        return 201, {"sha": self.git(name, "commit-tree", tree, "-p", *parents, "-m", message, **who)}

    def make_reference(self, login, name, ref, sha):
        self.require_write(login, name)
        self.git(name, "update-ref", ref, sha, "", refusal=(422, "Reference already exists"))
        return 201, {"ref": ref}

    def list_pulls(self, login, name, head, state="open"):
        return 200, [pull for pull in self.pulls if pull["head"] == head and state in ("all", pull["state"])]

    def make_pull(self, login, name, title, head, base, body):
        if self.list_pulls(login, name, head)[1]:
            raise RefusalError(
                422, "Validation Failed", errors=[{"message": f"A pull request already exists for {head}."}]
            )
        (owner, branch), number = head.split(":"), len(self.pulls) + 1
        self.git(name, "fetch", self.path(self.forks.get(owner, name)), f"{branch}:refs/pull/{number}/head")
        self.pulls.append({"head": head, "state": "open", "html_url": f"{self.url}/{name}/pull/{number}"})
        return 201, self.pulls[-1]

    def latest(self, login, name):
        if self.tag is None:
            raise RefusalError(404, "Not Found")
        at = f"{self.url}/repos/{name}/releases"
        assets = [
            {"name": n, "url": f"{at}/assets/{n}", "browser_download_url": f"{at}/download/{n}"}
            for n in self.storage.files
        ]
        return 200, {"tag_name": self.tag, "assets": assets}

    def asset(self, login, name, file):
        return 302, b"", {"Location": f"{self.storage.url}/{file}"}
