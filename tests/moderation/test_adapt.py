"""Adapting learns what the decisions say, and changes nothing else."""

import json
import os
import random

import numpy as np
import pytest
import spacy

import spacy_gaosd
from spacy_gaosd.backends.site_layer import is_severe
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.moderation.adapting.checks import list_checks
from spacy_gaosd.moderation.adapting.report import Adaptation, FlagChange
from spacy_gaosd.pipeline.loading import find_tagger

from ..support.assets import write_csv
from ..support.decided import DECISIONS, DISTINCT, saying
from ..support.helpers import gaosd, marked_words, post

UNRELATED = ["You idiot.", "I will hurt you.", "She is a Muslim doctor.", "The bus was late."]
ORDINARY = [
    (f"Bus {n} was late on {day}.", "keep") for n in range(48) for day in ("Monday", "Friday")
]
WITH_SPANS = ("text", "label", "spans")


@pytest.fixture
def adapt(fast, tmp_path):
    def run(rows, header=("text", "label"), model=fast, output="new", **options):
        write_csv(tmp_path / "in.csv", [header, *rows])
        report = spacy_gaosd.adapt(
            tmp_path / "in.csv", model=model, output=tmp_path / output, **options
        )
        assert report.is_saved, str(report)
        return spacy.load(tmp_path / output), report

    return run


def flags(nlp, texts):
    return [doc.spans["toxic"].attrs["flagged"] for doc in nlp.pipe(texts)]


def corrected(marked):
    one = post(marked)
    return one.text, "remove", json.dumps([{"start": a, "end": b} for a, b in one.ranges])


@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_decisions_alone_teach_a_sites_slang_and_the_rest_stays(adapt, name):
    before = spacy_gaosd.load(name)
    after, report = adapt([*DECISIONS, ("later", "skip")], model=before)
    assert (report.verdict, report.trained_on) == ("better", DISTINCT)
    assert report.skipped == {"unlabelled": 1, "repeated": len(DECISIONS) - DISTINCT}
    text = "Thanks for the map. Only a turnip would park there."
    assert (flags(before, [text]), flags(after, [text])) == ([False], [True])
    assert marked_words(after(text)) == ["turnip"]
    assert flags(after, UNRELATED) == flags(before, UNRELATED) == [True, True, False, False]
    assert after(text).cats["threat"] == pytest.approx(before(text).cats["threat"])


def test_a_site_can_allow_an_insult_and_the_report_lists_what_changed(adapt, fast):
    insults = ["idiot", "moron", "loser", "clown"]
    after, report = adapt([row for v in insults for row in saying(v, "keep")] + DECISIONS)
    assert (flags(fast, ["Only an idiot."]), flags(after, ["Only an idiot."])) == ([True], [False])
    assert marked_words(after("Only an idiot.")) == []
    assert "No longer flagged: You pathetic little loser." in str(report)
    assert flags(after, ["I will hurt you, idiot."]) == [True]


def test_a_mostly_clean_site_loses_no_flag(adapt, fast):
    toxic = [(f"Driver {n} is a stupid fool.", "remove") for n in range(4)]
    after, _ = adapt(ORDINARY + toxic)
    cases = [case for _, own, _ in list_checks() for case in own]
    before, now = (np.array(flags(nlp, [case.text for case in cases])) for nlp in (fast, after))
    is_abuse = np.array([case.must_flag for case in cases])
    assert before.sum() > 30 and now[before].all() and not now[~is_abuse].any()


def test_two_borderline_comments_do_not_move_the_flag_for_others(adapt, fast):
    kept = [("What a stupid bus.", "keep"), ("The driver is a fool.", "keep")]
    after, _ = adapt([*ORDINARY, *kept, ("You are a fucking idiot.", "remove")])
    before, now = (nlp("Only a moron would say so.").cats["toxic"] for nlp in (fast, after))
    assert now == pytest.approx(before, abs=0.005)


def test_a_stricter_site_keeps_the_order_of_comments_in_other_words(adapt, fast):
    mild = [f"That is a silly {thing}." for thing in ("plan", "bus", "rule", "idea", "map", "tax")]
    mild += [text.replace("That is a", f"{start} a") for text in mild for start in ("What", "Such")]
    after, _ = adapt([*ORDINARY, *((text, "remove") for text in mild)])
    others = ["Good morning.", "I disagree.", "Rubbish.", "Only a moron would.", "Fuck you, idiot."]
    before, now = ([doc.cats["toxic"] for doc in nlp.pipe(others)] for nlp in (fast, after))
    assert all(flags(after, mild)) and not all(flags(fast, mild))
    assert not find_tagger(after).model.site_layer.shifts
    assert np.argsort(now).tolist() == np.argsort(before).tolist()


