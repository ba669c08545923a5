import shutil

import pytest
from playwright.sync_api import sync_playwright

_OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture(scope="module")
def browser():
    """Not kept for the whole run: while Playwright's event loop lives, no other test can start one."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install Chromium, as `chromium` on the PATH, to test the page")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens a server's page. The test fails if a script throws, or a request leaves that address."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(10_000)

    def visit(server, prefix="/"):
        address, page = f"http://127.0.0.1:{server.port}{prefix}", context.new_page()
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.on("pageerror", faults.append)
        if prefix != "/":
            page.route(
                f"{address}**",
                lambda route: route.fulfill(response=route.fetch(url=route.request.url.replace(prefix, "/"))),
            )
        page.goto(address)
        page.wait_for_selector("#cards article")
        return page

    yield visit
    # The page polls, so a stand-in proxy may be halfway through a request. That would fail the next test.
    for page in context.pages:
        page.unroute_all(behavior="ignoreErrors")
    context.close()
    assert not faults


@pytest.fixture
def page(visit, server):
    return visit(server)
