import json

import pytest

import spacy_gaosd
from spacy_gaosd.core.posts import labelled_comment
from spacy_gaosd.formats.corpus import read_corpus

from ..support.helpers import gaosd, post

TEXT = "😀 you fool, damn"
BOTH = post("😀 you «fool», «damn»")


def studio(*spans, number=7, **fields):
    result = [
        {"type": "labels", "value": {"start": a, "end": b, "text": text, "labels": ["Insult"]}}
        for a, b, text in spans
    ]
    result.append({"type": "choices", "value": {"choices": ["bad"]}})
    return {"id": number, "data": {"text": TEXT}, "annotations": [{"result": result, **fields}]}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def convert(tmp_path):
    def run(content, **options):
        (tmp_path / "in.jsonl").write_text(content, encoding="utf-8")
        done = spacy_gaosd.convert(tmp_path / "in.jsonl", tmp_path / "out.spacy", **options)
        return read_corpus(tmp_path / "out.spacy"), done

    return run


@pytest.mark.parametrize(
    ("tool", "row"),
    [
        ("Doccano", {"text": TEXT, "label": [[7, 11, "A"], [13, 17, "B"]]}),
        ("Doccano", {"data": TEXT, "labels": [[7, 11, "A"], [13, 17, "B"]]}),
        (
            "Doccano",
            {
                "text": TEXT,
                "entities": [
                    {"start_offset": a, "end_offset": a + 4, "label": "A"} for a in (7, 13)
                ],
            },
        ),
        (
            "Prodigy",
            {
                "text": TEXT,
                "spans": [{"start": a, "end": a + 4} for a in (6, 12)],
                "answer": "accept",
            },
        ),
        ("Label Studio", studio((6, 10, "fool"), (12, 16, "damn"))),
        ("Label Studio", studio((7, 11, "fool"), (13, 17, "damn"))),
        (
            "Label Studio",
            {
                "text": TEXT,
                "annotation_id": 1,
                "label": [{"start": a, "end": a + 4, "labels": ["A"]} for a in (6, 12)],
            },
        ),
    ],
)
@pytest.mark.parametrize("save", [lines, lambda row: "\ufeff" + json.dumps([row], indent=2)])
def test_each_tool_gives_the_right_characters(convert, tool, row, save):
    posts, done = convert(save(row))
    assert (posts, done.kind) == ([BOTH], tool)


def test_prodigy_rows_that_were_not_accepted_are_counted(convert):
    rows = [{"text": answer, "answer": answer} for answer in ["reject", "accept", "ignore"]]
    posts, done = convert(lines(*rows))
    assert posts == [post("accept")]
    assert "1 row skipped with the answer 'reject'" in str(done)
    assert done.notes.total() == 2


def test_label_picks_spans(convert):
    posts, done = convert(
        lines({"text": TEXT, "label": [[7, 10, "Rude"], [13, 17, "B"]]}), labels=["rude"]
    )
    assert posts == [post("😀 you «foo»l, damn")]
    assert (done.repaired, done.notes["spans skipped for their label"]) == (1, 1)


def test_unfinished_tasks_are_skipped_and_several_people_become_soft_labels(convert):
    shared = studio((6, 10, "fool"))
    shared["annotations"] += 2 * studio((6, 10, "fool"), (12, 16, "damn"))["annotations"]
    [only], done = convert(lines(studio(was_cancelled=True), {"data": {"text": "a"}}, shared))
    assert only.ranges == BOTH.ranges
    assert only.opinions == [BOTH.ranges[:1], BOTH.ranges, BOTH.ranges]
    assert done.notes == {"tasks skipped with no annotation": 2}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (lines(studio((2, 6, "fool"), number=42)), [], "task 42: the span 2-6 should be 'fool'"),
        (lines({"text": "a", "label": [[0, 9, "A"]]}), [], "task 1: the span 0-9 is not inside"),
        (lines({"text": "a", "spans": [{"start": 0}]}), [], "task 1: a field is missing"),
        (lines({"text": "a", "label": ["Sport"]}), [], "unknown label ('Sport'): name the toxic"),
        (lines(studio() | {"data": {"a": "x", "b": "y"}}), [], "'a', 'b' is the text. Name it"),
        (
            lines(studio((0, 4, "fool")) | {"data": {"text": "s3://b/1.txt"}}),
            [],
            "only the addresses",
        ),
        (lines({"text": "a", "label": []}), ["--offset-unit", "bytes"], "one of code-points"),
        (lines({"body": "a"}), [], "Its fields are 'body'"),
        (lines({"text": "a", "answer": "reject"}), [], "holds no posts. 1 row skipped"),
        (lines({"text": "a"}) + "{oops", [], "line 2: not JSON"),
        (lines({"text": "a", "label": [[0, 1, "A"]]}), ["--label", "b"], "label 'b'. It has 'A'"),
    ],
)
def test_a_bad_export_is_named_and_writes_nothing(tmp_path, content, options, message):
    (tmp_path / "in.json").write_text(content)
    assert message in gaosd("convert", tmp_path / "in.json", tmp_path / "out.spacy", *options)
    assert not (tmp_path / "out.spacy").exists()


def test_a_label_studio_span_of_another_type_is_kept_once(convert):
    task = studio((6, 10, "fool"), (12, 16, "damn"))
    result = task["annotations"][0]["result"]
    result[1] = {"type": "taxonomy", "value": {"start": 12, "end": 16, "taxonomy": [["Oath"]]}}
    result.append({"type": "choices", "value": {"start": 6, "end": 10, "choices": ["mild"]}})
    result.append({"type": "relation", "from_id": "a", "to_id": "b"})
    posts, done = convert(lines(task))
    assert (posts, done.notes) == ([BOTH], {})