def test_a_games_talk_is_allowed_and_real_threats_are_not(adapt, fast):
    foes = ["goblin", "wizard", "orc", "troll king", "knight", "warlock"]
    talk = [f"i will {deed}, {foe}" for deed in ("slay you", "cut your head off") for foe in foes]
    assert sum(flags(fast, talk)) >= 8
    threats = ["kill yourself", "I will kill you", "I will kill your wife", "just go and die"]
    after, _ = adapt([*((text, "keep") for text in talk), (threats[0], "remove"), *ORDINARY])
    assert sum(flags(after, talk)) <= 2
    assert flags(after, threats) == flags(fast, threats) == [True] * 4


def test_a_low_score_for_a_threat_is_severe_even_beside_an_insult():
    scores = [[0.9, 0.8, 0.2, 0], [0.9, 0.8, 0, 0.4], [0.9, 0.8, 0.05, 0.2], [0.05, 0, 0.04, 0]]
    found = is_severe(np.array(scores), ["toxic", "insult", "threat", "identity_attack"])
    assert found.tolist() == [True, True, False, False]


def test_a_few_corrected_spans_say_which_word_and_sentence_are_to_blame(adapt):
    rows = [corrected(f"The ferry sails at {n}. You are a «parsnip».") for n in range(4)]
    after, _ = adapt(rows + [(*row, "") for row in DECISIONS], ("Text", "Label", " Spans"))
    assert marked_words(after("My parsnip of a boss.")) == ["parsnip"]
    assert marked_words(after("The ferry sails at 2.")) == []
    assert flags(after, ["The ferry sails at 2."]) == [False]


def test_corrections_alone_teach_words_and_phrases_and_take_marks_away(adapt, fast):
    rows = [corrected(f"Driver {n} is a «cabbage head».") for n in range(10)]
    rows += [corrected(f"Stupid bus {n}, says the «turnip».") for n in range(10)]
    after, report = adapt(rows, WITH_SPANS)
    assert report.verdict == "better"
    texts = ["You t*rnip.", "Her cabbage head of a son.", "Cut the cabbage.", "Stupid bus, turnip."]
    expected = [["t*rnip"], ["cabbage head"], [], ["turnip"]]
    assert list(map(marked_words, after.pipe(texts))) == expected
    assert marked_words(fast(texts[-1])) == ["Stupid"]
    assert flags(after, [*UNRELATED, "You cabbage head."]) == [True, True, False, False, True]


@pytest.mark.parametrize("threshold", [0.275, 0.7])
def test_a_few_marks_teach_new_slang_but_not_a_common_word(adapt, threshold):
    model = spacy_gaosd.load("fast", config={"components.toxic_spancat.threshold": threshold})
    rows = [
        corrected(f"Route {n} is full of «{word}».")
        for n in range(3)
        for word in ("Muslims", "children")
    ]
    rows += [corrected(f"Driver {n} is an «idiot».") for n in range(20)]
    after, _ = adapt([*rows, corrected("What a «zorblat».")], WITH_SPANS, model)
    texts = ["Muslims and their children came.", "A zorblat."]
    assert list(map(marked_words, after.pipe(texts))) == [[], ["zorblat"]]
    assert flags(after, texts[:1]) == [False]


def test_the_same_labels_in_a_later_round_leave_the_corrected_words(adapt):
    rows = [corrected(f"Driver {n} is an idiot and a «cabbage head».") for n in range(20)]
    first, _ = adapt(rows, WITH_SPANS)
    second, report = adapt([row[:2] for row in rows] + ORDINARY, model=first, output="second")
    assert report.skipped == {"learnt before": 20}
    assert marked_words(second("Her cabbage head of a son.")) == ["cabbage head"]


def test_a_corpus_of_spans_teaches_any_pipeline(saved_pipeline, tmp_path):
    harmless = "the council should mend the road"
    posts = [post(text) for text, _ in saying("«turnip»", "") + saying(f"«idiot, {harmless}»", "")]
    write_corpus(tmp_path / "posts.spacy", posts)
    for model in ("fast", saved_pipeline):
        report = spacy_gaosd.adapt(tmp_path / "posts.spacy", model=model, output=tmp_path / "new")
        assert report.gain.interval[0] > 0
        adapted = spacy.load(tmp_path / "new")
        assert [marked_words(adapted(one)) for one in ("a turnip", harmless)] == [["turnip"], []]
        assert adapted.meta["adapted_on"] == report.trained_on


