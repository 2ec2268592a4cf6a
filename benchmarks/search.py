"""Times the site's search box in a real browser."""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

NO_BROWSER = "Install Chromium or Chrome, or name its program in LINEAGE_BROWSER."
_BROWSERS = ("google-chrome", "chromium", "chromium-browser", "chrome", "msedge")
#: For each letter, the seconds until its results are listed and the next frame is drawn.
_TYPE = """async (text) => {
  const [box, list] = ["search", "results"].map((id) => document.getElementById(id));
  const seconds = [];
  box.focus();
  for (const letter of text) {
    const start = performance.now();
    box.value += letter;
    await new Promise((listed) => {
      new MutationObserver(listed).observe(list, { childList: true });
      box.dispatchEvent(new Event("input"));
    });
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    seconds.push((performance.now() - start) / 1000);
  }
  return list.querySelector("a") ? seconds : [];
}"""


def browser_path() -> str | None:
    return os.environ.get("LINEAGE_BROWSER") or next(filter(None, map(shutil.which, _BROWSERS)), None)


def key_times(page: Path, text: str) -> list[float]:
    """Typing starts as soon as the page has loaded, so the first may still wait for the names."""
    path = browser_path() or sys.exit(NO_BROWSER)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as browser:
        opened = browser.new_page()
        opened.goto(page.as_uri())
        return list(opened.evaluate(_TYPE, text)) or sys.exit(f"The search for {text} found nothing.")
