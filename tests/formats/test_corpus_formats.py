import gzip
import io
import json
import tracemalloc
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.formats import json_values, parquet_writer
from spacy_gaosd.formats.comment_files import ReadOptions, open_comments
from spacy_gaosd.formats.compression import zstd

from ..support.scanning import as_lines, read_rows, save, scan

ROWS = [{"id": 1, "body": "you idiot"}, {"id": 2, "body": "café"}]
MASKED = [{"id": 1, "body": "you *****"}, ROWS[1]]
LINES = as_lines(ROWS).encode()


def test_zstandard_with_a_long_window_and_several_frames(tmp_path):
    def frame(row):
        packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
        return packer.compress(as_lines([row]).encode()) + packer.flush()

    content = b"".join(map(frame, ROWS))
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(content)
    assert read_rows(save(tmp_path / "RC_2024-05.zst", content)) == ROWS


@pytest.mark.parametrize(("suffix", "library"), [(".gz", gzip), (".zst", zstd)])
def test_packed_outputs_hold_the_plain_ones_bytes(tmp_path, suffix, library):
    source = save(tmp_path / "in.jsonl", LINES)
    for option, name in [("output", "o.csv"), ("masked", "m.jsonl"), ("masked", "m.txt")]:
        plain, packed = tmp_path / name, tmp_path / (name + suffix)
        for path in (plain, packed):
            scan(source, **{option: path})
        assert library.decompress(packed.read_bytes()) == plain.read_bytes()
    assert read_rows(tmp_path / f"m.jsonl{suffix}") == MASKED


def typed_table():
    columns = {
        "id": pa.array([1, 2], pa.uint8()),
        "text": pa.array(["you idiot", "fine"], pa.large_string()),
        "kind": pa.array(["a", "b"], pa.dictionary(pa.int8(), pa.string())),
        "when": pa.array([10**18 + 1, None], pa.timestamp("ns", "Europe/Paris")),
        "time": pa.array([1001, None], pa.time64("ns")),
        "took": pa.array([1001, None], pa.duration("ns")),
        "day": pa.array([date(2024, 5, 1), None]),
        "price": pa.array([Decimal("1.50"), None], pa.decimal128(9, 2)),
        "share": pa.array([0.1, None], pa.float32()),
        "none": pa.array([None, None], pa.int16()),
        "raw": pa.array([b"\xff", b""]),
        "tags": pa.array([[("a", "an idiot")], []], pa.map_(pa.string(), pa.string())),
        "meta": pa.array([{"n": [1]}, None], pa.struct({"n": pa.list_(pa.int32())})),
    }
    table = pa.table(columns, metadata={"made_by": "ann"})
    return table.cast(table.schema.set(0, table.schema[0].with_nullable(False)))


def test_parquet_keeps_its_schema_and_values(tmp_path):
    source, output, copy = (tmp_path / f"{name}.parquet" for name in ("in", "out", "copy"))
    parquet.write_table(typed_table(), source)
    scan(source, output=output, masked=copy)
    before, scored, masked = map(parquet.read_table, (source, output, copy))
    assert scored.select(before.column_names).equals(before, check_metadata=True)
    assert scored["toxic_spans"][0][0]["text"].as_py() == "idiot"
    assert masked.schema.equals(before.schema, check_metadata=True)
    assert masked["text"].to_pylist() == ["you *****", "fine"]
    assert masked["tags"].to_pylist() == [[("a", "an *****")], []]
    assert masked.drop(["text", "tags"]).equals(before.drop(["text", "tags"]))


def test_numbers_that_json_lacks_are_written_as_null(tmp_path):
    source, output = tmp_path / "in.parquet", tmp_path / "out.jsonl"
    votes = [[float("nan"), 0.5, float("-inf")]]
    parquet.write_table(pa.table({"text": ["NaN é"], "votes": votes}), source)
    scan(source, output=output)
    assert output.read_text("utf-8").startswith('{"text": "NaN é", "votes": [null, 0.5, null], ')


def test_a_folder_of_parquet_keeps_its_types(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name in "ab":
        parquet.write_table(typed_table(), folder / f"{name}.parquet")
    scan(folder, output=tmp_path / "out.parquet")
    table = parquet.read_table(tmp_path / "out.parquet")
    assert table["toxic_file"].to_pylist() == ["a.parquet"] * 2 + ["b.parquet"] * 2
    assert (table["id"].type, table["none"].type) == (pa.uint8(), pa.int16())


def test_results_have_their_types_even_if_no_row_has_any(tmp_path):
    for name, content in {"a": "text\nyou idiot\n", "b": "text\n"}.items():
        scan(save(tmp_path / "in.csv", content), output=tmp_path / f"{name}.parquet")
    full, empty = (parquet.read_schema(tmp_path / f"{name}.parquet") for name in "ab")
    assert empty.remove(0) == full.remove(0)
    assert (full.field("toxic_flag").type, full.field(-1).type) == (pa.bool_(), pa.float64())


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([None, 1, 2**60], [None, 1, 2**60]),
        ([1, 2.5], [1.0, 2.5]),
        ([False, 1.5, "a"], ["false", "1.5", "a"]),
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ([2**70], [str(2**70)]),
        ([{"a": 1}, {"b": [True]}], [{"a": 1, "b": None}, {"a": None, "b": [True]}]),
        ([[], [1], ["a"]], [[], ["1"], ["a"]]),
        ([{"a": 1}, [1]], ['{"a": 1}', "[1]"]),
        ([{}], ["{}"]),
        (["\ud83d"], ["\\ud83d"]),
    ],
    ids=range(10),
)
def test_json_that_varies_between_groups_loses_no_value(tmp_path, monkeypatch, values, stored):
    monkeypatch.setattr(parquet_writer, "_GROUP_ROWS", 1)
    rows = [{"text": "fine"}, *({"text": "fine", "late": value} for value in values)]
    scan(save(tmp_path / "in.jsonl", as_lines(rows)), masked=tmp_path / "out.parquet")
    assert repr(parquet.read_table(tmp_path / "out.parquet")["late"].to_pylist()) == repr(
        [None, *stored]
    )


