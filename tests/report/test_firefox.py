"""Search and marking in Firefox."""

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.report.test_work import issued, page_of
from tests.support import csv_rows, program


@pytest.fixture
def firefox(tmp_path):
    prefs = {
        # The page is a file, and the browser has no reason of its own to use the network either.
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "dom.ipc.processPrelaunch.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
    }
    driver = Marionette(
        bin=program("firefox-esr"),
        port=0,
        headless=True,
        prefs=prefs,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "gecko.log"),
    )
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def test_search_marking_a_reload_and_the_export(firefox, tmp_path):
    def element(selector):
        return Wait(firefox, timeout=60).until(lambda _: firefox.find_elements(By.CSS_SELECTOR, selector))[0]

    def scan(text):
        firefox.actions.sequence("key", "scanner").send_keys(text + Keys.ENTER).perform()

    plan = issued()
    first, second, *_ = plan.links
    (tmp_path / "index.html").write_bytes(page_of())
    firefox.navigate((tmp_path / "index.html").as_uri())
    scan(str(first.a))
    assert first.b.device in element("#view .path").text
    scan(first.cables[0].lower())
    element("#view summary").click()
    name, note, *_ = firefox.find_elements(By.CSS_SELECTOR, "#view .field input")
    name.send_keys("Zoë")
    note.send_keys('<b>"bent"</b>')
    element("#view button.failed").click()
    element("nav a[href='#/work']").click()
    element("#view [aria-label^='Each scan'] .plugged").click()
    scan(plan.numbers[second.cables[0]])
    assert f"{second.cables[0]} (#IB/0002) marked plugged" in element("#outcome").text
    firefox.refresh()
    assert element("#view [aria-pressed=true]").text == "Plugged"
    element("nav a[href='#/work']").click()
    element("#view button.main").click()
    saved = Wait(firefox, timeout=60).until(lambda _: [f for f in tmp_path.glob("*.csv") if f.stat().st_size])
    assert [(r["cable"], r["state"], r["by"], r["note"]) for r in csv_rows(saved[0].read_bytes())] == [
        (first.cables[0], "failed", "Zoë", '<b>"bent"</b>'),
        (second.cables[0], "plugged", "Zoë", ""),
    ]
