import csv
import gzip
import io
import json
import os
import signal
import subprocess
import sys
import tracemalloc
from datetime import datetime

import openpyxl
import pyarrow.parquet
import pytest
import spacy

import spacy_gaosd
from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.results import Result, ToxicSpan
from spacy_gaosd.formats import limits
from spacy_gaosd.formats.comment_files import ReadOptions, open_comments
from spacy_gaosd.formats.outputs import replacing_file
from spacy_gaosd.formats.records import Record
from spacy_gaosd.moderation import selection
from spacy_gaosd.moderation.copies import Copies
from spacy_gaosd.moderation.routing import Router
from spacy_gaosd.moderation.scored_rows import ScoredRow, in_batches

from ..support.helpers import gaosd
from ..support.serving import FINNISH

RESULT_NAMES = [f"toxic_{name}" for name in ("score", "flag", "spans", "masked", "status", "share")]
RESULT_NAMES.append("toxic_sentence_share")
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


def parquet(rows, **options):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file := io.BytesIO(), **options)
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
        ("in.csv", "Report for May\n\n" + CLEAN, {}),
        ("in.csv", "Report, May 2024\n\n" + CLEAN, {}),
        ("in.csv", "sep=;\nMay\n" + CLEAN.replace(",", ";").replace("idiot;", "idiot,"), {}),
        (
            "in.xlsx",
            workbook(
                [["May"], ["id", "text"], *[[i, t.replace("\r", "_x000D_")] for i, t in ROWS]]
            ),
            {},
        ),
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
    ids=range(16),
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
        ("in.csv", "id,type,post\n1,comment,you idiot\n", "row 2 looks like it too. Delete"),
        ("in.csv", "post\nyou idiot\ncomment\nfine\n", "row 3 looks like it"),
        ("in.csv", "Comment\nid,text\n1,you idiot\n", "row 2 looks like it too. Delete"),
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
    assert row == ["1", "well", "", "", "[]", "", "malformed", "", "", " you idiot"]
    assert short[-3] == "no_text"


def test_commas_in_a_table_of_one_column_are_text(scan):
    rows = scan('text\nWell, message\nwell, you idiot,\n"so, you idiot"\n')
    masked = ["Well, message", "well, you *****,", "so, you *****"]
    assert [row["toxic_masked"] for row in rows] == masked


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
    assert (tmp_path / "copy.txt").read_text() == "you *****\n[not checked]\n[not checked]\n"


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


def test_the_page_does_not_replace_a_table(nlp, tmp_path):
    for name in ("in.csv", "users.csv"):
        (tmp_path / name).write_text("text\nHello\n")
    with pytest.raises(InputError, match="names a data file"):
        spacy_gaosd.scan(tmp_path / "in.csv", model=nlp, html=tmp_path / "users.csv")
    assert (tmp_path / "users.csv").read_text() == "text\nHello\n"


@pytest.mark.parametrize("column", [{"0": "You idiot", "1": "Hi"}, ["You idiot", "Hi"]])
def test_json_that_is_saved_by_column_is_refused(nlp, tmp_path, column):
    (tmp_path / "in.json").write_text(json.dumps({"text": column}))
    with pytest.raises(InputError, match='orient="records"'):
        spacy_gaosd.scan(tmp_path / "in.json", model=nlp)


def test_the_version_is_printed(capsys):
    assert gaosd("--version") is None
    assert capsys.readouterr().out == f"spacy-gaosd {spacy_gaosd.__version__}\n"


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
        written.append(next(tmp_path.glob(".out.csv.*/draft/out.csv")).stat().st_size)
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
    assert row == {"id": 2, "post": "[not checked]", "to": ["[not checked]"]}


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


