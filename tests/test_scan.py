import csv
import gzip
import io
import json
import os
import signal
import subprocess
import sys
from datetime import datetime

import openpyxl
import pyarrow.parquet
import pytest
import spacy

import spacy_gaosd
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.formats.files import replacing_file
from spacy_gaosd.moderation.scan_outputs import RESULT_NAMES

from .helpers import gaosd
from .serving import FINNISH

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


def damaged(content):
    start = content.index(b"sheet1.xml") + 30
    return content[:start] + b"\xff" * 20 + content[start + 20 :]


def parquet(rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file := io.BytesIO())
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
        ("in.csv.gz", gzip.compress(CLEAN.encode()), {}),
        ("in.json", json.dumps([{"id": i, "text": t} for i, t in ROWS], indent=1), {}),
        ("in.parquet", parquet([{"id": i, "text": t} for i, t in ROWS]), {}),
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
    ids=range(12),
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
        ("in.csv", "Comment\nid,text\n1,you idiot\n", "row 2 looks like it"),
        ("in.csv", "Comment,\nid,text\n1,you idiot\n", "row 2 looks like it"),
        ("in.csv", "text,text\na,b\n", r"'text \(column 1\)', 'text \(column 2\)'. Choose"),
        ("in.tsv", 'id\ttext\n1\t"He said hi\n2\tyou idiot\n3\tit is 5"\n', "3 rows.*tsv-unquoted"),
        ("in.tsv", 'id\ttext\n1\t"He said hi\n', "do not pair up.*tsv-unquoted"),
        ("in.csv.gz", CLEAN, "not a gzip file"),
        ("in.csv.gz", gzip.compress(CLEAN.encode())[:-12], "not a gzip file, or it is damaged"),
        ("in.parquet", CLEAN, "not a Parquet file"),
        ("in.json", '[{"text": "a"},', "line 1: not JSON"),
        ("in.json", '{"items": [{"a": {"b": "x"}}]}', "It has 'items', 'items.a.b'"),
        ("in.xlsx", damaged(workbook([["text"], *ROWS])), "or it is damaged"),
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
    ids=range(24),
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
        written.append(next(tmp_path.glob(".out.csv.*")).stat().st_size)
        return judge(texts)

    monkeypatch.setattr(tagger, "analyze", record)
    (tmp_path / "in.txt").write_text("".join(f"word{n}\n" for n in range(2500)))
    spacy_gaosd.scan(tmp_path / "in.txt", model=nlp, output=tmp_path / "out.csv")
    assert written[0] < written[1] < written[2]
    assert len(nlp.vocab.strings) == strings


def test_mask_needs_a_tagged_doc(nlp):
    with pytest.raises(InputError, match="Run the pipeline"):
        spacy_gaosd.mask(nlp.make_doc("you idiot"))


def test_a_row_that_was_not_scored_publishes_none_of_its_text(scan):
    content = f'id,author,text\n1,you idiot\n2,ann,"{FINNISH}"\n3,bo,\n'
    assert scan(content, out="out.csv", into="masked")[1:] == [
        ["1", "[not checked]", ""],
        ["2", "ann", "[not checked]"],
        ["3", "bo", ""],
    ]
    content = '{"text": "fine"}\n{"id": 2, "post": "you idiot", "to": ["moron"]}'
    [_, row] = scan(content, "in.jsonl", into="masked")
    assert row == {"id": 2, "post": "[not checked]", "to": "[not checked]"}


def test_every_mask_is_the_same_text(tmp_path):
    nlp, text = spacy_gaosd.load("fast"), "You idiot. That is a silly plan, you stupid clown."
    source, copy, output = (tmp_path / name for name in ("in.txt", "copy.txt", "out.jsonl"))
    source.write_text(text)
    spacy_gaosd.scan(source, model=nlp, masked=copy, output=output)
    [masked] = copy.read_text().splitlines()
    assert masked == read(output)[0]["toxic_masked"] == spacy_gaosd.mask(nlp(text))
    assert masked.startswith("You *****.")


def test_several_columns_are_scored_and_masked(scan):
    content, keys = "id,text,title\n1,fine 🙂,what a moron\n2,you idiot\n", ["text", "title"]
    first, second = scan(content, text_key=keys)
    [span] = first["toxic_spans"]
    assert (span["key"], span["start"], span["end"], span["text"]) == ("title", 7, 12, "moron")
    assert first["toxic_flag"] and second["toxic_flag"]
    assert scan(content, out="out.csv", into="masked", text_key=keys)[1:] == [
        ["1", "fine 🙂", "what a *****"],
        ["2", "you *****", ""],
    ]


