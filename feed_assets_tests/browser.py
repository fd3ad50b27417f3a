"""Real Chromium, kept on loopback. Screenshots go to FEED_SCREENSHOTS, else the test's folder."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SCREENSHOTS = os.environ.get("FEED_SCREENSHOTS", ".")
needs_chromium = pytest.mark.skipif(
    not CHROMIUM,
    reason="This browser test did NOT run: no `chromium` or `google-chrome` is on the PATH. "
    "Install one, as with `sudo apt-get install chromium`, and run `make test` again",
)


@contextmanager
def open_page(width, **options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": width, "height": 850}, **options)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        try:
            yield page
        finally:
            photograph(page, "last")


def photograph(page, name):
    page.wait_for_timeout(1000)
    page.screenshot(path=Path(SCREENSHOTS, f"{name}.png"))