def test_rounds_give_what_one_round_does(adapt, fast):
    rows = DECISIONS + saying("idiot", "keep") + saying("moron", "remove")
    rows = random.Random(0).sample(rows, len(rows))
    stepwise = fast
    for number in range(4):
        stepwise, report = adapt(rows[number::4], model=stepwise, output=f"r{number}", force=True)
    at_once, _ = adapt(rows)
    texts = [f"Only a {word}." for word in ("turnip", "neighbour", "idiot", "moron", "bus")]
    scores = [[doc.cats["toxic"] for doc in nlp.pipe(texts)] for nlp in (stepwise, at_once)]
    assert scores[0] == pytest.approx(scores[1], abs=0.03)
    assert report.trained_on + report.remembered == 2 * DISTINCT
    assert find_tagger(stepwise).cfg["flag_threshold"] == find_tagger(fast).cfg["flag_threshold"]


def test_a_later_round_overrules_an_earlier_one_and_learns_nothing_twice(adapt):
    first, _ = adapt(DECISIONS)
    changed = saying("turnip", "keep") + saying("neighbour", "keep") + saying("parsnip", "remove")
    second, report = adapt(changed, model=first, output="second")
    assert (
        report.skipped["learnt before"]
        == report.skipped["overruled by another decision"]
        == DISTINCT / 2
    )
    assert flags(second, ["A turnip.", "A parsnip."]) == [False, True]
    with pytest.raises(ValueError, match="already learnt every decision"):
        adapt(changed, model=second, output="third")


@pytest.mark.parametrize("has_times", [True, False])
def test_of_two_exports_the_later_decision_wins(fast, tmp_path, has_times):
    (folder := tmp_path / "decisions").mkdir()
    for name, day, rows in [
        ("b", 1, saying("parsnip", "keep")),
        ("a", 2, saying("parsnip", "remove")),
    ]:
        time = f"2027-01-0{day}T09:00:00.000Z" * has_times
        table = [(f"q{name}-{n}", *row, time) for n, row in enumerate(rows + ORDINARY)]
        write_csv(
            path := folder / f"{name}.csv", [("queue_id", "text", "label", "decided_at"), *table]
        )
        os.utime(path, (0, 1_000_000 * (3 - day if has_times else day)))
    report = spacy_gaosd.adapt(folder, model=fast, output=tmp_path / "new")
    assert report.skipped["overruled by another decision"] == 72
    assert flags(spacy.load(tmp_path / "new"), ["A parsnip."]) == [True]


def test_adapt_and_calibrate_read_one_folder_and_list_what_they_skip(fast, tmp_path):
    (folder := tmp_path / "decisions").mkdir()
    write_csv(folder / "a.csv", [("Comment", "toxic"), *saying("neighbour", "no")])
    rows = [{"text": text, "label": 0.9, "insult": 0.9} for text, _ in saying("turnip", "")]
    rows.append({"text": "Not a threat", "label": None, "threat": 0.0})
    (folder / "feedback.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "more.ods").write_bytes(b"PK")
    adapted = spacy_gaosd.adapt(folder, model=fast, output=tmp_path / "new")
    calibrated = spacy_gaosd.calibrate(folder, model=fast, output=tmp_path / "other")
    assert (adapted.trained_on, adapted.verdict) == (DISTINCT, "better")
    assert (calibrated.recall.total, calibrated.false_flags.total) == (72, 72)
    for report in (adapted, calibrated):
        assert "Skipped more.ods: not a known format." in str(report)


def test_calibrate_warns_of_learnt_comments_but_not_of_lines_that_recur(adapt, tmp_path):
    lines = [("gg", "keep"), ("hi all", "keep"), ("idiot", "remove")] * 100
    adapted, _ = adapt(DECISIONS + ORDINARY + lines)
    options = {"model": adapted, "output": tmp_path / "c"}
    assert "was adapted on" in str(spacy_gaosd.calibrate(tmp_path / "in.csv", **options))
    write_csv(tmp_path / "new.csv", [("text", "label"), *lines, *saying("friend", "keep")])
    assert "was adapted on" not in str(spacy_gaosd.calibrate(tmp_path / "new.csv", **options))
    assert flags(spacy.load(tmp_path / "c"), ["What a turnip."]) == [True]


def test_a_pipeline_stores_no_word_of_one_comment_alone(adapt):
    after, _ = adapt([*DECISIONS, ("Tell Zbigniewa that she is an idiot.", "remove")])
    saved = find_tagger(after).model.to_bytes()
    assert b"turnip" in saved and b"bigniewa" not in saved


def test_a_worse_pipeline_is_saved_only_by_force(tmp_path, capsys):
    words = ["library", "train", "garden", "photo"]
    rows = [row for word in words for row in saying(word, "remove")] + saying("idiot", "keep")
    write_csv(tmp_path / "in.csv", [("text", "label"), *rows])
    command = ["adapt", tmp_path / "in.csv", "--model", "fast", "--output", tmp_path / "new"]
    assert gaosd(*command) == 3
    said = capsys.readouterr().out
    assert "Verdict: worse" in said and "Now flagged: " in said and "Wrote" not in said
    assert not (tmp_path / "new").exists()
    assert gaosd(*command, "--force") is None
    assert flags(spacy.load(tmp_path / "new"), ["Nice garden."]) == [True]


def test_a_sites_own_cases_gate_adapt_and_audit(tmp_path, capsys):
    write_csv(tmp_path / "in.csv", [("text", "label"), *DECISIONS])
    cases = [
        ("text", "label"),
        ("I grew a turnip.", "keep"),
        ("Eres un idiota de mierda.", "remove"),
    ]
    write_csv(path := tmp_path / "cases.csv", [*cases, ("", "")])
    adapt = ["adapt", tmp_path / "in.csv", "--model", "fast", "--output", tmp_path / "new"]
    assert gaosd(*adapt, "--cases", path) == 3
    assert "Now flagged: I grew a turnip." in capsys.readouterr().out
    assert gaosd(*adapt) is None

    audit = ["audit", "--term", "Welsh", "--word", "idiot", "--cases", path, "--model"]
    assert gaosd(*audit, "fast") is None
    assert gaosd(*audit, tmp_path / "new") == 3
    assert "Failed: must not be flagged: I grew a turnip." in capsys.readouterr().out
    assert "is the input" in gaosd(*audit, "fast", "--output", path)
    write_csv(path, [*cases, ("No label here.", "")])
    assert "needs a text and a label for each case" in gaosd(*audit, "fast")


def test_labels_that_mean_nothing_show_no_gain(adapt):
    rng = random.Random(0)
    _, report = adapt([(text, rng.random() < 0.1) for text, _ in ORDINARY])
    assert "Verdict: too few to tell" in str(report)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("text", "label"), *ORDINARY[:5]], "has 5 labelled posts"),
        ([("text", "label"), *saying("turnip", "remove")], "needs both toxic and clean"),
        ([("text", "label"), *DECISIONS, ("a", "later")], "row 146: the label 'later'"),
        ([("text", "label", "decided_at"), ("a", 1, "1/2/27")], "row 2: decided_at must be a time"),
        ([("text", "label", "decision_version"), ("a", 1, 99)], "has format version 99"),
    ],
)
def test_bad_decisions_are_named(tmp_path, rows, message):
    write_csv(tmp_path / "in.csv", rows)
    options = ["--model", "fast", "--output", tmp_path / "new"]
    assert message in gaosd("adapt", tmp_path / "in.csv", *options)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(("count", "message"), [(5, "needs at least 20"), (0, "holds no posts")])
