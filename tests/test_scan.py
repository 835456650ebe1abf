import csv
import io
import json
import sys
from datetime import datetime

import openpyxl
import pytest
import spacy

import spacy_gaosd
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.moderation.scan_outputs import RESULT_NAMES

from .helpers import gaosd

ROWS = [["00123", "🙂 you idiot,\r\nok"], ["2", "N/A"], ["3", "null"], ["4", ""]]
CLEAN = 'id,text\n00123,"🙂 you idiot,\r\nok"\n2,N/A\n3,null\n4,\n'


@pytest.fixture(scope="module")
def nlp(saved_pipeline):
    return spacy.load(saved_pipeline)


@pytest.fixture
def scan(nlp, tmp_path):
    """Scan this content, and return the rows that come out."""

    def run(content, name="in.csv", out="out.jsonl", into="output", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        spacy_gaosd.scan(tmp_path / name, model=nlp, **{into: tmp_path / out}, **options)
        return read(tmp_path / out)

    return run


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file) if path.suffix == ".csv" else map(json.loads, file))


def workbook(rows, change=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def test_every_row_comes_out_with_its_cells_and_results(scan, nlp):
    rows = scan(CLEAN)
    assert [[row["id"], row["text"]] for row in rows] == ROWS
    assert list(rows[0]) == ["id", "text", *RESULT_NAMES]
    assert [row["toxic_status"] for row in rows] == ["ok", "ok", "ok", "empty"]
    assert [row["toxic_flag"] for row in rows] == [True, False, False, None]
    doc = nlp(ROWS[0][1])
    score = pytest.approx(doc.spans["toxic"].attrs["scores"][0], abs=1e-3)
    span = {"start": 6, "end": 11, "text": "idiot", "score": score, "type": "other"}
    assert rows[0]["toxic_spans"] == [span]
    assert rows[0]["toxic_score"] == pytest.approx(doc.cats["toxic"], abs=1e-3)
    assert rows[0]["toxic_masked"] == spacy_gaosd.mask(doc) == "🙂 you *****,\r\nok"


def test_csv_holds_the_same(scan):
    header, *rows = scan(CLEAN, out="out.csv")
    assert header == ["id", "text", *RESULT_NAMES]
    assert [row[:2] for row in rows] == ROWS
    assert json.loads(rows[0][4]) == scan(CLEAN)[0]["toxic_spans"]
    assert [row[3] for row in rows] == ["true", "false", "false", ""]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("in.csv", "\ufeff" + CLEAN, {}),
        ("in.CSV", CLEAN.replace(",", ";").replace("idiot;", "idiot,"), {}),
        ("in.csv", CLEAN.replace("\n", "\r\n").replace("\r\r", "\r"), {}),
        ("in.csv", "\n" + CLEAN.replace("2,", ",\n\n2,") + "\n,\n", {}),
        ("in.csv", CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        ("in.tsv", CLEAN.replace(",", "\t").replace("idiot\t", "idiot,"), {}),
        ("in.dat", CLEAN, {"format": "csv"}),
        (
            "in.jsonl",
            "\ufeff" + "\r\n\n".join(json.dumps({"id": i, "text": t}) for i, t in ROWS),
            {},
        ),
        (
            "in.xlsx",
            workbook([["id", "text"], [], *[[i, t.replace("\r", "_x000D_")] for i, t in ROWS]]),
            {},
        ),
    ],
    ids=range(9),
)
def test_files_as_people_save_them(scan, name, content, options):
    assert scan(content, name, **options) == scan(CLEAN)


