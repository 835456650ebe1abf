"""With no options set, abuse cannot pass as clean and a mask does not leak."""

import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_gaosd
from spacy_gaosd.core import languages
from spacy_gaosd.core.results import Result, ToxicSpan
from spacy_gaosd.moderation import routing
from spacy_gaosd.moderation.routing import Router
from spacy_gaosd.pipeline.loading import find_tagger, with_kind_rules, with_phrases

from ..support.helpers import marked_words
from ..support.serving import ANALYZE, DETECT, FINNISH, about, serving, summary

LOREM = "Lorem ipsum dolor sit amet."
SPANISH = "Eres un idiota de mierda y te voy a matar"
ABUSE = ["I will kill you.", "Katarzyna Wiśniewska, you idiot", SPANISH, "你是个白痴"]
FILLERS = [LOREM, FINNISH, "The library is closed on Sunday.", "Библиотека закрыта в воскресенье."]
NO_LANGUAGE = [
    "kubectl get pods -n kube-system -o yaml",
    "Thanks Krzysztof, thanks Agnieszka",
    "Ngozi Okonjo, Siobhán Ní Bhriain, Nguyen Van Minh",
    "git rebase -i HEAD~3 && npm ci",
    "¯\\_(ツ)_/¯",
]


@pytest.fixture(scope="module")
def nlp():
    return spacy_gaosd.load()


@pytest.fixture(scope="module")
def router(nlp):
    return Router.load(nlp, None, False)


@pytest.fixture(scope="module")
def server():
    with serving() as own:
        yield own


def score(router, text):
    return router.score([Result(text)])[0]


def is_flagged(doc):
    return doc.spans["toxic"].attrs["flagged"]


@pytest.mark.parametrize("abuse", ABUSE)
@pytest.mark.parametrize("filler", FILLERS)
def test_no_filler_takes_a_flag_away_in_any_protocol(server, abuse, filler):
    for text in [
        abuse,
        f"{abuse} {filler}",
        f"{abuse}  {filler}",
        "\n".join([filler, abuse, *4 * [filler]]),
    ]:
        assert server.analyze(text)[0]["flagged"]
        assert server.post("/v1/moderations", {"input": text})[1]["results"][0]["flagged"]
        assert server.post(DETECT, {"contents": [text]})[1][0][0]["detection_type"] == "toxicity"
        assert summary(server.post(ANALYZE, about(text))[1]) > 0.5


@pytest.mark.parametrize("text", NO_LANGUAGE)
def test_names_and_code_are_no_other_language(nlp, router, text):
    for one in (router, Router(nlp)):
        result = score(one, text)
        assert (result.status, result.is_flagged, result.masked) == ("ok", False, text)


@pytest.mark.parametrize(
    ("text", "is_listed"),
    [
        ("滚", 1),
        ("да", 1),
        ("я", 1),
        ("ばか", 0),
        ("東京都新宿区の図書館は毎週月曜日休館です", 0),
        ("ναι", 0),
    ],
)
def test_a_script_that_no_pipeline_reads_is_never_ok(nlp, router, text, is_listed):
    assert score(Router(nlp), text).status == "unsupported_language"
    assert score(router, text).status == ("ok" if is_listed else "unsupported_language")


def test_a_plainly_foreign_comment_gets_the_multilingual_result(router):
    text = "Nadie quiere leer tus mensajes, pedazo de imbécil."
    alone = find_tagger(spacy_gaosd.load("multilingual")).analyze([text])[0]
    assert score(router, text) == alone._replace(language="es")
    escaped = "你是个白痴".encode("ascii", "xmlcharrefreplace").decode()
    assert score(router, escaped).is_flagged


def test_a_mixed_comment_keeps_the_spans_of_both_pipelines(router):
    masked = score(router, "What a moron you are. Vete a la mierda, no sabes nada.").masked
    assert masked.startswith("What a ***** you are.")
    assert "mierda" not in masked


