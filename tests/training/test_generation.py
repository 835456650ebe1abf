import copy
from collections import Counter
from contextlib import nullcontext

import pytest
import torch
from hypothesis import given
from transformers import AutoModelForCausalLM, DynamicCache

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.markers import CLOSE, OPEN, mark, unmark
from spacy_gaosd.core.posts import Mark, Post
from spacy_gaosd.core.words import find_words, snap_to_words
from spacy_gaosd.models.optimizer import FusedAdamW
from spacy_gaosd.training.data.excerpts import cut_marked_sentences
from spacy_gaosd.training.gaosd.contact_details import replace_contact_details
from spacy_gaosd.training.gaosd.filtering import SampleFilter
from spacy_gaosd.training.gaosd.fine_tuning import encode_posts, fine_tune
from spacy_gaosd.training.gaosd.generator import Generator, draw, load_pretrained, sample
from spacy_gaosd.training.gaosd.reinforce import UpdateRule, reinforce
from spacy_gaosd.training.history import Epoch, require_no_collapse, share_distinct_bigrams
from spacy_gaosd.training.settings import GeneratorSettings

from ..support.helpers import post, posts

LESSONS = [post("You «idiot»."), post("What a «stupid» thing to say, you «fool».")]


def make_generator(models, **settings):
    torch.manual_seed(0)
    settings = GeneratorSettings(name=str(models / "gpt2"), mixed_precision=False, **settings)
    body, codec = load_pretrained(settings)
    lessons = encode_posts(LESSONS, codec, 256)
    return Generator(body, codec, (piece for ids in lessons for piece in ids), settings), lessons


@pytest.fixture(scope="module")
def codec(models):
    return make_generator(models)[0].codec


def snapped(one):
    return Post(one.text, snap_to_words(find_words(one.text), one.ranges))


@given(posts().map(snapped))
def test_marked_text_there_and_back(one):
    assert unmark(mark(one.text, [Mark(*bounds, "") for bounds in one.ranges])) == one


@given(posts().map(snapped))
def test_ids_there_and_back(codec, one):
    ids = codec.encode(one)
    assert codec.decode(ids) == one
    assert ids.index(codec.end_id) == len(ids) - 1


def test_markers_do_not_change_a_words_pieces(codec):
    assert mark("a fool!", [Mark(2, 6, "")]) == ["a", OPEN, " fool", CLOSE, "!"]
    marked = codec.encode(post("«idiot», you «fool»"))
    pieces = [piece for piece in marked if piece not in codec.marker_ids.values()]
    assert pieces == codec.encode(post("idiot, you fool"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Mail a.b+c@example.org, «fool»", "Mail EMAIL, «fool»"),
        ("See https://example.org/a?b=1. «Fool»", "See URL. «Fool»"),
        ("«fool», see www.example.org or example.com/a", "«fool», see URL or URL"),
        ("Ring (555) 010-0199 or +44 20 7946 0000, «oaf»", "Ring PHONE or PHONE, «oaf»"),
        ("@some_one is a «clown»", "HANDLE is a «clown»"),
        ("ask @the_«idiot»_club now", "ask «HANDLE» now"),
        (
            "In 2016-2017 it cost $1,000,000, «d@mn» it",
            "In 2016-2017 it cost $1,000,000, «d@mn» it",
        ),
    ],
)
def test_contact_details_are_replaced_and_spans_follow(before, after):
    assert replace_contact_details(post(before)) == post(after)


def test_lessons_are_scrubbed_whole_posts_with_a_span(codec):
    given_posts = [post("@some_one «foo»l"), post("no span"), post("«fool» " + "and so on " * 20)]
    lessons = encode_posts(given_posts, codec, 30)
    assert list(map(codec.decode, lessons)) == [post("HANDLE «fool»")]


def test_filter_counts_each_reason(codec):
    opening, closing = codec.marker_ids.values()
    word, end = codec.encode(post("fool"))[:-1], codec.end_id
    cases = [
        (None, codec.encode(post("a new «fool»"))),
        ("duplicate", codec.encode(post("A new «fool»!"))),
        ("copy", codec.encode(post("YOU «idiot»"))),
        ("copy", codec.encode(post("HANDLE is a «fool»"))),
        ("held_out", codec.encode(post("a dev «fool»"))),
        ("no_span", [*word, end]),
        ("no_end", [opening, *word, closing]),
        ("empty_span", [*word, opening, closing, end]),
        ("unbalanced", [opening, *word, end]),
        ("unbalanced", [closing, *word, opening, end]),
        ("unbalanced", [opening, opening, *word, closing, closing, end]),
    ]
    originals = [*LESSONS, post("@some_one is a «fool»")]
    keep = SampleFilter(codec, originals=originals, held_out=[post("A dev fool.")])
    kept, dropped = keep(ids for _, ids in cases)
    assert [one.post for one in kept] == [post("a new «fool»")]
    assert dropped == Counter(reason for reason, _ in cases if reason)


def test_a_sample_with_a_long_span_can_be_dropped(models):
    codec = make_generator(models)[0].codec
    samples = [post("a «half-wit» and a «fool»"), post("an «oaf» and a «big fool»")]
    keep = SampleFilter(codec, originals=[], held_out=[], max_span_words=1)
    kept, dropped = keep(map(codec.encode, samples))
    assert ([one.post for one in kept], dropped["long_span"]) == (samples[:1], 1)


