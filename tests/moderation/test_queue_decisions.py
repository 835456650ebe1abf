"""The queue page never loses a decision, and never makes one that nobody meant."""

import csv
import json
import shutil
import subprocess
from importlib.resources import files

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from spacy_gaosd.moderation.adapting.reading import ReadOptions, read_examples
from spacy_gaosd.pipeline.loading import find_tagger

from ..support.assets import write_csv
from ..support.browsers import start_firefox
from ..support.queue_pages import Page

ROWS = [["id", "text"], ["a", "You stupid idiot."], ["b", "Damn this rain."], ["c", "Nice map."]]
# The name that the page of release a88223e gave a scan of ROWS.
OLD_SCAN = "q36caae67e221"


def become_someone(page, stored="{}"):
    """Use another person's browser, and return what the last one had stored."""
    before = page.run("return JSON.stringify(localStorage)")
    page.run("localStorage.clear(); Object.assign(localStorage, JSON.parse(arguments[0]))", stored)
    page.browser.refresh()
    return before


def click(page, row, action):
    page.one(f"li:nth-child({row}) [data-do={action}]").click()


def test_a_key_acts_on_the_row_that_has_the_focus(page):
    page.open(ROWS)
    page.press(*5 * [Keys.TAB], "r")
    assert page.decided() == {"b": "removed"}


def test_a_key_after_the_last_row_changes_nothing(page):
    page.open(ROWS)
    page.press(*"rrrk")
    assert page.one("#message").text == "The list is done."
    page.browser.refresh()
    page.press("k")
    assert set(page.decided().values()) == {"removed"}
    page.press(Keys.UP, "k")
    assert page.decided() == {"a": "kept", "b": "removed", "c": "removed"}


def test_the_storage_is_whole_however_soon_the_page_asks_for_it(page):
    script = (files("spacy_gaosd.moderation") / "page" / "decisions.js").read_text("utf-8")
    bare = page.folder / "bare.html"
    bare.write_text(f"<script>{script}; var {{ me }} = new Decisions({{ rows: [] }})</script>")
    page.browser.get(bare.as_uri())
    first = page.run("return me")
    for _ in range(80):
        page.browser.refresh()
        assert page.run("return me") == first


def test_the_keys_work_on_a_russian_keyboard(page):
    page.open(ROWS)
    for key, code in [("к", "KeyR"), ("л", "KeyK"), ("ы", "KeyS"), ("г", "KeyU")]:
        page.browser.execute_cdp_cmd(
            "Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code}
        )
    assert page.decided() == {"a": "removed", "b": "kept"}


def test_a_colleagues_change_arrives_and_their_older_file_does_not_undo_it(page):
    page.open(ROWS)
    page.press("k")
    first = page.export("first.csv")
    click(page, 1, "remove")
    second = page.export("second.csv")
    become_someone(page)
    page.take(first)
    assert page.take(second) == "New decisions imported: 0; 1 changed since your last import."
    assert "1 older than those here, which stand" in page.take(first)
    assert page.decided() == {"a": "removed"}
    assert not page.one("#conflicts").is_displayed()


def test_conflicts_are_listed_and_stay_settled(page):
    page.open(ROWS)
    page.press(*"rrk")
    theirs = page.export()
    become_someone(page)
    page.press(*"kkk")
    assert "2 differing from yours, which stand (row 2, 3)" in page.take(theirs)
    page.browser.refresh()
    page.one("#conflicts").click()
    assert (page.ids(), page.texts(".conflict")) == (["a", "b"], ["removed in an import"] * 2)
    page.press("r", "k")
    assert page.decided() == {"a": "removed", "b": "kept"}
    assert page.take(theirs) == "New decisions imported: 0."
    assert not page.one("#conflicts").is_displayed()


def test_words_that_only_the_other_person_marked_are_kept(page):
    page.open([ROWS[0], ROWS[3]])
    page.press("m", Keys.SPACE, "r")
    theirs = page.export()
    become_someone(page)
    page.press("r")
    assert "1 with newly marked words" in page.take(theirs)
    assert page.texts("li mark") == ["Nice"]


