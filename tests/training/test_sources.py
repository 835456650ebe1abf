"""The table of sources, its reader, and what `gaosd gather` makes of them."""

import json
import shutil

import pytest
import srsly
from hypothesis import given
from pyarrow import Table, parquet

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import Mark, Post, fingerprint
from spacy_gaosd.formats.corpus import read_corpus, write_corpus
from spacy_gaosd.training.data.sexual_content import is_sexual
from spacy_gaosd.training.data.shortening import shorten
from spacy_gaosd.training.data.sources import Source, list_sources, read_source

from ..support.assets import ABOUT, write_csv
from ..support.helpers import gaosd, post, posts
from ..support.tiny_models import ROOT

ROWS = [
    {"text": "You fool, go.", "label": "1", "class": "rude"},
    {"text": "Café", "label": "0", "class": ""},
]
LABELS = {"toxic": "label", "insult": {"column": "class", "values": {"rude": 1}}}


def source(path, **keys):
    return Source(corpus="site", path=path, **ABOUT, **{"labels": LABELS} | keys)


def test_every_declared_file_has_an_address_and_a_checksum_or_is_the_projects():
    own = {asset["dest"] for asset in srsly.read_yaml(ROOT / "project.yml")["assets"]}
    for one in list_sources(ROOT / "configs" / "sources.yml"):
        assert (one.url and len(one.md5) == 32) or f"assets/{one.path}" in own


def test_nothing_of_the_panel_or_of_an_unseen_site_is_for_training():
    sources = list_sources(ROOT / "configs" / "sources.yml")
    assert len({one.panel for one in sources} - {""}) == 6
    apart = [one for one in sources if one.panel or one.corpus in ("chat", "implied_hate")]
    assert {one.role for one in apart} == {"none"}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "parquet"])
def test_each_format_gives_the_same_posts_and_a_missing_label_is_unknown(suffix, tmp_path):
    path, table = tmp_path / f"site.{suffix}", [[*ROWS[0]], *([*row.values()] for row in ROWS)]
    write = {
        "csv": lambda: write_csv(path, table),
        "tsv": lambda: path.write_text("\r\n".join(map("\t".join, table)), encoding="utf-8-sig"),
        "json": lambda: path.write_text(json.dumps(ROWS)),
        "parquet": lambda: parquet.write_table(Table.from_pylist(ROWS), path),
    }
    write[suffix]()
    found = [(one.text, one.toxicity, one.cats) for one in read_source(source(path), tmp_path)]
    assert found == [("You fool, go.", 1, {"insult": 1}), ("Café", 0, {})]


def test_raters_rows_are_averaged_and_a_sites_marks_erased(tmp_path):
    write_csv(tmp_path / "a.csv", [["text", "label"], *(["[USER] hi", n] for n in (0, 1, 1, 1))])
    keys = {"labels": {"toxic": "label"}, "group_by": ["text"], "erase": r"\[USER\]"}
    [one] = read_source(source("a.csv", **keys), tmp_path)
    assert (one.text, one.toxicity) == ("hi", 0.75)


@pytest.mark.parametrize("cell", ["[4, 5, 6, 7, 8, 9, 10, 99]", "[(4, 11)]", "[[5, 40]]"])
def test_spans_are_trimmed_and_stay_in_place_when_marks_are_erased(cell, tmp_path):
    write_csv(tmp_path / "a.csv", [["text", "at"], ["USER tonto URL", cell], ["hola", "[]"]])
    found = read_source(source("a.csv", labels={}, spans="at", erase="USER|URL"), tmp_path)
    assert [(one.ranges, one.toxicity) for one in found] == [([(5, 10)], 1), ([], 0)]
    assert found[0].text.split() == ["tonto"]


@pytest.mark.parametrize("cell", ["[4,", "7", "[-1]", "[(1, 2, 3)]", "idiot"])
def test_bad_spans_name_their_column(cell, tmp_path):
    write_csv(tmp_path / "a.csv", [["text", "at"], ["hola", cell]])
    with pytest.raises(InputError, match="at must list offsets"):
        read_source(source("a.csv", labels={}, spans="at"), tmp_path)


def test_raters_columns_are_averaged_over_those_who_rated(tmp_path):
    rows = [["text", "a", "b", "c"], ["one", 1, "", 0], ["two", "NL", "", ""]]
    write_csv(tmp_path / "a.csv", rows)
    found = read_source(source("a.csv", labels={"toxic": ["a", "b", "c"]}), tmp_path)
    assert [one.toxicity for one in found] == [0.5, None]