def test_draw_follows_the_distribution():
    torch.manual_seed(0)
    probabilities = torch.tensor([0.0, 0.1, 0.0, 0.6, 0.3, 0.0])
    shares = draw(probabilities.expand(20_000, -1)).bincount(minlength=6) / 20_000
    torch.testing.assert_close(shares, probabilities, atol=0.015, rtol=0)
    assert shares[probabilities == 0].sum() == 0


def test_log_probabilities_match_gpt2_on_the_kept_vocabulary(models):
    generator, _ = make_generator(models, common_pieces=100)
    codec = generator.codec
    reference = AutoModelForCausalLM.from_pretrained(models / "gpt2").eval()
    # Before training, the markers are copies of the brackets.
    kept = [*generator.ids[:-2].tolist(), *codec.bracket_ids]
    assert 100 < len(kept) < codec.n_pieces
    sequences = [codec.encode(Post(one.text, [])) for one in LESSONS]
    expected = []
    for ids in sequences:
        logits = reference(torch.tensor([[codec.end_id, *ids[:-1]]])).logits[0] / 0.5
        expected.append((logits[range(len(ids)), ids] - logits[:, kept].logsumexp(-1)).sum())
    torch.testing.assert_close(generator.log_probabilities(sequences, 0.5), torch.stack(expected))


def test_the_cached_pass_agrees_with_the_scoring_pass(models):
    generator, [ids, _] = make_generator(models, common_pieces=100)
    cache, total = DynamicCache(), 0
    for previous, target in zip([generator.codec.end_id, *ids], ids, strict=False):
        logits = generator.next_logits(torch.tensor([previous]), cache)
        total += logits.log_softmax(-1)[0, generator.rows[target]]
    torch.testing.assert_close(total, generator.log_probabilities([ids])[0])


def test_a_tuned_generator_writes_its_lessons_of_either_length(models):
    generator, lessons = make_generator(
        models, epochs=150, learn_rate=0.01, temperature=0.5, sample_batch=16, max_pieces=30
    )
    losses = fine_tune(generator, lessons)
    samples = sample(generator, 40)
    assert losses[-1] < losses[0] / 10
    assert len(samples) == 40
    assert set(map(tuple, samples)) == set(map(tuple, lessons))


@pytest.mark.parametrize("rewarded", [0, 1])
def test_a_rewarded_sample_becomes_likelier(models, rewarded):
    generator, samples = make_generator(models)
    before = generator.log_probabilities(samples)
    rewards = [1.0 if index == rewarded else -1.0 for index in range(2)]
    reinforce(generator, FusedAdamW(0.001), samples, rewards)
    change = generator.log_probabilities(samples) - before
    assert change[rewarded] > 0 > change[1 - rewarded]


def test_no_reward_changes_nothing(models):
    generator, samples = make_generator(models)
    before = generator.log_probabilities(samples)
    reinforce(generator, FusedAdamW(0.1), samples, [0.0, 0.0])
    assert generator.log_probabilities(samples).equal(before)


def test_positive_rewards_encourage_every_sample(models):
    generator, samples = make_generator(models)
    before = generator.log_probabilities(samples)
    reinforce(generator, FusedAdamW(0.001), samples, [10.0, 9.0])
    assert (generator.log_probabilities(samples) > before).all()


def test_the_kl_penalty_pulls_back_towards_the_reference(models):
    generator, samples = make_generator(models)
    reference = copy.deepcopy(generator)

    def drift():
        return generator.log_probabilities(samples) - reference.log_probabilities(samples)

    reinforce(generator, FusedAdamW(0.001), samples, [1.0, -1.0])
    before, rule = drift(), UpdateRule(kl_weight=1)
    kl = reinforce(generator, FusedAdamW(0.0003), samples, [1e-9, 1e-9], rule, reference)
    assert kl > 0
    assert (drift().abs() < before.abs()).all()


def test_marked_sentences_keep_their_part_of_each_span():
    whole = post("Hello there. You «fool»! So «daft. And dim» too.  \r\nBye.")
    assert list(cut_marked_sentences([whole, post("No span.")])) == list(
        map(post, ["You «fool»!", "So «daft.»", "«And dim» too."])
    )


@pytest.mark.parametrize(
    ("first_kept", "kept", "distinct", "has_collapsed"),
    [(80, 30, 0.4, False), (80, 19, 0.7, True), (80, 80, 0.3, True), (10, 0, 0.1, False)],
)
def test_a_collapse_is_a_steep_fall_in_usable_or_in_distinct_samples(
    first_kept, kept, distinct, has_collapsed
):
    assert share_distinct_bigrams([[1, 2, 3], [1, 2], [4], [2, 1]]) == 3 / 4
    first = Epoch(epoch=1, kept=first_kept, distinct_bigrams=0.7)
    with pytest.raises(InputError, match="collapsed") if has_collapsed else nullcontext():
        require_no_collapse(first, Epoch(epoch=2, kept=kept, distinct_bigrams=distinct))