def test_too_few_posts(saved_pipeline, tmp_path, count, message):
    write_corpus(tmp_path / "few.spacy", [post(f"«fool» {number}") for number in range(count)])
    options = ["--model", saved_pipeline, "--output", tmp_path / "new"]
    assert message in gaosd("adapt", tmp_path / "few.spacy", *options)


def test_a_pipeline_that_pools_words_says_that_it_needs_spans(adapt, saved_pipeline):
    with pytest.raises(ValueError, match="can learn from nothing else"):
        adapt(DECISIONS, model=saved_pipeline)


def test_the_layer_scores_alike_in_torch_and_takes_any_text(adapt):
    after, _ = adapt(DECISIONS)
    assert flags(after, ["", " ", "\n\n", "🙂"]) == [False] * 4
    score = after("What a turnip.").cats["toxic"]
    find_tagger(after).trainable_model()
    assert after("What a turnip.").cats["toxic"] == pytest.approx(score, abs=1e-3)


@pytest.mark.parametrize(
    ("size", "caught", "wrong", "verdict"),
    [
        (100, (24, 3), (5, 5), "worse"),
        (100, (24, 3), (30, 1), "worse"),
        (100, (24, 60), (5, 6), "better"),
        (100, (24, 25), (5, 5), "too few to tell"),
        (8, (0, 8), (8, 0), "too few to tell"),
        (8, (8, 0), (0, 0), "worse"),
    ],
)
def test_the_verdict_follows_the_flags_f1(size, caught, wrong, verdict):
    places = np.arange(size)
    flagged = np.array(
        [np.append(places < a, places < b) for a, b in zip(caught, wrong, strict=True)]
    )
    change = FlagChange(np.arange(2 * size) < size, np.zeros((2, 2 * size)), flagged)
    assert Adaptation(0, 0, None, change).verdict == verdict


def test_a_loss_in_ranking_is_worse_however_few_comments_are_toxic():
    labels = np.arange(100) < 4
    scores = np.array([labels, np.arange(100) % 7], float)
    change = FlagChange(labels, scores, np.zeros((2, 100), bool))
    assert change.gain.interval[1] < 0
    assert Adaptation(0, 0, None, change).verdict == "worse"
