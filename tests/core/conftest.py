import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("No chromium on PATH. On Debian, run apt-get install chromium.")
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[offline, "--disable-quic"])