def test_a_rerun_clears_what_a_killed_scan_left_and_spares_a_running_one(scan, tmp_path):
    write = (
        "from pathlib import Path; from spacy_gaosd.formats.outputs import replacing_file\n"
        "with replacing_file(Path('out.jsonl')) as draft:\n"
        "    draft.write_text('{}'); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tmp_path}
    (tmp_path / ".mine.partial").write_text("not ours")
    with subprocess.Popen([sys.executable, "-c", write], **pipes) as process:
        process.stdout.readline()
        scan(CLEAN)
        [draft] = tmp_path.glob(".out*/draft/*")
        assert draft.read_text() == "{}"
        process.kill()
    scan(CLEAN)
    assert {path.name for path in tmp_path.iterdir()} == {".mine.partial", "in.csv", "out.jsonl"}


def test_ids_and_addresses_stay_and_copies_of_the_comment_are_masked(scan):
    same = {
        "id": "idiot-42",
        "url": "https://example.com/idiot-proof",
        "threadId": "idiot",
        "by": {"contact": "idiot@example.com", "page": "/r/news/what_an_idiot/"},
    }
    copies = {
        "text": "you idiot",
        "html": "<p>you <b>idiot</b></p>",
        "title": "Idiot!",
        "about": "An idiot at https://example.com/idiot-proof",
    }
    assert scan(json.dumps(same | copies), "in.jsonl", into="masked") == [
        same
        | {
            "text": "you *****",
            "html": "<p>you <b>*****</b></p>",
            "title": "*****!",
            "about": "An ***** at https://example.com/idiot-proof",
        }
    ]


@pytest.mark.parametrize(
    ("marked", "copy", "masked"),
    [
        ("[I'll hurt you]", "<p>I&#39;ll hurt you</p>", "<p>******** **** ***</p>"),
        ("[go **away]**", "go <b>away</b>", "** *******</b>"),
        ("[go away]", "&lt;p&gt;go&lt;br&gt;away", "&lt;p&gt;****************"),
        ("[bobó]", "bob&oacute; y bobos", "*********** y bobos"),
        ("a [rat]", "A rather big RAT", "A rather big ***"),
        ("你是[笨蛋]吗", "<p>你是笨蛋吗</p>", "<p>你是**吗</p>"),
        ("www.a-[fool].com", "<a>www.a-fool.com</a>", "<a>www.a-****.com</a>"),
    ],
)
def test_marked_wording_is_found_through_markup(marked, copy, masked):
    span = ToxicSpan(marked.index("["), marked.index("]") - 1, 1, "insult")
    result = Result(marked.replace("[", "").replace("]", ""), spans=[span])
    assert Copies([result]).mask(copy) == masked


def test_a_comments_own_mask_is_only_its_spans(scan, monkeypatch):
    def mark_first(self, checked):
        spans = [ToxicSpan(0, 3, 1, "insult")]
        return [one._replace(scores={"toxic": 1}, spans=spans) for one in checked]

    monkeypatch.setattr(Router, "score", mark_first)
    assert scan("text\nRat! I saw a rat.\n", into="masked") == [{"text": "***! I saw a rat."}]


def test_a_copy_of_a_withheld_comment_is_withheld(scan, nlp, monkeypatch):
    monkeypatch.setattr(nlp, "max_length", 20)
    row = {"id": "you", "by": "Ann Lee", "text": "you idiot " * 3, "html": "<p>you idiot</p>"}
    assert scan(json.dumps(row), "in.jsonl", into="masked") == [
        row | {"text": "[not checked]", "html": "[not checked]"}
    ]
    # The rest of a comment with an unquoted line break comes under "id".
    assert scan("id,text\n1,you\nidiot\n", into="masked")[1]["id"] == "[not checked]"


def test_a_flag_in_another_language_shows_everywhere_and_is_withheld(
    scan, nlp, tmp_path, monkeypatch, capsys
):
    score = Router.score

    def as_foreign(self, checked):
        return [one._replace(status="unsupported_language") for one in score(self, checked)]

    monkeypatch.setattr(Router, "score", as_foreign)
    [row] = scan("text\nyou idiot\n", masked=tmp_path / "copy.jsonl")
    assert (row["toxic_flag"], row["toxic_masked"]) == (True, "[not checked]")
    assert read(tmp_path / "copy.jsonl") == [{"text": "[not checked]"}]
    assert spacy_gaosd.scan(tmp_path / "in.csv", model=nlp).flagged == 1
    assert capsys.readouterr().out.endswith(" flagged  you [idiot] (unsupported_language)\n")


def thread(text, *replies, **more):
    return {"body": text, "replies": list(replies), **more}


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("in.json", json.dumps),
        ("in.jsonl", lambda rows: json.dumps(rows[0])),
        ("in.parquet", parquet),
    ],
)
def test_replies_are_scored_and_masked(scan, nlp, tmp_path, capsys, name, save):
    def rows(first, second):
        return [thread("Nice post", thread(first, {"body": second}), thread("fine"))]

    content = save(rows("you are an idiot", "what a moron"))
    results = scan(content, name, masked=tmp_path / "copy.jsonl")
    assert read(tmp_path / "copy.jsonl") == rows("you are an *****", "what a *****")
    assert [(row.get("toxic_path"), row["toxic_flag"], row["body"]) for row in results] == [
        (None, False, "Nice post"),
        ("replies.0", True, "you are an idiot"),
        ("replies.0.replies.0", True, "what a moron"),
        ("replies.1", False, "fine"),
    ]
    assert results[0]["replies"][0]["body"] == "you are an idiot"
    assert str(spacy_gaosd.scan(tmp_path / name, model=nlp)) == "4 rows: 2 flagged, 2 with spans."
    assert "flagged  what a [moron]" in capsys.readouterr().out
    spacy_gaosd.scan(tmp_path / name, model=nlp, masked=tmp_path / "copy.txt")
    assert (
        tmp_path / "copy.txt"
    ).read_text() == "Nice post\nyou are an *****\nwhat a *****\nfine\n"


