"""Starts the browsers. Playwright drives a stock Firefox over WebDriver BiDi."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.search import NO_BROWSER, browser_path

NO_FIREFOX = "Install Firefox, or name its program in LINEAGE_FIREFOX."
DESKTOP = {"viewport": {"width": 1400, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}}
#: Runs a test in each browser. Others run in Chromium.
in_each_browser = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
#: Playwright turns off updates and telemetry, and Chromium's background networking. Here no name resolves.
_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
}


def missing(message):
    (pytest.fail if os.environ.get("LINEAGE_REQUIRE_BROWSER") else pytest.skip)(message)


def launch(playwright, kind):
    if kind == "chromium":
        return playwright.chromium.launch(executable_path=browser_path() or missing(NO_BROWSER))
    path = os.environ.get("LINEAGE_FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    # As in Playwright's Chromium, Back loads the page again, and so it is the site that restores its state.
    preferences = _OFFLINE | {"browser.sessionhistory.max_total_viewers": 0}
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path or missing(NO_FIREFOX), firefox_user_prefs=preferences
    )


@contextmanager
def serving(folder):
    """What `python -m http.server` runs, on loopback. Gives its address, and the paths asked of it."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", asked
        finally:
            server.shutdown()
