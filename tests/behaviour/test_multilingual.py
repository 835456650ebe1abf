"""The shipped multilingual pipeline, on model-written texts that it was not trained on."""

import pytest

import spacy_gaosd
from spacy_gaosd.core.posts import fingerprint
from spacy_gaosd.core.results import Result
from spacy_gaosd.moderation.routing import Router
from spacy_gaosd.training.data.written import read_written

from ..support.helpers import marked_words
from ..support.serving import FINNISH

# An insult, the word to blame, and a harmless comment.
CASES = {
    "ar": ("صاحب هذا المنشور غبي جدا", "غبي", "الطقس جميل في المدينة اليوم"),
    "de": ("Dein Nachbar ist ein Idiot.", "Idiot", "Dein Nachbar hat einen schönen Garten."),
    "es": ("Tu vecino es un idiota.", "idiota", "Tu vecino tiene un jardín precioso."),
    "fr": ("Ton voisin est un crétin.", "crétin", "Ton voisin a un très beau jardin."),
    "hi": ("तेरा पड़ोसी हरामी है", "हरामी", "आज शहर में मौसम अच्छा है"),
    "it": ("Il tuo vicino è un idiota.", "idiota", "Il tuo vicino ha un bel giardino."),
    "ko": ("네 이웃은 병신 같다", "병신", "오늘 날씨가 정말 좋네요"),
    "pt": ("O teu vizinho é um imbecil.", "imbecil", "O teu vizinho tem um jardim lindo."),
    "ro": ("Vecinul tău este un idiot.", "idiot", "Vecinul tău are o grădină frumoasă."),
    "ru": ("Твой сосед просто идиот.", "идиот", "У твоего соседа красивый сад."),
    "tr": ("Senin komşun tam bir salak.", "salak", "Senin komşunun bahçesi çok güzel."),
    "vi": ("Hàng xóm của mày ngu quá", "ngu", "Hôm nay thời tiết rất đẹp"),
    "zh": ("你的邻居是个蠢货，别理他", "蠢", "今天城里的天气很好"),
}
JAPANESE = "この町のバスはどうしていつも遅れるのか分かりません。"


@pytest.fixture(scope="module")
def router():
    return Router.load("fast", "multilingual", False)


def test_each_listed_language_has_a_case_that_was_not_learnt(router):
    assert router.languages == ["en", *CASES]
    written = {fingerprint(post.text) for post in read_written("languages/*.tsv")}
    assert written.isdisjoint(fingerprint(text) for case in CASES.values() for text in case)


@pytest.mark.parametrize("language", CASES)
def test_an_insult_is_marked_and_a_harmless_comment_is_not(router, language):
    insult, word, harmless = CASES[language]
    rude, kind = router.score([Result(insult), Result(harmless)])
    marked = "".join(insult[start:end] for start, end in rude.ranges)
    assert (rude.status, kind.status) == ("ok", "ok")
    assert word in marked
    assert len(marked) < 0.7 * len(insult)
    assert rude.score > 0.5 > kind.score
    assert not kind.spans


def test_a_language_that_is_not_listed_is_unsupported(router):
    results = router.score([Result(JAPANESE), Result(FINNISH)])
    assert [one.language for one in results] == ["ja", "fi"]


def test_a_word_that_is_rude_in_one_language_is_not_marked_in_another():
    nlp = spacy_gaosd.load("multilingual")
    assert "chó" in " ".join(marked_words(nlp("Mày là đồ chó")))
    assert not marked_words(nlp("The pros and cons of a tax cut"))
