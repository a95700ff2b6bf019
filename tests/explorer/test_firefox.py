"""Firefox shows what Chromium does."""

import shutil
import sysconfig

import pytest
from selenium import webdriver
from selenium.webdriver import Keys

from tests import conda
from tests.explorer.conftest import SOURCES, VIEWS

_ROWS = "[...document.querySelectorAll('main :is(h1, h2, tr, .label, .failure)')].map(own => own.textContent)"


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    if not (found := shutil.which("firefox-esr")) or sysconfig.get_platform() != "linux-x86_64":
        pytest.skip("Debian's Firefox for x86-64 is not installed")
    options.binary_location = found
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(conda.geckodriver())) as browser:
        browser.implicitly_wait(20)
        yield browser


@pytest.mark.parametrize("source", SOURCES)
def test_every_screen(firefox, visit, real, source):
    def drawn(selector):
        return firefox.find_element("css selector", selector)

    tab = visit(real, source)
    for view in VIEWS:
        tab.open(view=view, word="army", a="army", b="navy", query="army")
        firefox.get(tab.url)
        drawn(f"[data-ready={view}]")
        assert firefox.execute_script(f"return {_ROWS}") == tab.evaluate(_ROWS)
    drawn("#query").clear()
    drawn("#query").send_keys("tarif", Keys.ARROW_DOWN, Keys.ENTER)
    drawn("[data-ready=word] #neighbours .why").click()
    assert drawn("[data-ready=compare] #verdict .word").text == "tariff"