def test_a_reply_that_does_not_fit_its_rows_schema_gets_a_message(tmp_path):
    rows = [{"id": 1, "text": "fine", "replies": [{"id": "a", "text": "fine"}]}]
    parquet.write_table(pa.Table.from_pylist(rows), tmp_path / "in.parquet")
    with pytest.raises(InputError, match=r"'id' has a value that does not fit.*\.jsonl"):
        scan(tmp_path / "in.parquet", output=tmp_path / "out.parquet")
    assert [path.name for path in tmp_path.iterdir()] == ["in.parquet"]


def with_changed_byte(content, old):
    return content.replace(old, b"\xff" + old[1:])


def parquet_bytes(**options):
    parquet.write_table(pa.Table.from_pylist(ROWS), file := io.BytesIO(), **options)
    return file.getvalue()


_CHECKED = parquet_bytes(compression="none", write_page_checksum=True, write_statistics=False)
_STORED = gzip.compress(LINES + b"\n" * 50_000, compresslevel=0)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.jsonl.zst", zstd.compress(LINES)[:-5], "Zstandard .* cut off"),
        ("in.jsonl.zst", LINES, "not a Zstandard file"),
        ("in.jsonl.gz", gzip.compress(LINES)[:-5], "gzip .* cut off"),
        ("in.jsonl.gz", with_changed_byte(_STORED, b"idiot"), "gzip file, or it is damaged"),
        ("in.parquet.gz", gzip.compress(parquet_bytes())[:-5], "gzip .* cut off"),
        ("in.parquet", parquet_bytes()[:-5], "damaged or cut off"),
        ("in.parquet", _CHECKED.replace(b"idiot", b"idiom"), "damaged or cut off"),
        ("in.jsonl", LINES[:-5], "cut off in the middle of line 2"),
        ("in.json", json.dumps(ROWS)[:-1], "cut off before its end"),
        ("in.json", json.dumps(ROWS, indent=1).replace("2,", "2"), "line 8: not JSON .*delimiter"),
        ("in.csv", "text\ncafé".encode()[:-1], "cut off in the middle of a character"),
    ],
    ids=range(11),
)
def test_a_damaged_file_gets_its_cause_and_leaves_nothing(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        source = save(tmp_path / name, content)
        scan(source, output=tmp_path / "o.parquet", masked=tmp_path / "m.csv.zst")
    assert [path.name for path in tmp_path.iterdir()] == [name]


_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.floats(allow_nan=False)
    | st.integers(-9, 9)
    | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@given(st.lists(_JSON, max_size=4), st.sampled_from([None, 1]))
def test_json_is_the_same_in_pieces_and_any_cut_is_noticed(values, indent):
    text = json.dumps(values, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "_WINDOW", 30)
        assert list(json_values.read_json_values(text, "a")) == values
        for end in range(1, len(text)):
            with pytest.raises(InputError, match="cut off"):
                list(json_values.read_json_values(text[:end], "a"))


@pytest.mark.parametrize(
    ("name", "start", "item", "end", "key"),
    [
        ("in.json", "[", '{"text": "%s"},', '{"text": ""}]', None),
        ("in.json", '{"a": [', '{"b": "%s"},', '{"b": ""}]}', "a.b"),
        ("in.json", '{"chats": {"list": [{"messages": [', '{"text": ["%s"]},', "{}]}]}}", None),
        ("in.xml", "<disqus>", "<post><message>%s</message></post>", "<post/></disqus>", None),
    ],
    ids=range(4),
)
def test_a_long_list_is_not_read_whole(tmp_path, monkeypatch, name, start, item, end, key):
    monkeypatch.setattr(json_values, "_WINDOW", 50_000)
    source = save(tmp_path / name, start + item % ("a" * 2000) * 2000 + end)
    tracemalloc.start()
    try:
        with open_comments(source, ReadOptions(key)) as file:
            assert sum(1 for _ in file.records) == 2001
        assert tracemalloc.get_traced_memory()[1] < source.stat().st_size / 3
    finally:
        tracemalloc.stop()


def test_a_comment_with_a_long_list_is_never_split_into_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(json_values, "_WINDOW", 100)
    monkeypatch.setattr("spacy_gaosd.formats.inputs.CHUNK", 5)
    rows = [{"text": "fine"}, {"items": [{"n": 1}] * 100, "text": "you idiot"}]
    source = save(tmp_path / "in.json", rows)
    with pytest.raises(InputError, match=r"very long list.*--text-key"):
        read_rows(source)
    assert read_rows(source, "text") == rows
    monkeypatch.setattr(json_values, "LONGEST_ROW", 500)
    monkeypatch.setattr("spacy_gaosd.formats.limits.LONGEST_ROW", 500)
    with pytest.raises(InputError, match="too long to read"):
        list(json_values.read_json_values(json.dumps(dict.fromkeys(range(99))), "a", ["text"]))
