"""`gaosd augment`, with a tiny generator, and the page that takes a user through it."""

import random
import re
import shlex
from itertools import islice, product

import pytest
import spacy
from spacy.tokens import DocBin

import spacy_gaosd
from spacy_gaosd.core.markers import with_marks
from spacy_gaosd.core.posts import Mark
from spacy_gaosd.training.augmenting import augmentation
from spacy_gaosd.training.augmenting.documents import list_marked_sentences, to_labelled_doc
from spacy_gaosd.training.augmenting.inventing import _read_list
from spacy_gaosd.training.augmenting.likeness import SpanLikeness
from spacy_gaosd.training.augmenting.swapping import list_spans, swap_spans, with_decoys
from spacy_gaosd.training.gaosd.generator import Generator, load_pretrained

from ..support.helpers import gaosd, run_spacy
from ..support.tiny_models import ROOT

NLP = spacy.blank("en")
WORDS = {"VEHICLE": ["bus", "car", "train", "bike"], "WHEN": ["today", "now", "again", "soon"]}
FRAMES = [
    f"{start} {{VEHICLE:%s}} {verb} {{WHEN:%s}}."
    for start, verb in product(["The", "My", "That", "Our"], ["is late", "was here", "left"])
]
TEXTS = random.Random(0).sample([v % own for v in FRAMES for own in product(*WORDS.values())], 60)


def labelled(marked):
    """From a text with {LABEL:spans} in it."""
    text, marks = "", []
    for before, label, span in re.findall(r"([^{]*)(?:\{(\w*):([^}]*)\})?", marked):
        text += before + span
        marks += [Mark(len(text) - len(span), len(text), label)] if span else []
    return with_marks(text, marks)


def save(path, texts, key="sc"):
    path.parent.mkdir(exist_ok=True)
    DocBin(docs=[to_labelled_doc(NLP, labelled(one), key) for one in texts]).to_disk(path)
    return path


def load(path):
    return [*DocBin().from_disk(path).get_docs(NLP.vocab)]


@pytest.fixture(autouse=True)
def quick_learner(monkeypatch):
    """The tiny generator starts from random weights."""
    changes = {"learn_rate": 0.01, "epochs": 40, "freeze_embeddings": False}
    monkeypatch.setattr(
        augmentation, "_SETTINGS", augmentation._SETTINGS.model_copy(update=changes)
    )


@pytest.fixture
def run(models, tmp_path):
    def augment(corpus, *options):
        options = ["--generator", models / "gpt2", "--count", 30, *options]
        return gaosd("augment", corpus, tmp_path / "new.spacy", *options)

    return augment


@pytest.mark.parametrize("key", ["sc", None])
def test_it_writes_new_documents_whose_spans_have_their_own_labels(run, tmp_path, capsys, key):
    assert run(save(tmp_path / "a.spacy", TEXTS, key), *["--ents"] * (key is None)) is None
    docs = load(tmp_path / "new.spacy")
    texts = {doc.text for doc in docs}
    assert len(texts) == 30
    assert texts.isdisjoint(labelled(one).text for one in TEXTS)
    spans = [span for doc in docs for span in (doc.spans[key] if key else doc.ents)]
    assert {span.label_ for span in spans} == set(WORDS)
    assert sum(span.text in WORDS[span.label_] for span in spans) > 0.75 * len(spans)
    said = capsys.readouterr().out
    assert re.search(r"Learnt from 60 sentences.*Dropped \d+ that copied.*\[VEHICLE:", said, re.S)


def test_the_seed_decides_the_documents(models, tmp_path):
    corpus, new = save(tmp_path / "a.spacy", TEXTS), tmp_path / "new.spacy"

    def texts(seed):
        spacy_gaosd.augment(corpus, new, count=10, seed=seed, generator=str(models / "gpt2"))
        return [doc.text for doc in load(new)]

    assert texts(0) == texts(0) != texts(1)