@pytest.mark.parametrize("start", ["/p[1]/text()[1]", "6", 6.5, None])
def test_offsets_that_are_not_whole_numbers_are_named(convert, start):
    with pytest.raises(ValueError, match="task 7: a span's start and end must be whole numbers"):
        convert(lines(studio((start, 10, "fool"))))


def minimal(number, annotation, **fields):
    return {"text": TEXT, "author": "ann", "id": number, **fields, "annotation_id": annotation}


def region(start, end):
    return {"start": start, "end": end, "text": TEXT[start:end], "labels": ["Insult"]}


def choosing(text, *choices):
    result = [{"type": "choices", "from_name": "c", "value": {"choices": list(choices)}}]
    return {"data": {"text": text}, "annotations": [{"result": result if choices else []}]}


def test_json_min_has_its_own_tag_names_unread_tasks_and_a_row_for_each_rater(convert):
    both = [region(6, 10), region(12, 16)]
    rows = [minimal(1, 1, abuse=both), minimal(2, None), minimal(1, 2, abuse=both[:1])]
    rows += [minimal(1, 3, abuse=both), minimal(3, 4, text="Thanks"), minimal(4, "")]
    [shared, clean], done = convert(lines(*rows))
    assert shared.opinions == [BOTH.ranges, BOTH.ranges[:1], BOTH.ranges]
    assert (clean, done.notes) == (post("Thanks"), {"tasks skipped with no annotation": 2})


def test_label_studios_older_skipped_field_a_squeezed_copy_and_its_own_key(convert):
    task = studio((0, 9, "you fool")) | {"data": {"post": "you  fool", "author": "ann"}}
    posts, _ = convert(lines(studio(skipped=True), task), text_key="post")
    assert posts == [post("«you  fool»")]


def test_prodigy_raters_are_merged_and_rejected_spans_are_not_gold(convert):
    fool, damn = {"start": 6, "end": 10}, {"start": 12, "end": 16, "answer": "reject"}
    row = {"text": TEXT, "_input_hash": 5, "answer": "accept"}
    other = row | {"_input_hash": 6, "spans": [damn]}
    [only], done = convert(lines(row | {"spans": [fool, damn]}, other, row | {"spans": []}))
    assert only.opinions == [[(6, 10)], []]
    assert done.notes == {"rows skipped as none of their spans was accepted": 1}


def asking(text, *accepted, options=("TOXIC", "CLEAN")):
    offered = [{"id": one} for one in options]
    return {"text": text, "options": offered, "accept": list(accepted), "answer": "accept"}


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ([choosing("a", "Toxic"), choosing("b", "Not toxic"), choosing("c")], []),
        ([choosing("a", "Bin", "Spam"), choosing("b", "Spam"), choosing("c")], ["bin"]),
        ([minimal(1, 1, text="a", v="toxic"), minimal(2, 2, text="b", v="ok"), minimal(3, 3)], []),
        ([minimal(1, 1, text="a", v="Bin"), minimal(2, 2, text="b", v="Fine")], ["Bin"]),
        ([asking("a", "TOXIC"), asking("b", "CLEAN"), asking("c")], []),
        ([asking("a", "THREAT"), asking("b", options=["INSULT", "THREAT"])], []),
        (
            [
                {"text": text, "label": label, "answer": answer}
                for text, label, answer in [
                    ("a", "TOXIC", "accept"),
                    ("b", "TOXIC", "reject"),
                    ("c", "THREAT", "reject"),
                    ("d", "TOXIC", "ignore"),
                ]
            ],
            [],
        ),
        (
            [
                {"text": t, "label": own}
                for t, own in [("a", ["toxic"]), ("b", ["clean"]), ("c", [])]
            ],
            [],
        ),
    ],
    ids=range(8),
)
def test_a_label_for_the_whole_text_is_kept_and_no_label_is_not_clean(convert, rows, labels):
    posts, _ = convert(lines(*rows), labels=labels)
    assert posts == [labelled_comment("a", 1), labelled_comment("b", 0)]


def test_choices_in_json_min_that_are_not_understood_are_not_clean(convert):
    with pytest.raises(ValueError, match=r"2 texts skipped for an unknown label.*--label"):
        convert(lines(minimal(1, 1, v="Bin"), minimal(2, 2, v="Fine")))


def test_doccano_cannot_tell_unread_from_clean_and_may_have_any_metadata(convert):
    content = lines(
        {"text": TEXT, "label": [[7, 11, "A"]], "answer": 4}, {"text": "a", "label": []}
    )
    posts, done = convert(content)
    assert (posts, done.kind) == ([post("😀 you «fool», damn"), post("a")], "Doccano")
    assert "1 document with no span taken as clean" in str(done)
    assert convert(content, skip_unmarked=True)[0] == posts[:1]


@pytest.mark.parametrize(
    ("unit", "start"), [("graphemes", 12), ("utf-16-lf", 15), ("code-points", 14)]
)
def test_the_unit_of_offsets_can_be_chosen_and_a_wrong_one_is_noticed(convert, unit, start):
    content = lines({"text": "👍🏽\r\nyou utter fool, really", "label": [[start, start + 4, "A"]]})
    posts, done = convert(content, offset_unit=unit)
    assert posts == [post("👍🏽\r\nyou utter «fool», really")]
    assert "--offset-unit" not in str(done)
    assert "--offset-unit" in str(convert(content)[1])