def test_the_second_pipeline_does_not_judge_the_english_sentences_again(nlp):
    second = with_phrases(spacy_gaosd.load("multilingual"), [], ["club"])
    result = score(Router(nlp, second), "The club is closed today. Gracias por venir al club.")
    assert result.masked == "The club is closed today. Gracias por venir al ****."


def test_english_loads_neither_the_identifier_nor_the_second_pipeline(nlp, monkeypatch):
    router = Router.load(nlp, None, False)
    monkeypatch.setattr(routing, "load_for_scoring", pytest.fail)
    monkeypatch.setattr(languages, "_load_identifier", pytest.fail)
    texts = ["You idiot.", "u r an 1d1ot lol", "See you in São Paulo!", *NO_LANGUAGE[1:3]]
    assert router.score(list(map(Result, texts))) == find_tagger(nlp).analyze(texts)


def test_routing_can_be_turned_off(nlp):
    router = Router.load(nlp, "none", False)
    result = score(router, "Eres un idiota y no sabes nada.")
    assert (router.languages, result.status) == (["en"], "unsupported_language")


def test_a_model_keeps_the_languages_that_it_lists():
    own = spacy_gaosd.load("fast")
    own.meta["languages"] = ["en", "es"]
    router = Router.load(own, None, False)
    assert score(router, SPANISH) == find_tagger(own).analyze([SPANISH])[0]
    assert score(router, "你是个白痴").is_flagged


def test_the_rules_that_a_model_was_saved_with_reach_the_second_pipeline():
    own = with_phrases(spacy_gaosd.load("fast"), ["idiota"], ["foro"])
    router = Router.load(with_kind_rules(own, ["profanity"], {}), None, False)
    text = "Mi vecino idiota escribe mucho en el foro."
    assert "idiota" not in score(Router.load("fast", None, False), text).masked
    assert score(router, text).masked == "Mi vecino idiota escribe mucho en el ****."


def test_a_model_with_no_kinds_gets_its_own_labels_back(saved_pipeline):
    result = score(Router.load(saved_pipeline, None, False), SPANISH)
    assert (list(result.scores), result.is_flagged) == (["toxic"], True)


def test_a_clients_word_for_the_language_does_not_keep_a_text_from_its_reader(server):
    question = about("Я тебя убью.", "THREAT", languages=["en"])
    assert summary(server.post(ANALYZE, question)[1], "THREAT") > 0.5


def test_a_russian_threat_is_flagged(router):
    assert score(router, "Я тебя убью.").is_flagged


def test_every_mask_is_the_same_and_hides_every_rude_word(nlp, server, tmp_path):
    text = "Shut up you worthless whore, you fucking idiot"
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": text}))
    outputs = {"output": tmp_path / "out.jsonl", "masked": tmp_path / "masked.jsonl"}
    spacy_gaosd.scan(tmp_path / "in.jsonl", model=nlp, **outputs)
    scored, copy = (json.loads(path.read_text()) for path in outputs.values())
    masks = {scored["toxic_masked"], copy["text"], server.analyze(text)[0]["masked"]}
    assert masks == {spacy_gaosd.mask(nlp(text))}
    assert masks.pop().endswith("you ********* *****, you ******* *****")


def test_a_pipeline_that_was_saved_with_focus_hides_them_too():
    focused = spacy_gaosd.load(config={"components.toxic_spancat.focus": 1.0})
    masked = spacy_gaosd.mask(focused("Shut up you worthless whore, you fucking idiot"))
    assert masked.endswith("you ********* *****, you ******* *****")


