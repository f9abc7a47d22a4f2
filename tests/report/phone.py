"""Mark cables in the report as a technician does, and save the export."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support import program

#: The pages are files, and the browser has no reason of its own to use the network either.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
SCREENS = {"desktop": {"width": 1280, "height": 900}, "phone": {"width": 375, "height": 740}}
LABELS = {"by": "Your name or crew", "note": "Note", "part": "Part fitted", "serial": "Serial"}


@contextmanager
def chromium():
    path = program("chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=[*OFFLINE, "--disable-gpu"])
        yield launched
        launched.close()


def mark(page, cable, state, **details):
    """Enter a cable's id or number, fill in any of `by`, `note`, `part` and `serial`, and press its state."""
    page.fill("#search", cable)
    page.press("#search", "Enter")
    if details and not page.locator("#view details[open]").count():
        page.click("#view summary")
    for key, value in details.items():
        page.locator("#view .field", has_text=LABELS[key]).locator("input").fill(value)
    page.click(f"#view button.{state}")


def export(page, path):
    """Save the first export that the Work view offers."""
    page.click("nav a[href='#/work']")
    with page.expect_download() as download:
        page.locator("#view button.main").first.click()
    download.value.save_as(path)
    return Path(path)


def export_marks(report, marks, path):
    """Open the file `report` on a phone, make `marks`, and save their export as `path`.

    Each mark is a dict of `mark`'s arguments: `{"cable": "F1N-1E7", "state": "pulled", "by": "crew 2"}`.
    """
    with chromium() as browser:
        page = browser.new_page(viewport=SCREENS["phone"], offline=True)
        page.goto(Path(report).resolve().as_uri())
        for each in marks:
            mark(page, **each)
        return export(page, path)
