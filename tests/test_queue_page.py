"""The page of `gaosd scan --html`, in Chromium."""

import pytest
import spacy
from selenium.webdriver import Keys

import spacy_gaosd
from spacy_gaosd.moderation import queue_page

from .assets import write_csv

MARKUP = "you <i>utter</i> idiot & co </script><img src=x onerror=\"document.title='run'\">"
ROWS = [
    ["<b>id</b>", "text"],
    ["a1", "the bus was late"],
    ["a2", MARKUP],
    ["a3", "the bus was late. " * 400 + "you moron"],
    ["a4", "too", "many"],
]


@pytest.fixture
def open_page(browser, saved_pipeline, tmp_path):
    def scan():
        write_csv(tmp_path / "<in>.csv", ROWS)
        nlp, page = spacy.load(saved_pipeline), tmp_path / "queue.html"
        summary = spacy_gaosd.scan(tmp_path / "<in>.csv", model=nlp, html=page)
        browser.get(page.as_uri())
        return summary

    return scan


def shown(browser, selector):
    found = browser.find_elements("css selector", selector)
    return [element.text for element in found if element.is_displayed()]


def ids(browser):
    return [cells.split(": ")[1][:2] for cells in shown(browser, ".cells")]


def test_worst_first_with_spans_and_text_that_stays_text(browser, open_page):
    open_page()
    first, *toxic, last = ids(browser)
    assert (first, sorted(toxic), last) == ("a4", ["a2", "a3"], "a1")
    assert sorted(shown(browser, "li mark")) == ["idiot", "moron"]
    assert MARKUP in shown(browser, ".text")
    assert all("<b>id</b>" in cells for cells in shown(browser, ".cells"))
    assert browser.title == "Moderation queue: <in>.csv"
    assert not browser.find_elements("css selector", "i, b, img, #limit")
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_slider_and_the_search_narrow_the_queue(browser, open_page):
    open_page()
    slider, search = (browser.find_element("id", name) for name in ("threshold", "search"))
    slider.send_keys(Keys.END)
    assert ids(browser) == ["a4"]
    browser.find_element("id", "flagged").click()
    assert sorted(ids(browser)) == ["a2", "a3", "a4"]
    search.send_keys("THE BUS")
    assert ids(browser) == ["a3"]
    slider.send_keys(Keys.HOME)
    assert ids(browser) == ["a3", "a1"]
    assert shown(browser, "#shown") == ["2 of 4 shown"]


def test_past_its_limit_the_page_keeps_the_worst_and_says_so(browser, open_page, monkeypatch):
    monkeypatch.setattr(queue_page, "MOST_ROWS", 3)
    assert "leaves out 1" in str(open_page())
    assert sorted(ids(browser)) == ["a2", "a3", "a4"]
    assert "the worst 3 of 4 rows" in shown(browser, "#limit")[0]