def test_one_of_two_columns_of_a_name_can_be_chosen(scan, nlp, tmp_path):
    (folder := tmp_path / "in").mkdir()
    options = {"text_key": "text (column 2)"}
    [row] = scan("text,text\nfine,you idiot\n", "in/a.csv", **options)
    spacy_gaosd.scan(folder, model=nlp, output=tmp_path / "all.jsonl", **options)
    assert row["toxic_masked"] == read(tmp_path / "all.jsonl")[0]["toxic_masked"] == "you *****"


def test_a_dotted_key_reaches_into_objects_and_lists(scan):
    content = json.dumps({"snippet": {"textOriginal": "you idiot", "likes": 1}})
    assert scan(content, "in.jsonl", into="masked", text_key="snippet.textOriginal") == [
        {"snippet": {"textOriginal": "you *****", "likes": 1}}
    ]
    comments = [{"id": 1, "a": {"text": "you idiot"}}, {"id": 2, "a": {"text": "fine"}}]
    content = json.dumps({"channel": "news", "comments": comments}, indent=1)
    assert scan(content, "in.json", into="masked", text_key="comments.a.text") == [
        {"id": 1, "a": {"text": "you *****"}, "parent.channel": "news"},
        {"id": 2, "a": {"text": "fine"}, "parent.channel": "news"},
    ]


def test_parquets_dates_reach_both_outputs(scan):
    content = parquet([{"day": datetime(2024, 5, 1), "text": "fine"}])
    assert scan(content, "in.parquet")[0]["day"] == "2024-05-01 00:00:00"
    assert scan(content, "in.parquet", "out.csv")[1][0] == "2024-05-01 00:00:00"


def test_a_huge_row_gets_a_status_and_the_rest_are_scored(scan):
    rows = scan(f"text\n{'!' * 10**6}\n{'a' * (2**24 + 1)}\nyou idiot\n")
    assert [row["toxic_status"] for row in rows] == ["too_long", "too_long", "ok"]


def test_two_writers_leave_one_whole_file_with_its_mode(tmp_path):
    (target := tmp_path / "out.csv").touch(0o600)
    with replacing_file(target) as first, first.open("w") as file:
        assert first.stat().st_mode & 0o777 == 0o600
        with replacing_file(target) as second:
            second.write_text("the second, which is longer")
        file.write("the first")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("the first", 0o600)
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize(("format", "line"), [("lines", "{}"), ("jsonl", '{{"text": "{}"}}')])
def test_each_line_of_a_pipe_is_answered_as_it_comes(nlp, monkeypatch, format, line):
    reading, writing = os.pipe()
    waiting, printed = ["you idiot", "fine"], []

    def send_next(result=None):
        """The pipe would stay empty, and the test hang, if an answer waited for more."""
        printed.extend([result.text] if result else [])
        if waiting:
            os.write(writing, f"{line.format(waiting.pop(0))}\n".encode())
        else:
            os.close(writing)

    monkeypatch.setattr("spacy_gaosd.moderation.scan.print_comment", send_next)
    send_next()
    with os.fdopen(reading) as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        spacy_gaosd.scan("-", model=nlp, format=format)
    assert printed == ["you idiot", "fine"]


def test_sigterm_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "spacy_gaosd", "scan", "--model", "fast", "--output", "o.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as process:
        # More than a pipe holds, so the scan has begun when this returns.
        process.stdin.write(b"the bus was late again today\n" * 10_000)
        assert len(list(tmp_path.iterdir())) == 1
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    assert list(tmp_path.iterdir()) == []


def test_a_files_name_stays_text_in_the_terminal(tmp_path, capsys):
    assert r"a\x1b[2J.csv" in gaosd("scan", tmp_path / "a\x1b[2J.csv")
    (tmp_path / "a\x1b.csv").write_text("no,column")
    assert r"a\x1b.csv has no column" in gaosd("scan", tmp_path / "a\x1b.csv")
    (tmp_path / "in.txt").write_text("fine")
    gaosd("scan", tmp_path / "in.txt", "--model", "fast", "--output", tmp_path / "b\x1b.csv")
    assert r"b\x1b.csv" in capsys.readouterr().out