def test_reddits_replies_keep_their_shape_and_ids(scan):
    def listing(*comments):
        return {"data": {"children": [{"kind": "t1", "data": one} for one in comments]}}

    def post(word):
        reply = {"id": "idiot", "body": f"you {word}", "body_html": f"&lt;p&gt;you {word}"}
        return listing({"id": "a", "body": "fine", "replies": listing(reply | {"replies": ""})})

    options = {"text_key": "data.children.data.body"}
    content = json.dumps(post("idiot"))
    assert scan(content, "in.json", into="masked", **options) == post("*****")["data"]["children"]
    _, reply = scan(content, "in.json", **options)
    assert (reply["kind"], reply["data"]["id"], reply["toxic_flag"]) == ("t1", "idiot", True)


def test_youtubes_replies_are_found_under_the_end_of_the_key(scan):
    def row(word):
        reply = {"id": "r1", "snippet": {"textOriginal": word, "textDisplay": f"<b>{word}</b>"}}
        top = {"topLevelComment": {"snippet": {"textOriginal": "fine"}}}
        return {"snippet": top, "replies": {"comments": [reply]}}

    options = {"text_key": "snippet.topLevelComment.snippet.textOriginal"}
    content = json.dumps(row("idiot"))
    assert scan(content, "in.json", into="masked", **options) == [row("*****")]
    assert scan(content, "in.json", **options)[1]["id"] == "r1"


def test_a_key_into_the_replies_does_not_publish_their_parent_unread(scan):
    content = json.dumps(thread("you idiot", {"body": "fine"}, id=1))
    assert scan(content, "in.json", into="masked", text_key="replies.body") == [
        {"body": "fine", "parent.body": "[not checked]", "parent.id": 1}
    ]


def test_a_deleted_parent_and_a_reply_that_cannot_be_scored(scan):
    replies = [thread("you idiot", by="bo"), thread(["you ", "moron"], id="abc"), thread("fine")]
    content = json.dumps(thread(None, *replies, id="xyz", note="you moron"))
    statuses = [row["toxic_status"] for row in scan(content, "in.jsonl")]
    assert statuses == ["no_text", "ok", "no_text", "ok"]
    replies[:2] = [thread("you *****", by="bo"), thread(["[not checked]"] * 2, id="abc")]
    assert scan(content, "in.jsonl", into="masked") == [
        thread(None, *replies, id="xyz", note="[not checked]")
    ]


def test_a_very_deep_thread_is_masked_or_gets_a_status(scan):
    def nested(word, depth):
        return '{"body": "fine", "replies": [' * depth + f'{{"body": "{word}"}}' + "]}" * depth

    assert scan(nested("idiot", 400), "in.jsonl", into="masked") == [
        json.loads(nested("*****", 400))
    ]
    rows = scan(f"{nested('idiot', 0)}\n{nested('idiot', 50_000)}", "in.jsonl")
    assert [row["toxic_status"] for row in rows] == ["ok", "malformed"]


STRAY_QUOTES = 'id,text\n1,"He said hi\n2,you idiot\n3,well, no\n4,it is 5"\n5,fine\n'


