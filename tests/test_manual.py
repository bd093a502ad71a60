"""The manual's examples run.

Every fenced `sh` and `python` block of a page in site/ runs, top to bottom, in a scratch folder of the page's own.
It starts with small generated `ratings.csv` (user, item, rating, timestamp) and `clicks.csv` (user, item), whose
ids are whole numbers from 0. Python blocks of one page share their variables.

- In `sh` blocks, lines that start with `camels` run and must exit with 0. Other programs (pip, git) do not run.
- Put `<!-- not run: the reason -->` on the line before a block that needs the network, a cluster or other files.
  Its commands and options must still exist, and its Python must compile.
- Output and anything else goes in blocks of another language, such as `text`.

To keep this quick, the sets `default`, `quick`, `paper` and `all` are cut to a few cheap algorithms.
"""

import re
import shlex
import textwrap
from pathlib import Path

import httpx
import pytest
import typer

from camels.api.register import REGISTRIES
from camels.cli.app import make_app, run
from camels.recommenders.portfolio import SETS
from tests import synthetic

SITE = Path(__file__).parents[1] / "site"
BLOCK = re.compile(r"(<!-- not run: .+ -->\s*?)?^( *)```(sh|bash|python)\b.*\n((?s:.*?))^\2```", re.MULTILINE)
CHEAP = {"rating": ["surprise.BaselineOnly", "surprise.SVD"], "ranking": ["irspack.TopPop", "irspack.RP3beta"]}


def blocks(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, textwrap.dedent(code), not marked) for marked, _, language, code in found]


def commands(code):
    """The arguments of each `camels` line, up to any pipe or redirection."""
    for line in code.replace("\\\n", " ").splitlines():
        if line.startswith("camels "):
            yield shlex.split(re.split(r" [|<>&]", line)[0], comments=True)[1:]


def parse(arguments):
    command = typer.main.get_command(make_app([arguments[0]])).commands[arguments[0]]
    command.make_context(arguments[0], arguments[1:])


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    synthetic.ratings().to_csv(tmp_path / "ratings.csv", index=False)
    synthetic.clicks().to_csv(tmp_path / "clicks.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(httpx.Client, "send", lambda *_, **__: pytest.fail("this example needs the network; mark it"))
    for registry in REGISTRIES.values():  # what an example registers must not reach other tests
        monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    for task, sets in SETS.items():
        for name in sets:
            monkeypatch.setitem(sets, name, CHEAP[task])


@pytest.mark.parametrize("page", [page for page in sorted(SITE.rglob("*.md")) if blocks(page)], ids=lambda p: p.name)
def test_examples_run(page, scratch):
    variables = {"__name__": "example"}
    for language, code, runs in blocks(page):
        if language == "python":
            compiled = compile(code, page.name, "exec")
            if runs:
                exec(compiled, variables)
            continue
        for arguments in commands(code):
            if runs:
                assert run(arguments) == 0, arguments
            else:
                parse(arguments)