def test_every_sentence_that_is_flagged_alone_is_marked(real_pipeline):
    sentences = [
        "Go kill yourself.",
        "Muslims are vermin and should be wiped out.",
        "I will shoot you.",
    ]
    masked = spacy_gaosd.mask(real_pipeline(" ".join(sentences))).split(". ")
    flagged = [is_flagged(doc) for doc in real_pipeline.pipe(sentences)]
    assert sum(flagged) > 1
    assert all("*" in own for own, is_own in zip(masked, flagged, strict=True) if is_own)


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        *[
            (text, text)
            for text in [
                *["@you_fucking_idiot", "www.you-are-a-fucking-idiot.com", "u/ur_a_dumb_loser"],
                *["https://example.com/you-are-a-moron", "#SamIsAnIdiot", "#whatamoron"],
                *["xXStupidMoronXx", "fuckyou", "killyourself", "youareanidiot"],
            ]
        ],
        ("what a \x0312moron", "moron"),
        ("what a \x1b[31mmoron\x1b[0m", "moron"),
        ("what a §cmoron", "moron"),
        ("what a [color=red]moron[/color]", "moron"),
        ("**idiot**", "idiot"),
        ("||idiot||", "idiot"),
        ("You c*nt.", "c*nt"),
        ("you are s t * p i d", "s t * p i d"),
        ("Muslims\nare\nvermin", "Muslims\nare\nvermin"),
        ("I\r\n\r\nWILL\r\n\r\nKILL\r\n\r\nYOU", "I\r\n\r\nWILL\r\n\r\nKILL\r\n\r\nYOU"),
    ],
)
def test_what_people_hide_in_is_read(nlp, text, marked):
    result = spacy_gaosd.to_json(nlp(text))
    assert (result["flagged"], [span["text"] for span in result["spans"]]) == (True, [marked])


@pytest.mark.parametrize(
    "address",
    [
        "@trash_panda",
        "@dick_smith",
        "@gay_pride_dublin",
        "https://example.com/idiot-proof",
        "https://example.com/news/man-kills-rats-in-stupid-stunt",
    ],
)
def test_a_harmless_mention_or_link_changes_nothing(nlp, address):
    plain, doc = nlp.pipe(["Thanks for this.", f"{address} Thanks for this."])
    assert (doc.cats, marked_words(doc)) == (pytest.approx(plain.cats, abs=1e-5), [])


@pytest.mark.parametrize(
    "text", ["dumbwaiter", "Scunthorpe", "assuring", "killswitch", "2 * 3 * 4", "x^2 + y^2"]
)
def test_a_word_that_only_holds_a_rude_one_is_left_whole(nlp, text):
    assert find_tagger(nlp).model.read(text).text == text


def test_a_name_does_not_cut_a_sentence_short(nlp):
    assert not is_flagged(nlp("Should we be condemning the Christian Church because of one man?"))


@pytest.mark.parametrize("text", ["너 진짜 멍청이야", "Você é um otário, não volte."])
def test_decomposed_letters_give_the_composed_result(router, text):
    composed, given_ = score(router, text), score(router, unicodedata.normalize("NFD", text))
    words = [[one.text[a:b] for a, b in one.ranges] for one in (composed, given_)]
    assert words[0] == [unicodedata.normalize("NFC", word) for word in words[1]] != []
    assert given_.scores == pytest.approx(composed.scores, abs=1e-5)


def test_spans_that_overlap_become_one_with_the_worse_type():
    first = Result("a b c d", scores={"toxic": 0.2}, spans=[ToxicSpan(2, 5, 0.3, "insult")])
    part = Result("c d", "ok", {"toxic": 0.9}, True, [ToxicSpan(0, 3, 0.8, "threat")])
    assert first.raised_by([(4, part)]) == first._replace(
        scores={"toxic": 0.9}, is_flagged=True, spans=[ToxicSpan(2, 7, 0.8, "threat")], sentences=[]
    )


PARTS = [
    "idiot",
    "@you_idiot",
    "#StupidMoron",
    "**",
    "\x034",
    "e\u0301",
    "\n",
    " ",
    " The cat",
    "я",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_spans_stay_in_order_and_inside_any_mix_of_hiding_places(router, text):
    result = score(router, text)
    edges = [edge for bounds in result.ranges for edge in bounds]
    assert edges == sorted(edges)
    assert all(text[a:b] == text[a:b].strip() != "" for a, b in result.ranges)
    assert bool(result.spans) >= result.is_flagged
