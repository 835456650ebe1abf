"""The page of `gaosd scan --html`, in Chromium."""

import csv
import json

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

import spacy_gaosd
from spacy_gaosd.moderation import selection
from spacy_gaosd.moderation.adapting.reading import ReadOptions, read_examples
from spacy_gaosd.moderation.routing import Router

from ..support.browsers import start_browser
from ..support.decided import DECISIONS
from ..support.helpers import gaosd
from ..support.queue_pages import Page

MARKUP = "you <i>utter</i> idiot & co </script><img src=x onerror=\"document.title='run'\">"
ROWS = [
    ["<b>id</b>", "text"],
    ["a1", "the bus was late"],
    ["a2", MARKUP],
    [
        "a3",
        "The bus was late. " * 200 + "You moron. " + "It rained. " * 99 + "Zebra. " + "So. " * 99,
    ],
    ["a4", "too", "many"],
]
MANY = [["id", "text"], *([f"b{n}", f"Bus {n} was late."] for n in range(200))]


def test_worst_first_with_spans_and_text_that_stays_text(page):
    page.open(ROWS)
    *toxic, unscored, last = page.ids()
    assert (sorted(toxic), unscored, last) == (["a2", "a3"], "a4", "a1")
    assert sorted(page.texts("li mark")) == ["idiot", "moron"]
    assert MARKUP in page.texts(".text")
    assert all("<b>id</b>" in cells for cells in page.texts(".cells"))
    assert page.browser.title == "Moderation queue: <in>.csv"
    assert not page.texts("i, .cells b, img, #limit")
    assert page.run("return performance.getEntriesByType('resource')") == []


def test_keys_decide_and_undo_and_the_filters_follow(page):
    page.open(ROWS)
    first, second, *_ = page.ids()
    page.press("r", "k", "s")
    assert page.decided() == {first: "removed", second: "kept", "a4": "skipped"}
    assert page.one("#left").text == "1 left, 1 skipped"
    page.press("u", "u", "r")
    assert page.decided() == {first: "removed", second: "removed"}
    Select(page.one("#decision")).select_by_value("none")
    assert page.ids() == ["a4", "a1"]
    page.one("#threshold").send_keys(Keys.END)
    assert page.ids() == ["a4"]
    page.one("#threshold").send_keys(Keys.HOME)
    Select(page.one("#decision")).select_by_value("")
    for kind, count in [("threat", 0), ("insult", 2), ("", 4)]:
        Select(page.one("#kind")).select_by_value(kind)
        assert page.one("#shown").text == f"{count} of 4 shown"
    page.one("#flagged").click()
    assert page.ids() == [first, second]


def test_decisions_survive_a_restart_and_belong_to_their_comments(fast, tmp_path):
    profile = f"user-data-dir={tmp_path / 'profile'}"
    with start_browser(profile) as browser:
        (page := Page(browser, fast, tmp_path)).open(ROWS)
        page.press("r", "k")
        decided = page.decided()
    with start_browser(profile) as browser:
        browser.get((tmp_path / "queue.html").as_uri())
        page = Page(browser, fast, tmp_path)
        assert page.decided() == decided != {}
        assert page.texts(".current .text") == ["too many"]
        assert not page.one("#unsaved").is_displayed()
        page.open([ROWS[0], ["a2", "another comment"], ["b3", ROWS[3][1]]])
        assert page.decided() == {}


def test_it_says_when_the_browser_will_not_store_and_can_make_room(page):
    page.open(ROWS)
    page.run("""for (let size = 2 ** 22; size >= 1; size /= 2) for (const n of [1, 2])
        try { localStorage.setItem(`gaosd:qold:${size}${n}`, "x".repeat(size)) } catch {}""")
    page.press("r")
    assert "not storing" in page.one("#unsaved").text
    page.one("#free").click()
    page.browser.switch_to.alert.accept()
    page.browser.refresh()
    assert list(page.decided().values()) == ["removed"]


