"""Firefox and WebKit, by WebDriver: `python build.py test browsers`. See docs/hosting.md."""

import shutil
import time

import pytest
from browser import serve_directory
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from playgrad.core.discovery import list_games
from playgrad.games.bowling.recipe import BowlingRun, BowlingSettings
from playgrad.sitegen import site


def find_program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.fail(f"Install {names[0]}.")


def launch_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = find_program("firefox-esr", "firefox")
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(find_program("geckodriver")))


def launch_webkit():
    return webdriver.WebKitGTK(service=webdriver.WebKitGTKService(find_program("WebKitWebDriver")))


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def wait_until(self, condition):
        wait = WebDriverWait(self.driver, 120, 0.1, ignored_exceptions=[WebDriverException])
        return wait.until(lambda _: condition())

    def find_element(self, selector):
        return self.driver.find_element("css selector", selector)

    def click_element(self, selector):
        scroll = "arguments[0].scrollIntoView({block: 'center'})"
        self.wait_until(
            lambda: self.driver.execute_script(scroll, self.find_element(selector)) or True
        )
        self.wait_until(lambda: self.find_element(selector).click() or True)

    def get_text(self, selector):
        return self.wait_until(lambda: self.find_element(selector).get_attribute("textContent"))

    def wait_for_text(self, selector, text):
        self.wait_until(lambda: text in self.get_text(selector))

    def wait_until_ready(self):
        self.wait_until(lambda: self.find_element("html:not([data-state=loading])"))
        assert self.find_element("html").get_attribute("data-state") == "ready", self.get_text(
            ".failure"
        )

    def open_page(self, address):
        self.driver.get("about:blank")
        self.driver.get(address)
        self.wait_until_ready()

    def click_step(self):
        before = self.get_text("#counters")
        self.click_element("[data-press=step]")
        self.wait_until(lambda: self.get_text("#counters") != before)

    def run_code(self, code):
        self.click_element("#tabs [value=code]")
        self.wait_until(lambda: self.find_element("#editor").shadow_root)
        self.click_element("#editor")
        keys = ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(Keys.END)
        keys.key_up(Keys.CONTROL).send_keys(Keys.ENTER, code).perform()
        self.click_element("#run-code")


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    site.build_site(directory := tmp_path_factory.mktemp("site"))
    return directory


@pytest.fixture(params=[launch_firefox, launch_webkit])
def tab(request):
    with request.param() as driver:
        driver.set_window_size(1280, 1000)
        yield Tab(driver)


def check_every_feature(tab, base):
    """Begins on the bowling lab."""
    tab.run_code("import wave; print(np.fft.fft([6, 1]).real, wave.__name__)")
    tab.wait_for_text("#printed", "[7. 5.] wave")
    # Only the SIMD kernel's order of summation keeps the last 128 terms.
    tab.run_code("print('sum', np.float32([2**24] + [1] * 255) @ np.ones(256, 'f') - 2**24)")
    tab.wait_for_text("#printed", "sum 128")
    tab.run_code("while True: pass")
    tab.click_element("#halt")
    tab.wait_until(lambda: not tab.find_element("#halt").is_displayed())
    tab.wait_until_ready()
    tab.click_element("#reset-code")
    tab.wait_until(lambda: "while" not in tab.find_element("#source").get_property("value"))
    tab.run_code("import sqlite3; print(sqlite3.__name__)")
    tab.wait_for_text("#printed", "sqlite3")
    tab.click_element("#reset-code")

    for name in list_games():
        tab.open_page(f"{base}{name}.html")
        tab.click_step()
        if name == "bowling":
            loss = BowlingRun(BowlingSettings(epochs=1)).run_to_end().curve["held out"][-1]
            tab.wait_for_text("#counters", f"{loss:,.1f}")
        if name == "rps":  # a sweep, on the pool
            tab.click_element("#tabs [value=league]")
            tab.click_element("[data-press=league][value='100']")
            tab.wait_for_text("#league tbody th", "Champion")
        tab.click_element("#language")
        tab.wait_for_text("#tabs [value=share]", "分享")
        tab.wait_until_ready()


def test_the_site_after_one_visit(tab, dist):
    with serve_directory(dist) as host:
        tab.open_page(f"{host}bowling.html")
        tab.wait_until(lambda: tab.find_element("html[data-offline=ready]"))
    check_every_feature(tab, host)


def test_the_one_file(tab, dist):
    file = (dist / "playgrad-offline.html").as_uri()
    tab.open_page(file)
    check_every_feature(tab, f"{file}#")


def test_training_continues_in_a_hidden_tab(dist):
    """WebKit's driver opens windows, which hide nothing, and Playwright keeps each tab in view."""
    record_counters = """window.seen = [];
      new MutationObserver(() => document.hidden && seen.push(counters.textContent))
        .observe(lab, { subtree: true, childList: true, characterData: true })"""
    with launch_firefox() as driver, serve_directory(dist) as host:
        tab, first = Tab(driver), driver.current_window_handle
        tab.open_page(f"{host}fizzbuzz.html")
        driver.execute_script(record_counters)
        tab.click_element("[data-press=play]")
        driver.switch_to.new_window("tab")
        time.sleep(8)
        driver.switch_to.window(first)
        tab.click_element("[data-press=pause]")
        tab.wait_until(lambda: tab.find_element("[data-press=play]"))
        assert len(set(driver.execute_script("return seen"))) > 3
        tab.click_step()