@pytest.mark.parametrize("columns", [["id", "likes", "text"], ["author", "likes", "text"]])
def test_decisions_follow_their_comments_into_a_later_export(page, columns):
    page.open([columns, ["x", 1, "You idiot."], ["y", 1, "First."], ["z", 1, "First."]])
    page.press(*"rks")
    exported, expected = page.export(), {"x": "removed", "y": "kept", "z": "skipped"}
    later = [["new", 0, "First."], ["x", 5, "You idiot."], ["y", 2, "First."], ["z", 1, "First."]]
    page.open([columns, *later])
    assert page.decided() == expected
    become_someone(page)
    page.take(exported)
    assert page.decided() == expected


def test_only_the_rows_that_were_worked_through_in_order_are_exported_as_a_fair_sample(page):
    def weighted():
        with page.export().open(encoding="utf-8-sig", newline="") as file:
            return {row["source.id"]: bool(row["queue_weight"]) for row in csv.DictReader(file)}

    page.open([ROWS[0], *([f"n{n}", f"Bus {n} was late."] for n in range(60))], sample=30)
    ids = page.ids()
    click(page, 25, "remove")
    assert weighted() == {ids[24]: False}
    for row in [*range(1, 11), 12]:
        click(page, row, "keep")
    assert weighted() == dict.fromkeys([*ids[:10], ids[11]], True) | {ids[24]: False}


def test_a_sample_stays_nearly_the_same_when_its_file_gains_a_row(page):
    rows = [[f"b{n}", f"Bus {n} was late."] for n in range(300)]
    page.open([ROWS[0], *rows], sample=20)
    page.press(*20 * "k")
    page.open([ROWS[0], ROWS[3], *rows], sample=20)
    assert len(page.decided()) >= 19


def test_decisions_that_release_a88223e_stored_and_exported_still_open(page):
    page.open(ROWS)
    stored = {1: {"label": "remove", "spans": [[0, 3]]}, 3: {"label": "keep"}}
    old = {f"gaosd:{OLD_SCAN}:{place}": json.dumps(one) for place, one in stored.items()}
    become_someone(page, json.dumps(old))
    assert page.decided() == {"a": "removed", "c": "kept"}
    assert page.texts("li:first-child mark") == ["You"]

    header = ["queue_id", "row", "text", "label", "spans", "queue_weight", "source.id"]
    row = [f"{OLD_SCAN}-2", 3, ROWS[2][1], "keep", "", "", "b"]
    write_csv(exported := page.folder / "old.csv", [header, row])
    for rows in (ROWS, [ROWS[0], ["new", "Hello."], *ROWS[1:]]):
        page.open(rows)
        become_someone(page)
        page.take(exported)
        assert page.decided() == {"b": "kept"}


def test_undo_leaves_a_later_decision_of_another_tab(page):
    page.open(ROWS)
    page.press("k", "k")
    first_tab, address = page.browser.current_window_handle, page.browser.current_url
    page.browser.switch_to.new_window()
    page.browser.get(address)
    click(page, 2, "remove")
    page.browser.close()
    page.browser.switch_to.window(first_tab)
    page.press("u")
    assert page.decided() == {"a": "kept", "b": "removed"}
    assert "another tab" in page.one("#message").text
    page.press("u")
    assert page.decided() == {"b": "removed"}


def test_search_finds_one_author_and_one_word(page):
    authors = ["Ann", "ann_b", "Ann-Marie", "Bob Ann"]
    texts = ["Ask Don.", "I don't know.", "I DON’T.", "Don's turn."]
    page.open([["id", "author", "text"], *zip("abcd", authors, texts, strict=True)])
    for query, found, hint in [
        ("author:ann", "a", ""),
        ('author:"bob ann"', "d", ""),
        ("author:ann*", "abcd", ""),
        ("author:marie", "c", "No author is exactly “marie”. These rows have it as a part."),
        ("autor:ann", "", "There is no column “autor”. The columns are: id, author."),
        ("don", "ad", ""),
        ("don't", "bc", ""),
    ]:
        assert ("".join(page.search(query)), page.one("#hint").text) == (found, hint), query