@pytest.mark.parametrize("delimiter", ",;")
def test_stray_quotes_in_csv_get_a_message_with_a_way_forward(scan, delimiter):
    content = STRAY_QUOTES.replace(",", delimiter).replace("well; ", "well, ")
    with pytest.raises(InputError, match=r"row 2: .* 4 rows.*csv-unquoted.*csv-quoted"):
        scan(content)
    assert [row["id"] for row in scan(content, format="csv-unquoted")] == list("12345")
    assert [row["id"] for row in scan(content, format="csv-quoted")] == ["1", "5"]


@pytest.mark.parametrize(
    "texts",
    [["Hello\nthanks, bye"], ["Hi Bo,\nThanks,\nAnn"], ["Well, yes", "It cost\n1,000 pounds"]],
)
def test_real_cells_of_several_lines_are_read(scan, texts):
    content = "id,text\n" + "".join(f'1,"{text}"\n' for text in texts)
    assert [row["text"] for row in scan(content)] == texts


@pytest.mark.parametrize(
    ("name", "start", "part"),
    [
        ("in.csv.gz", b"text\n", b"a"),
        ("in.csv.gz", b'text\n"', b"a" * 999 + b"\n"),
        ("in.jsonl.gz", b'{"text": "', b"a"),
        ("in.txt.gz", b"", b"a"),
        ("in.json.gz", b'{"text": "', b"a"),
    ],
    ids=range(5),
)
def test_a_huge_cell_in_a_small_file_is_refused_before_it_is_in_memory(tmp_path, name, start, part):
    megabyte = gzip.compress(part * (10**6 // len(part)))
    (tmp_path / name).write_bytes(gzip.compress(start) + megabyte * 400)
    tracemalloc.start()
    try:
        with (
            pytest.raises(InputError, match=r"too long to read|100 times its size"),
            open_comments(tmp_path / name, ReadOptions()) as file,
        ):
            list(file.records)
        assert tracemalloc.get_traced_memory()[1] < 200e6
    finally:
        tracemalloc.stop()


def test_a_workbook_or_parquet_file_that_unpacks_to_too_much_is_refused(scan, monkeypatch):
    monkeypatch.setattr(limits, "_SAFE_BYTES", 10**6)
    texts = [f"{number}{'a' * 30_000}" for number in range(100)]
    files = {
        "in.xlsx": workbook([["text"], *([text] for text in texts)]),
        "in.parquet": parquet([{"text": text} for text in texts], compression="zstd"),
    }
    for name, content in files.items():
        with pytest.raises(InputError, match="100 times its size"):
            scan(content, name)


def test_a_huge_cell_that_parquet_repeats_is_read_a_few_rows_at_a_time(tmp_path):
    cells = pyarrow.DictionaryArray.from_arrays([0] * 200, ["a" * 1_200_000])
    table = pyarrow.table({"text": cells})
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet", store_schema=False)
    tracemalloc.start()
    try:
        with open_comments(tmp_path / "in.parquet", ReadOptions()) as file:
            assert sum(len(row.get("text")) for row in file.records) == 240_000_000
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_huge_rows_fill_a_batch_and_the_page_sooner(monkeypatch):
    monkeypatch.setattr(selection, "_MOST_CHARACTERS", 5 * 10**6)
    huge = ScoredRow(Record(1, ["a"], [{"b": "c" * 10**6}]), [], Result("", "too_long"))
    fine = ScoredRow(Record(2, ["a"], ["fine"]), [], Result("fine", scores={"toxic": 0.1}))
    assert [len(batch) for batch in in_batches([huge, huge, fine, fine], 1000)] == [1, 1, 2]
    page = selection.Worst()
    for row in [*[huge] * 10, fine]:
        page.add(row)
    assert [row.record.number for _, row, _ in page.chosen()] == [1, 2, 1, 1, 1]


def test_a_reply_in_another_language_is_masked_unless_routing_is_off(tmp_path):
    source, copy = tmp_path / "in.json", tmp_path / "copy.jsonl"
    text = "Eres un idiota y no sabes nada de lo que pasa en esta ciudad."
    source.write_text(json.dumps(thread("Nice post", {"body": text})))
    assert spacy_gaosd.scan(source, model="fast", masked=copy).flagged == 1
    assert read(copy)[0]["replies"] == [{"body": text.replace("idiota", "******")}]
    spacy_gaosd.scan(source, model="fast", masked=copy, fallback="none")
    assert read(copy)[0]["replies"] == [{"body": "[not checked]"}]
