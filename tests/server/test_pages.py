"""The server's page for trying a comment, and its API docs, in Chromium."""

import json
import re

import jsonschema
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from spacy_gaosd.core.posts import KINDS

from ..support.serving import ANALYZE, DETECT, FINNISH, about, serving

MIXED = f"You are a stupid idiot. {FINNISH} {FINNISH} {FINNISH}"
THANKS_IN_FINNISH = "Kiitos hyvästä artikkelista, luin sen tänä aamuna kahvin kanssa."
# Stands in for what can be between the page and the server. Time-outs come ten times as soon.
TROUBLE = """
const [trouble, realFetch, realTimeout] = [arguments[0], fetch, AbortSignal.timeout];
AbortSignal.timeout = ms => realTimeout.call(AbortSignal, ms / 10);
window.fetch = (path, { signal }) => {
  [window.fetch, AbortSignal.timeout] = [realFetch, realTimeout];
  if (!trouble) return new Promise((_, fail) => signal.onabort = () => fail(signal.reason));
  return Promise.resolve(new Response(trouble[1], { status: trouble[0] }));
};
"""


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


def text_of(browser, name):
    return browser.find_element("id", name).text


def wait(browser, condition):
    return WebDriverWait(browser, 60, 0.05).until(lambda _: condition())


def type_in(browser, text, field="comment"):
    browser.find_element("id", field).send_keys(Keys.CONTROL, "a", Keys.NULL, text)


def verdict(browser):
    return wait(browser, lambda: text_of(browser, "verdict"))


def test_the_page_marks_words_and_keeps_markup_as_text(server, browser):
    browser.get(server.address)
    text = "😀 <img src=x onerror=\"document.title='run'\"> Hello. You idiot."
    field = browser.find_element("id", "comment")
    browser.execute_script("arguments[0].value = arguments[1]", field, text[:-1])
    field.send_keys(".")
    WebDriverWait(browser, 60).until(lambda _: browser.find_element("id", "verdict").text)
    assert browser.find_element("id", "verdict").text == "Flagged"
    assert browser.find_element("id", "marked").text == text
    [mark] = browser.find_elements("css selector", "mark")
    assert (mark.text, mark.get_attribute("data-type")) == ("idiot", "insult")
    names = [cell.text.replace(" ", "_") for cell in browser.find_elements("css selector", "th")]
    assert set(names) == {"toxic", *KINDS}
    assert not browser.find_elements("css selector", "img")


def test_the_page_shows_a_flag_in_an_unsupported_language(server, browser):
    browser.get(server.address)
    field = browser.find_element("id", "comment")
    browser.execute_script("arguments[0].value = arguments[1]", field, MIXED[:-1])
    field.send_keys(".")
    WebDriverWait(browser, 60).until(lambda _: browser.find_element("id", "verdict").text)
    assert browser.find_element("id", "verdict").text == "Flagged"
    assert browser.find_elements("css selector", "mark")


@pytest.mark.parametrize(("path", "selector"), [("/", "textarea"), ("/docs", ".opblock")])
def test_the_pages_load_nothing_from_outside(server, browser, path, selector):
    browser.get(server.address + path)
    WebDriverWait(browser, 60).until(lambda _: browser.find_elements("css selector", selector))
    loaded = browser.execute_script("return performance.getEntriesByType('resource')")
    assert loaded
    assert [one["name"] for one in loaded if not one["name"].startswith(server.address)] == []


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (None, "did not answer within 10 seconds"),
        ([504, '{"message": "Endpoint request timed out"}'], "answered 504"),
        ([502, '{"error": "Bad gateway"}'], "answered 502"),
        ([200, "<h1>Please sign in</h1>"], "answered 200 with no result"),
    ],
)
def test_an_old_result_never_stands_under_a_new_comment(server, browser, trouble, message):
    browser.get(server.address)
    type_in(browser, "Thanks.")
    assert verdict(browser) == "Not flagged"
    browser.execute_script(TROUBLE, trouble)
    at_once = browser.execute_script(
        """comment.value = "You idiot."; comment.dispatchEvent(new Event("input"));
        return document.querySelector("main").innerText"""
    )
    assert "Checking" in at_once and not re.search("Not flagged|Thanks|insult", at_once)
    assert message in verdict(browser)
    browser.find_element("id", "retry").click()
    assert verdict(browser) == "Flagged"


