import gzip
import json

import pytest

import spacy_gaosd
from spacy_gaosd.core.errors import InputError


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "comments"
    (folder / "old").mkdir(parents=True)
    (folder / "a.csv").write_text("id,Body\n1,you idiot\n2,\n")
    (folder / "b.txt").write_text("".join(f"bus {number}, you moron\n" for number in range(2100)))
    (folder / "old" / "c.jsonl").write_text('{"text": "fine", "n": 1}\n')
    (folder / ".hidden.csv").write_text("no,text,here")
    (folder / "notes.pdf").write_text("not comments")
    return folder


def test_a_folder_comes_out_as_one_file_in_order(folder, saved_pipeline):
    output = folder.parent / "out.jsonl"
    assert spacy_gaosd.scan(folder, model=saved_pipeline, output=output).rows == 2103
    rows = list(map(json.loads, output.read_text().splitlines()))
    assert [row["toxic_file"] for row in rows] == 2 * ["a.csv"] + 2100 * ["b.txt"] + ["old/c.jsonl"]
    assert (rows[0]["Body"], rows[0]["toxic_masked"]) == ("you idiot", "you *****")
    with pytest.raises(InputError, match="would be taken for input"):
        spacy_gaosd.scan(folder, model=saved_pipeline, output=folder / "a.csv")


def test_json_and_gzip_are_read_and_what_is_skipped_is_listed(folder, saved_pipeline):
    (folder / "x.json").write_text('[{"text": "you idiot"}]')
    (folder / "y.csv.gz").write_bytes(gzip.compress(b"text\nfine\n"))
    (folder / "users.json").write_text('[{"name": "ann"}]')
    summary = spacy_gaosd.scan(folder, model=saved_pipeline, output=folder.parent / "out.csv")
    assert (summary.rows, list(summary.skipped_files)) == (2105, ["notes.pdf", "users.json"])
    assert "Skipped notes.pdf: not a known format." in str(summary)


def test_replies_in_a_folder_name_their_file(tmp_path, saved_pipeline):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.json").write_text('[{"text": "fine", "replies": [{"text": "you idiot"}]}]')
    output, copy = tmp_path / "out.jsonl", tmp_path / "copy.jsonl"
    spacy_gaosd.scan(folder, model=saved_pipeline, output=output, masked=copy)
    reply = json.loads(output.read_text().splitlines()[1])
    assert (reply["toxic_file"], reply["toxic_masked"]) == ("a.json", "you *****")
    assert json.loads(copy.read_text())["replies"] == [{"text": "you *****"}]