def test_an_export_is_safe_in_a_spreadsheet_and_reads_back_as_it_was(page, fast):
    texts = ["=1+1 you idiot", "'@odd", "'plain", '🙂 a "turnip" patch,\r\nok', "-5"]
    page.open([["text", "label"], *([text, "=own"] for text in texts)])
    page.search("turnip")
    page.press(Keys.ENTER, "m", *3 * [Keys.TAB], Keys.SPACE, *2 * [Keys.TAB], Keys.SPACE, "r")
    assert page.texts("li mark") == ["turnip", "patch"]
    page.search("")
    Select(page.one("#decision")).select_by_value("none")
    page.one(".text").click()
    page.press(*"kkkk")
    with (path := page.export()).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@", "-"))]
    assert {(row["source.label"], row["queue_weight"]) for row in rows} == {("'=own", "1")}
    examples, *_ = read_examples(fast, path, ReadOptions(), None)
    assert {one.text: (one.is_toxic, one.ranges) for one in examples} == {
        text: (1, [(5, 11), (13, 18)]) if "turnip" in text else (0, None) for text in texts
    }


def test_two_people_share_a_queue(page):
    page.open(ROWS)
    first, second, *_ = page.ids()
    page.press("r", "r", "k")
    with page.export().open(encoding="utf-8-sig", newline="") as file:
        rows = [*csv.reader(file), ["q0-1", "", "", "keep"]]
    with (saved := page.folder / "from excel.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    page.run("localStorage.clear()")
    page.browser.refresh()
    page.press("k")
    assert page.take(saved) == (
        "New decisions imported: 2; 1 not from this queue; "
        f"1 differing from yours, which stand ({page.texts('.cells > :first-child')[0]})."
    )
    assert page.decided() == {first: "kept", second: "removed", "a4": "kept"}
    assert "Nothing was imported" in page.take(page.folder / "<in>.csv")
    page.one("#undo").click()
    assert page.decided() == {first: "kept"}


def test_search_tells_words_apart_in_every_script(page):
    texts = [
        "यह काम है",
        "यह कम है",
        "ŞİMDİ ILIK",
        "这是苹果吗",
        "これはりんごです",
        "كِتَـاب جديد",
        "क्\u200dषमा",
        "ฉันกินข้าว",
    ]
    page.open([["id", "text"], *([f"a{n}", text] for n, text in enumerate(texts))])
    queries = ["काम", "कम", "şimdi ılık", "苹果", "りんご", "كتاب", "क्षमा", "กิน"]
    for row, query in enumerate(queries):
        assert page.search(query) == [f"a{row}"], query
        assert page.texts(".found"), query
    assert page.search("りんこ") == []


def test_search_finds_words_as_people_type_them_and_any_cell(page):
    link = f"https://example.org/{'thread/' * 60}end42"
    filler = [f"c{n}" for n in range(8)]
    texts = ["I don’t pass, José", "shut\nup, ass", "up there, shut it"]
    rows = [
        [f"a{n}", text, *filler, link * (n == 0), author]
        for n, (text, author) in enumerate(zip(texts, ["Bo", "Ann Lee", "Joanna"], strict=True))
    ]
    page.open([["id", "text", *filler[1:], "toxic", "link", "Author"], *rows])
    for query, found in {
        "toxic": [],
        "row": [],
        "ass": ["a1"],
        "don't jose": ["a0"],
        "shut up": ["a1", "a2"],
        '"shut up"': ["a1"],
        "pas*": ["a0"],
        "author:ann": ["a1"],
        "author:ann there": [],
        "link:end42": ["a0"],
    }.items():
        assert page.search(query) == found, query
    page.one("[data-do=open]").click()
    assert link in page.one(".cells").text
    page.search("JOSE don't")
    assert page.texts(".found") == ["don’t", "José"]


def test_a_long_comment_is_folded_and_opens(page):
    page.open([*ROWS, ["a5", "line\n" * 300]])
    assert (
        max(page.run("return [...document.querySelectorAll('li')].map(e => e.offsetHeight)")) < 300
    )
    assert (page.search("zebra"), page.texts(".found")) == (["a3"], ["Zebra"])
    page.press(Keys.ENTER, "o")
    assert page.texts(".text") == [ROWS[3][1]]


def test_scrolling_hides_nothing_and_decides_on_nothing_unseen(page):
    page.open(MANY)
    top = "return document.querySelector('main').scrollTop"
    page.press(Keys.PAGE_DOWN)
    page.wait(lambda: page.run(top) > 300)
    assert page.one("main").rect["y"] >= page.one("header").rect["height"] - 1
    page.press("r")
    assert page.decided() == {}
    page.wait(
        lambda: page.run("document.querySelector('main').scrollTop = 1e6") or len(page.ids()) == 200
    )
    page.search("late")
    assert page.run(top) == 0
    page.search("7")
    page.browser.get("about:blank")
    page.browser.back()
    is_filtered = bool(page.one("#search").get_property("value"))
    assert page.one("#shown").text == f"{1 if is_filtered else 200} of 200 shown"


def test_on_a_phone_it_is_compact_and_works_by_touch_and_blurs(page):
    screen = {"width": 390, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    page.open(ROWS)

    def tap(selector):
        box = page.one(selector).rect
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind, points in [("touchStart", [point]), ("touchEnd", [])]:
            page.browser.execute_cdp_cmd(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points}
            )

    assert page.one("header").rect["height"] < 740 / 7
    assert (
        page.run(
            "return [...document.querySelectorAll('html, main')].map(e => e.scrollWidth <= 390)"
        )
        == [True] * 2
    )
    tap("[data-do=remove]")
    page.wait(lambda: list(page.decided().values()) == ["removed"])
    tap("#undo")
    page.wait(lambda: not page.decided())
    page.one("#toggle").click()
    page.one("#blur").click()
    page.browser.refresh()
    assert page.one(".text").value_of_css_property("filter").startswith("blur")
    assert len(page.texts(".blurred")) == 2
    tap(".text")
    page.wait(lambda: len(page.texts(".blurred")) == 1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast_and_a_label_that_no_override_reverses(page, scheme):
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    page.open([ROWS[0], ["a1", "\u202e you idiot"], ["a2", "fine"]])
    page.press("r", "k")

    def luminance(selector, name="color"):
        values = json.loads(f"[{page.one(selector).value_of_css_property(name)[5:-1]}]")[:3]
        linear = (((value / 255 + 0.055) / 1.055) ** 2.4 for value in values)
        return 0.05 + sum(a * b for a, b in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))

    for selector in [".status", ".cells", ".note", ".text", "[data-decision=keep] .decided"]:
        pair = luminance(selector), luminance("body", "background-color")
        assert max(pair) / min(pair) > 5, selector
    style = "getComputedStyle(document.querySelector('mark'), '::after')"
    assert page.run(f"return [{style}.display, {style}.direction]") == ["inline-block", "ltr"]


def test_past_its_limit_broken_rows_do_not_crowd_out_the_rest(page, monkeypatch):
    monkeypatch.setattr(selection, "MOST_ROWS", 4)
    assert "leaves out 8" in str(page.open([ROWS[0], *8 * [ROWS[4]], *ROWS[1:]]))
    assert sorted(page.ids()) == ["a1", "a2", "a3", "a4"]
    assert "the worst 4 of 12 rows" in page.one("#limit").text


def test_the_whole_way_round(page, tmp_path, capsys):
    page.open([["text"], *([text] for text, _ in DECISIONS)], sample=60)
    assert page.one("#left").text == "60 left"
    page.press(*("r" if "turnip" in text else "k" for text in page.texts(".text")))
    page.browser.refresh()
    assert page.one("#left").text == "0 left"
    path, adapted = page.export(), tmp_path / "adapted"
    assert gaosd("calibrate", path, "--model", "fast", "--output", tmp_path / "calibrated") is None
    assert gaosd("adapt", path, "--model", "fast", "--output", adapted) is None
    printed = capsys.readouterr().out
    assert "Verdict: better" in printed and "no fair sample" not in printed

    tomorrow = [["id", "text"], ["a1", "The mayor is a turnip."], ["a2", "Hello, neighbour."]]
    assert page.open(tomorrow).flagged == 0
    page.nlp = adapted
    assert page.open(tomorrow).flagged == 1
    assert page.texts("li mark") == ["turnip"]


def test_a_reply_has_its_own_row_and_a_flag_in_any_language_comes_first(page, monkeypatch):
    score = Router.score

    def as_foreign(self, checked):
        results = score(self, checked)
        return [
            one._replace(status="unsupported_language") if one.spans else one for one in results
        ]

    monkeypatch.setattr(Router, "score", as_foreign)
    replies = [{"id": "b", "text": [1]}, {"id": "c", "text": "You are an idiot."}]
    source, html = page.folder / "in.json", page.folder / "queue.html"
    source.write_text(json.dumps({"id": "a", "text": "Nice post", "replies": replies}))
    spacy_gaosd.scan(source, model=page.nlp, html=html)
    page.browser.get(html.as_uri())
    assert page.ids() == ["c", "b", "a"]
    assert page.texts(".status")[0] == "flagged, unsupported language"
    assert page.search("idiot") == ["c"]