def test_the_result_is_there_after_a_look_at_the_docs(server, browser):
    browser.get(server.address)
    type_in(browser, "You idiot.")
    # With this listener the browser loads the page anew, and does not show it from its memory.
    browser.execute_script("addEventListener('unload', () => {})")
    browser.find_element("link text", "API docs").click()
    browser.back()
    assert verdict(browser) == "Flagged"


def test_the_page_says_where_the_flag_is_and_which_languages_it_knows(server, browser):
    threshold = json.loads(server.send("/health")[1])["flag_threshold"]
    browser.get(server.address)
    type_in(browser, "Thanks.")
    assert verdict(browser) == "Not flagged"
    assert f"scores above {threshold:.2f}" in text_of(browser, "advice")
    type_in(browser, THANKS_IN_FINNISH)
    wait(browser, lambda: "Not scored" in text_of(browser, "verdict"))
    assert re.search("English.*Spanish.*--any-language", text_of(browser, "advice"))


def test_a_key_with_a_curly_quote_is_not_valid(browser):
    with serving("--model", "fast", "--api-key", "sesame") as server:
        browser.get(server.address)
        type_in(browser, "You idiot.")
        assert verdict(browser) == "An API key is needed."
        type_in(browser, "“sesame”", "key")
        assert verdict(browser) == "API key not valid."
        type_in(browser, "sesame ", "key")
        wait(browser, lambda: text_of(browser, "verdict") == "Flagged")


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        (ANALYZE, {"comment": "x"}, 'comment: Input should be a JSON object. A valid body is {"c'),
        (ANALYZE, about("Hi", "MOOD"), "attribute: MOOD. This server scores TOXICITY, "),
        (DETECT, {"contents": [], "detector_params": 1}, "should be a JSON object. A valid body"),
        ("/v1/analyze", {"comment": "x"}, 'texts: Field required. A valid body is {"texts": ['),
    ],
)
def test_a_refusal_says_what_to_send(server, path, body, message):
    reply = server.post(path, body)[1]
    assert message in reply.get("error", reply)["message"]


def test_each_example_and_its_reply_and_a_refusal_fit_their_schemas(server):
    docs = json.loads(server.send("/openapi.json")[1])

    def check(content, described):
        schema = described["content"]["application/json"]["schema"]
        assert schema
        jsonschema.validate(content, schema | {"components": docs["components"]})

    for shape in docs["components"]["schemas"].values():
        # So that a field which the docs leave out is found.
        shape.setdefault("additionalProperties", False)
    posts = {path: one["post"] for path, one in docs["paths"].items() if "post" in one}
    del posts["/batch"]
    assert len(posts) == 5
    for path, post in posts.items():
        example = post["requestBody"]["content"]["application/json"]["example"]
        check(example, post["requestBody"])
        replies = dict(server.post(path, body) for body in (example, {}))
        assert len(replies) == 2 and min(replies) == 200
        for status, reply in replies.items():
            check(reply, post["responses"][str(status)])


def test_a_batch_can_be_sent_from_the_docs(server, browser):
    def click(selector):
        found = wait(browser, lambda: browser.find_elements("css selector", selector))
        browser.execute_script("arguments[0].click()", found[0])

    browser.get(f"{server.address}/docs")
    for selector in ['[data-path="/batch"]', ".try-out__btn", ".execute"]:
        click(selector)
    [reply] = wait(browser, lambda: browser.find_elements("css selector", ".live-responses-table"))
    assert "summaryScore" in reply.text