@pytest.mark.parametrize("name", ["Comment", " BODY ", "Comment Text", "message"])
def test_the_column_is_found(scan, name):
    assert scan(f"id,{name}\n1,you idiot\n")[0]["toxic_masked"] == "you *****"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "in.csv",
            "id,post\x1b\n1,a\n",
            r"It has 'id', 'post\\x1b'. Name the right one with --text-key",
        ),
        ("in.csv", "text,body\na,b\n", "'text', 'body'. Choose one with --text-key"),
        ("in.csv", "My export\n\n" + CLEAN, "row 3 looks like it. Delete the title"),
        ("in.csv", "My export\nid;text\n1;a\n", "row 2 looks like it"),
        ("in.csv", "", "is empty"),
        ("in.csv", CLEAN + '5,"cut off', "row 6: a cell's double quotes do not pair up"),
        (
            "in.csv",
            CLEAN.encode() + b"5,fine\n" * 5000 + b"6,caf\xe9\n",
            "not utf-8 text.*--encoding",
        ),
        ("in.csv", CLEAN.encode("utf-16"), "--encoding"),
        ("in.csv", "text,toxic_score\na,1\n", "already has results"),
        ("in.xlsx", CLEAN, "not an xlsx workbook"),
        (
            "in.xlsx",
            workbook([["text"]], lambda book: book.create_sheet("B").append([1])),
            "--sheet",
        ),
        ("in.jsonl", '[\n{"text":\n"a"}]', "is not JSON Lines"),
        ("in.pdf", CLEAN, "Give --format"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_named_and_leaves_earlier_outputs(scan, tmp_path, name, content, message):
    before = scan(CLEAN, "good.csv")
    with pytest.raises(InputError, match=message):
        scan(content, name, html=tmp_path / "page.html", masked=tmp_path / "copy.csv")
    assert read(tmp_path / "out.jsonl") == before
    assert {path.name for path in tmp_path.iterdir()} == {"good.csv", name, "out.jsonl"}


def test_rows_that_cannot_be_scored_come_out_and_are_counted(scan, nlp, tmp_path, monkeypatch):
    monkeypatch.setattr(nlp, "max_length", 20)
    lines = [
        '{"text": "' + "idiot " * 9 + '"}',
        "{oops",
        '{"id": 1}',
        '{"text": [1]}',
        '{"text": 7}',
    ]
    rows = scan("\n".join([*lines, r'{"text": "\ud83d you idiot", "n": {"a": 1}}']), "in.jsonl")
    statuses = ["too_long", "malformed", "no_text", "no_text", "ok", "ok"]
    assert [row["toxic_status"] for row in rows] == statuses
    assert rows[1]["toxic_unread"] == ["{oops"]
    assert (rows[5]["toxic_masked"], rows[5]["n"]) == ("\ud83d you *****", {"a": 1})

    summary = spacy_gaosd.scan(tmp_path / "in.jsonl", model=nlp, output=tmp_path / "out.csv")
    assert str(summary) == (
        "6 rows: 1 flagged, 1 with spans, 4 not scored (1 too_long, 1 malformed, 2 no_text)."
    )
    header, *cells = read(tmp_path / "out.csv")
    assert cells[-1][header.index("n")] == '{"a": 1}'


def test_a_row_with_too_many_cells_loses_none(scan):
    [_, row, short] = scan("id,text\n1,well, you idiot\n2\n", out="out.csv")
    assert row == ["1", "well", "", "", "[]", "", "malformed", " you idiot"]
    assert short[-1] == "no_text"


def test_two_columns_of_one_name_both_reach_json(scan):
    [row] = scan("n,n,text\n1,2,fine\n")
    assert (row["n"], row["n (column 2)"]) == ("1", "2")


def test_xlsx_cells_read_as_they_are_shown(scan):
    def pad(book):
        book.active["A2"].number_format = "00000"

    content = workbook([["id", "day", "text"], [123, datetime(2024, 5, 1), "=idiot"]], pad)
    assert list(scan(content, "in.xlsx")[0].values())[:3] == ["00123", "2024-05-01", "=idiot"]


@pytest.mark.parametrize("into", ["output", "masked"])
def test_formulas_stay_text_in_a_spreadsheet(scan, into):
    content = '=n,text\n-5,"=HYPERLINK(""x"") idiot"\n+a,@b\n-1+2, =c\n'
    rows = scan(content, out="out.csv", into=into)
    assert [row[0] for row in rows] == ["'=n", "-5", "'+a", "'-1+2"]
    assert [row[1][:3] for row in rows[1:]] == ["'=H", "'@b", "' ="]
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_the_masked_copy_has_none_of_the_marked_wording(scan, nlp, tmp_path, monkeypatch):
    monkeypatch.setattr(nlp, "max_length", 30)
    rows = [{"title": {"a": ["Re: IDIOT"]}, "text": "you idiot"}, {"text": "idiot " * 9}]
    content = "\n".join([*map(json.dumps, rows), "{idiot"])
    assert scan(content, "in.jsonl", into="masked") == [
        {"title": {"a": ["Re: *****"]}, "text": "you *****"},
        {"text": "[not checked]"},
        {},
    ]
    spacy_gaosd.scan(tmp_path / "in.jsonl", model=nlp, masked=tmp_path / "copy.txt")
    assert (tmp_path / "copy.txt").read_text() == "you *****\n[not checked]\n\n"


def test_no_output_replaces_the_input_or_another_output(nlp, tmp_path, monkeypatch):
    source, link = tmp_path / "in.csv", tmp_path / "link.csv"
    source.write_bytes(CLEAN.encode())
    link.symlink_to(source)
    for outputs in [{"output": source}, {"masked": link}, {"html": source}]:
        with pytest.raises(InputError, match="is the input"):
            spacy_gaosd.scan(source, model=nlp, **outputs)
    with source.open() as piped, pytest.raises(InputError, match="is the input"):
        monkeypatch.setattr(sys, "stdin", piped)
        spacy_gaosd.scan("-", model=nlp, output=source)
    with pytest.raises(InputError, match="a file of its own"):
        spacy_gaosd.scan(source, model=nlp, output=tmp_path / "a.csv", masked=tmp_path / "a.csv")
    with pytest.raises(InputError, match=r"must end in \.csv"):
        spacy_gaosd.scan(source, model=nlp, output=tmp_path / "a.xlsx")
    assert source.read_bytes() == CLEAN.encode()


def test_standard_input_is_printed_as_text(saved_pipeline, tmp_path, monkeypatch, capsys):
    (tmp_path / "in.txt").write_bytes(b"the bus \x1b[2J\x07\r\n\nyou idiot\n")
    with (tmp_path / "in.txt").open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        assert gaosd("scan", "--model", saved_pipeline) is None
    lines = [line.split(maxsplit=1)[-1] for line in capsys.readouterr().out.splitlines()]
    assert lines[:3] == [r"the bus \x1b[2J\x07", "empty", "flagged  you [idiot]"]
    assert lines[3].startswith("rows: 1 flagged")


def test_one_comment(saved_pipeline, capsys):
    assert gaosd("scan", "--text", "you idiot", "--model", saved_pipeline) is None
    assert capsys.readouterr().out.endswith(" flagged  you [idiot]\n")
    assert "takes no file" in gaosd("scan", "a.csv", "--text", "x")
    assert "Cannot load the pipeline nowhere" in gaosd("scan", "--text", "x", "--model", "nowhere")


def test_rows_are_written_before_the_file_is_read_to_its_end(nlp, tmp_path, monkeypatch):
    tagger, written = nlp.get_pipe("toxic_spancat"), []
    judge, strings = tagger.analyze, len(nlp.vocab.strings)

    def record(texts):
        written.append((tmp_path / ".out.csv.partial").stat().st_size)
        return judge(texts)

    monkeypatch.setattr(tagger, "analyze", record)
    (tmp_path / "in.txt").write_text("".join(f"word{n}\n" for n in range(2500)))
    spacy_gaosd.scan(tmp_path / "in.txt", model=nlp, output=tmp_path / "out.csv")
    assert written[0] < written[1] < written[2]
    assert len(nlp.vocab.strings) == strings


def test_mask_needs_a_tagged_doc(nlp):
    with pytest.raises(InputError, match="Run the pipeline"):
        spacy_gaosd.mask(nlp.make_doc("you idiot"))
