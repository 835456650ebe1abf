"""A doc's result, as JSON and masked."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

import spacy_gaosd
from spacy_gaosd.core.posts import Post
from spacy_gaosd.formats.corpus import to_doc
from spacy_gaosd.pipeline.scorer import score_toxic_spans

from ..support.tiny_models import ROOT


@pytest.fixture(scope="module")
def nlp():
    return spacy_gaosd.load()


def test_a_docs_whole_result_is_json(nlp):
    doc = nlp("🙂 You idiot.")
    score = float(doc.spans["toxic"].attrs["scores"][0])
    assert json.loads(json.dumps(spacy_gaosd.to_json(doc))) == {
        "text": "🙂 You idiot.",
        "status": "ok",
        "scores": doc.cats,
        "flagged": True,
        "spans": [{"start": 6, "end": 11, "text": "idiot", "score": score, "type": "insult"}],
        "masked": "🙂 You *****.",
        "sentences": [{"start": 0, "end": 12, "score": doc.cats["toxic"]}],
        "toxic_share": 1.0,
        "toxic_sentence_share": 1.0,
    }


def test_a_doc_without_a_result_is_refused(nlp):
    with pytest.raises(ValueError, match="Run the pipeline on it first"):
        spacy_gaosd.to_json(nlp.make_doc("You idiot."))


def test_a_doc_that_has_lost_its_flag_is_not_reported_as_clean(nlp):
    doc = nlp("You idiot.")
    rebuilt = [Doc.from_docs([doc, doc]), Doc(nlp.vocab).from_json(doc.to_json())]
    doc.spans["toxic"] = spacy.util.filter_spans(doc.spans["toxic"])
    for one in [doc, *rebuilt]:
        assert spacy_gaosd.mask(one).startswith("You *****.")
        with pytest.raises(ValueError, match="has no flag in its attrs"):
            spacy_gaosd.to_json(one)


@pytest.mark.parametrize(
    ("phrase", "text", "masked"),
    [
        ("turnip", "A turnip and an idiot.", "A ****** and an *****."),
        ("turnip", "A turnip.", "A ******."),
        ("idiot son", "Her idiot son.", "Her ***** ***."),
        ("turnip", "Such idiots!!!They go", "Such ******!!!They go"),
        ("idiots!!!They", "Such idiots!!!They go", "Such ************* go"),
    ],
)
def test_a_span_that_a_ruler_adds_is_masked_listed_and_scored(nlp, phrase, text, masked):
    ruled = spacy.blank("en")
    ruled.add_pipe("toxic_spancat", source=nlp)
    ruler = ruled.add_pipe("span_ruler", config={"spans_key": "toxic", "overwrite": False})
    ruler.add_patterns([{"label": "TOXIC", "pattern": phrase}])
    doc = ruled(text)
    assert spacy_gaosd.mask(doc) == masked
    assert len(spacy_gaosd.to_json(doc)["spans"]) == len(doc.spans["toxic"])
    gold = to_doc(Post(text, [found.span() for found in re.finditer(r"\*[* ]*\*", masked)]))
    assert score_toxic_spans([Example(doc, gold)], spans_key="toxic")["spans_toxic_char_f"] == 1


def test_the_docs_advice_for_threads_works_and_keeps_no_word():
    page = (ROOT / "docs" / "moderating" / "component.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("## In a service")[1].split("```python")[1].split("```")[0], names)
    strings = len(names["nlp"].vocab.strings)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(names["analyze"], ([f"word{n} you idiot"] for n in range(400))))
    assert [one["masked"] for [one] in answers] == [f"word{n} you *****" for n in range(400)]
    assert len(names["nlp"].vocab.strings) == strings