def test_a_pattern_reads_lines_that_are_no_table(tmp_path):
    own = source("a.txt", labels={"toxic": "label"}, line=r"(?P<text>.*)\|(?P<label>\d)")
    (tmp_path / "a.txt").write_bytes('\ufeffa|"b|1\r\n\r\n'.encode())
    assert [(one.text, one.toxicity) for one in read_source(own, tmp_path)] == [('a|"b', 1)]
    (tmp_path / "a.txt").write_text("a|1\nb\n")
    with pytest.raises(InputError, match="line 2: it does not match"):
        read_source(own, tmp_path)


def test_a_wrong_table_names_the_cause(tmp_path):
    write_csv(tmp_path / "a.csv", [["text", "score"], ["hi", 0]])
    with pytest.raises(InputError, match=r"a.csv has no column 'label'. It has .*score"):
        read_source(source("a.csv"), tmp_path)
    srsly.write_yaml(tmp_path / "s.yml", {"site": ABOUT | {"path": "a", "labels": {}, "lables": 1}})
    with pytest.raises(InputError, match=r"site\.lables"):
        list_sources(tmp_path / "s.yml")


def test_shortening_keeps_the_marked_and_the_most_suspect_sentences():
    filler = "This is a long and plainly harmless sentence about nothing at all, or nearly so. "
    marked = post(f"{filler}You «fool». {filler}{filler}Is it a trap?")
    marked = marked._replace(ratings=((Mark(*marked.ranges[0], "insult"),), ()))
    [short] = shorten([marked], lambda texts: [float("trap" in text) for text in texts])
    assert short.text == f"You fool. {filler}Is it a trap?"
    assert (short.ranges, short.ratings) == ([(4, 8)], ((Mark(4, 8, "insult"),), ()))


@given(posts())
def test_shortening_keeps_every_marked_character(whole):
    whole = whole._replace(text=whole.text + " More words." * 30)
    [short] = shorten([whole], lambda texts: [0.0] * len(texts))
    assert len(short.text) < len(whole.text)
    before, after = ([one.text[a:b].strip() for a, b in one.ranges] for one in (whole, short))
    assert before == after


@pytest.mark.parametrize(
    ("text", "cats", "expected"),
    [
        ("Send nude photos", {}, True),
        ("Hello", {"sexual": 0.3}, True),
        ("Title, analysis", {}, False),
    ],
)
def test_what_is_kept_from_the_generator(text, cats, expected):
    assert is_sexual(Post(text, [], cats=cats)) == expected


def test_gather_drops_twins_and_held_out_texts_and_goes_on_without_a_file(
    corpora, tmp_path, capsys
):
    corpus = shutil.copytree(corpora, tmp_path / "corpus")
    for name in ["held-out", "comments-dev", "comments-test", "templates-test"]:
        write_corpus(corpus / f"{name}.spacy", [post(f"Only in {name}")])
    for name in ["ratings", "rated"]:
        write_corpus(corpus / "extra" / f"{name}.spacy", [post(f"A «fool» of {name}")])
    own = [(f"Bus {number} was late", number % 2) for number in range(200)]
    leaks = [(one.text.upper(), 0) for one in read_corpus(corpus / "test.spacy")]
    write_csv(tmp_path / "a.csv", [["text", "label"], *own, *leaks, ("on the panel!", 0)])
    write_csv(tmp_path / "b.csv", [["text", "label"], *((f"{text}!", n) for text, n in own)])
    write_csv(tmp_path / "panel.csv", [["text", "label"], ("On the panel", 1)])
    shared = ABOUT | {"labels": {"toxic": "label"}}
    table = {
        "a": shared | {"files": [{"path": "a.csv"}, {"path": "panel.csv", "panel": "A"}]},
        "b": shared | {"files": [{"path": "b.csv"}, {"path": "gone.csv"}]},
    }
    srsly.write_yaml(tmp_path / "sources.yml", table)
    assert gaosd("gather", tmp_path / "sources.yml", tmp_path, corpus, tmp_path / "out") is None
    assert "gone.csv, which is missing" in capsys.readouterr().out
    out = tmp_path / "out"
    train, dev = (read_corpus(out / f"{name}.spacy") for name in ("train/comments", "dev/a"))
    texts = sorted(one.text for one in train + dev)
    assert texts == sorted(["A fool of rated", *(text for text, _ in own)])
    reserved = {fingerprint(one.text) for one in read_corpus(out / "off-limits.spacy")}
    assert reserved >= {"onthepanel", *(fingerprint(one.text) for one in dev)}
    assert not reserved & {fingerprint(one.text) for one in train}
