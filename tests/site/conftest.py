import os
import shutil
import threading

import pytest

import camels
from camels.publishing.site.serve import open_server
from tests.site import made_up


@pytest.fixture(scope="session")
def records(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    made_up.write_records(folder)
    return folder


@pytest.fixture(scope="session")
def built(records, tmp_path_factory):
    """The whole site, built with --strict, in a folder below the one that is served."""
    folder = tmp_path_factory.mktemp("served") / "some" / "path"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAMELS_HOME", str(tmp_path_factory.mktemp("home")))
        patch.delenv("GITHUB_API_URL", raising=False)
        camels.site(folder, records, repo="someone/camels")
    return folder


@pytest.fixture(scope="session")
def address(built):
    with open_server(built.parents[1], 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/some/path/"
        server.shutdown()


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive these tests
def browser():
    program = shutil.which(os.environ.get("CAMELS_CHROMIUM", "chromium"))
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH or CAMELS_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, address):
    """A test fails if its page logs an error, opens a dialog or asks for anything outside the site."""
    trouble = []

    def refuse(route):
        trouble.append(f"asked for {route.request.url}")
        route.abort()

    context = browser.new_context(base_url=address)
    context.route(lambda url: not url.startswith(address), refuse)
    opened = context.new_page()
    opened.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    opened.on("pageerror", lambda error: trouble.append(str(error)))
    opened.on("dialog", lambda dialog: (trouble.append(f"dialog {dialog.message}"), dialog.dismiss()))
    yield opened
    context.close()
    assert not trouble