def test_the_slider_can_go_back_to_the_flag(page, fast):
    page.open(ROWS)
    flagged = sum("flagged" in status for status in page.texts(".status"))
    page.one("#threshold").send_keys(Keys.END)
    page.one("#reset").click()
    threshold = f"{find_tagger(fast).cfg['flag_threshold']:.2f}"
    assert page.one("#value").text == page.one("#ticks option").get_attribute("value") == threshold
    assert 0 < len(page.ids()) == flagged


def test_a_folded_row_shows_its_threat_and_few_of_its_cells(page):
    screen = {"width": 390, "height": 740, "deviceScaleFactor": 1, "mobile": True}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    insults = "The bus was late again today. You stupid idiot. " * 30
    cells = [f"value number {n}" for n in range(45)]
    page.open([[*cells, "text"], [*cells, f"{insults}I will kill you. {insults}"], [*cells, "Hi."]])
    assert page.texts("li mark.threat")
    assert page.one("li:last-child").rect["height"] < 300
    page.search('"number 44"')
    assert page.texts("li:last-child .found") == ["number 44"]


def test_an_export_that_libreoffice_saved_again_reads_back(page, fast):
    if not (office := shutil.which("soffice")):
        pytest.skip("Needs LibreOffice's soffice on the PATH")
    texts = ["=1+1 you idiot", 'A "turnip", café 🙂\nand more', "0012", "'tis late", "-5 points"]
    page.open([["id", "text"], *zip("abcde", texts, strict=True)])
    page.search("turnip")
    page.press(Keys.ENTER, "m", Keys.SPACE, "r")
    page.search("")
    Select(page.one("#decision")).select_by_value("none")
    page.one(".text").click()
    page.press(*"kkkk")
    exported = page.export()
    profile = f"-env:UserInstallation={(page.folder / 'office').as_uri()}"
    # It opens the file as UTF-8 with commas, and saves it with semicolons, as much of Europe does.
    command = [office, profile, "--headless", "--infilter=CSV:44,34,76"]
    command += [
        "--convert-to",
        "csv:Text - txt - csv (StarCalc):59,34,76",
        "--outdir",
        "again",
        exported,
    ]
    subprocess.run(command, cwd=page.folder, check=True, capture_output=True)
    again = page.folder / "again" / exported.name
    assert again.read_text(encoding="utf-8-sig").startswith(('"queue_id";', "queue_id;"))

    before, after = (read_examples(fast, one, ReadOptions(), None)[0] for one in (exported, again))
    assert [one[1:] for one in after] == [one[1:] for one in before]
    # It takes "0012" for a number.
    assert {one.text for one in after} >= {*texts} - {"0012"}
    become_someone(page)
    assert page.take(again) == "New decisions imported: 5."


def test_firefox_stores_and_downloads_from_a_file_address(fast, tmp_path):
    with start_firefox(tmp_path / "profile", tmp_path) as browser:
        (page := Page(browser, fast, tmp_path)).open(ROWS)
        page.press("r", "k")
    with start_firefox(tmp_path / "profile", tmp_path) as browser:
        (page := Page(browser, fast, tmp_path)).open([*ROWS, ["d", "One more."]])
        assert page.decided() == {"a": "removed", "b": "kept"}
        with page.export().open(encoding="utf-8-sig", newline="") as file:
            rows = [(row["source.id"], row["label"]) for row in csv.DictReader(file)]
        assert rows == [("a", "remove"), ("b", "keep")]
        # Firefox keeps each file's storage apart, so a copy of the page needs the export.
        browser.get(shutil.copy(tmp_path / "queue.html", tmp_path / "copy.html").as_uri())
        assert page.decided() == {}
        assert page.take(tmp_path / "decisions.csv") == "New decisions imported: 2."