def test_the_generator_never_learns_what_it_must_not(run, models, tmp_path, monkeypatch, capsys):
    learnt, fine_tune = [], augmentation.fine_tune
    monkeypatch.setattr(
        augmentation, "fine_tune", lambda *given: learnt.extend(given[1]) or fine_tune(*given)
    )
    odd = ["Mail sam@example.org on the {VEHICLE:bus}.", "A naked {VEHICLE:bus}."]
    docs = load(save(tmp_path / "a.spacy", [*TEXTS, *odd, 60 * "very " + "late {VEHICLE:bus}"]))
    docs[0].spans["sc"].append(spacy.tokens.Span(docs[0], 0, 2, "WHEN"))
    DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    assert run(tmp_path / "a.spacy") is None
    settings = augmentation._SETTINGS.model_copy(update={"name": str(models / "gpt2")})
    posts = list(map(load_pretrained(settings, labels=sorted(WORDS))[1].decode, learnt))
    assert posts == list(map(labelled, [*TEXTS[1:], "Mail EMAIL on the {VEHICLE:bus}."]))
    said = capsys.readouterr().out
    for reason in ["had spans that overlap", "had a sexual word", "were too long"]:
        assert f"Left out 1 that {reason}." in said


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (TEXTS[:19], [], "It needs 20 sentences with a span, and can use 19."),
        (TEXTS, ["--ents"], "has no spans in doc.ents. Use --spans-key sc."),
        (TEXTS, ["--spans-key", "mine"], "has no spans in doc.spans['mine']. Use --spans-key sc."),
        (TEXTS, ["--count", 0], "count must be at least 1"),
        (
            30 * ["Der {VEHICLE:Bus} kommt heute wieder einmal viel zu spät zur Haltestelle."],
            ["--generator", augmentation.DEFAULT_GENERATOR],
            "writes English, and most of this corpus seems to be in another language (de).",
        ),
    ],
)
def test_bad_input_gets_a_message_and_nothing_is_written(run, tmp_path, texts, options, message):
    assert message in run(save(tmp_path / "a.spacy", texts), *options)
    assert not (tmp_path / "new.spacy").exists()


def test_the_corpus_is_never_written_over(run, tmp_path):
    before = save(tmp_path / "new.spacy", TEXTS).read_bytes()
    assert "is the input" in run(tmp_path / "new.spacy")
    assert (tmp_path / "new.spacy").read_bytes() == before


def test_a_document_is_cut_between_sentences_and_never_inside_a_span():
    post = labelled("Hello there. We saw {FILM:Stop! Look!} twice.  It was {WHEN:today}. Bye.")
    expected = ["We saw {FILM:Stop! Look!} twice.", "It was {WHEN:today}."]
    assert [*list_marked_sentences(post)] == list(map(labelled, expected))


def test_a_swapped_span_comes_from_its_own_label():
    stock = list_spans([labelled("{WHEN:last week} by {VEHICLE:tram}")])
    swapped = swap_spans([labelled("A {VEHICLE:bus} {WHEN:now}, {WHO:Sam}")], stock, random)
    assert [*islice(swapped, 1)] == [labelled("A {VEHICLE:tram} {WHEN:last week}, {WHO:Sam}")]


def test_a_decoy_is_a_frame_with_ordinary_words_and_no_mark():
    frame = labelled("A {VEHICLE:bus} left.")
    posts = with_decoys([frame] * 50, [frame], ["cloud"], random.Random(0))
    expected = [labelled("A {VEHICLE:bus} left. A cloud left."), frame]
    assert sorted({one.text: one for one in posts}.values(), reverse=True) == expected


def test_what_is_like_a_span_is_told_by_the_generators_vectors(models):
    settings = augmentation._SETTINGS.model_copy(update={"name": str(models / "gpt2")})
    body, codec = load_pretrained(settings, labels=sorted(WORDS))
    generator, posts = Generator(body, codec, [], settings), list(map(labelled, TEXTS))
    likeness = SpanLikeness(generator, list_spans(posts), posts)
    assert likeness.keep_like(["The", "bus", "late", "today", "was"]) == ["bus", "today"]
    sentences = ["My {VEHICLE:car} left {WHEN:now}.", "My car left {WHEN:now}."]
    assert [likeness.misses_a_span(labelled(one)) for one in sentences] == [False, True]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("tram\n night bus \nfer", ["tram", "night bus"]),
        ("tram\n\nferry\n", ["tram"]),
        ("tram\nAnd that was all of them.\nferry\n", ["tram"]),
        ("naked bus\nferry\n", []),
        ("sam@example.org\n", []),
    ],
)
def test_a_list_is_read_until_it_drifts_or_is_cut_off(text, items):
    assert [*_read_list(text)] == items


def test_the_pages_three_commands_train_a_model(models, tmp_path, monkeypatch):
    page = (ROOT / "docs/training/augment.md").read_text(encoding="utf-8")
    first, second, third = map(
        shlex.split, re.search("```sh\n(.*?)\n```", page, re.S)[1].split("\n")
    )
    save(tmp_path / "train" / "real.spacy", TEXTS, None)
    save(tmp_path / "dev.spacy", TEXTS[:5], None)
    monkeypatch.chdir(tmp_path)
    assert gaosd(*first[1:], "--generator", models / "gpt2", "--count", 30) is None
    run_spacy(*second[1:])
    run_spacy(*third[1:], "--training.max_steps", 40, "--training.eval_frequency", 40)
    assert len([*(tmp_path / "train").iterdir()]) == 2
    doc = spacy.load(tmp_path / "model" / "model-best")("My bus left today.")
    assert [(one.text, one.label_) for one in doc.ents] == [("bus", "VEHICLE"), ("today", "WHEN")]
