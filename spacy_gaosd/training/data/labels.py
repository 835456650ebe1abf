"""Bringing the sources' labels to one scale, and supplying those that a source lacks."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ...core.posts import KINDS, Mark, Post, is_toxic
from .sexual_content import is_sexual
from .terms import Terms

# From a share of raters to a target. Raw shares would put news below sites that say yes or no.
_SHARES, _TARGETS = (0, 0.2, 0.4, 0.5, 0.7, 1), (0, 0.1, 0.35, 0.6, 0.85, 1)
# A kind's score says whether it applies, as on those sites, and not how bad it is.
_KIND_TARGETS = (0, 0.03, 0.25, 0.9, 1, 1)
_FEWEST_RATERS_OF_A_KIND = 2
_HARMS = ("insult", "threat", "identity_attack", "sexual")
# The most for a comment that is toxic with no known harm, so that swearing ranks below abuse.
_MERELY_RUDE = 0.75
# What a model's label of each kind says about a row whose source says only that it is not hate.
_TOXICITY_OF = {"insult": 0.8, "threat": 0.8, "profanity": 0.4}
_UNKNOWN_HARM = 0.6
_PLAINLY_CLEAN = 0.15
# A longer rationale is a paraphrase of the post, and not a word to blame.
_MOST_MARKED_WORDS = 3


def complete_labels(post: Post, taught: Mapping[str, float], weight: float, terms: Terms) -> Post:
    """People's labels come first. The teacher and the lexicons fill in what they safely can."""
    found = terms.kinds_in(post.text)
    # Either list alone takes in too much: plain swearing, or any mention of sex.
    cats = {"sexual": 0.0} if not is_sexual(post) else {"sexual": 0.8} if "sexual" in found else {}
    cats["profanity"] = max(0.9 * ("profanity" in found), taught.get("profanity", 0))
    if post.toxicity is None:
        # The teacher takes the near misses of adversarial sets for insults and threats.
        cats = {kind: weight * score for kind, score in taught.items()} | cats
    elif post.toxicity == 0:
        cats |= dict.fromkeys(_HARMS, 0.0)
    cats |= {kind: _as_target(label) for kind, label in post.cats.items()}

    if post.toxicity is None:
        toxicity = max(share * cats.get(kind, 0) for kind, share in _TOXICITY_OF.items())
    else:
        harm = max(({"insult": _UNKNOWN_HARM} | cats).get(kind, 0) for kind in _HARMS)
        toxicity = min(_as_target(post.toxicity), _MERELY_RUDE + (1 - _MERELY_RUDE) * harm)
    post, rated = _with_spans(post._replace(toxicity=toxicity, cats=cats)), post.cats
    if is_toxic(toxicity):
        cats = cats | {kind: _as_target(label, _KIND_TARGETS) for kind, label in rated.items()}
    return post._replace(cats=cats)


def _as_target(share: float, targets: Sequence[float] = _TARGETS) -> float:
    return float(np.interp(share, _SHARES, targets))


def _with_spans(post: Post) -> Post:
    """A plainly clean comment has none. Of another they are unknown, unless people marked them."""
    if 0 < len(post.ranges) <= _MOST_MARKED_WORDS:
        kind = "identity_attack" if post.cats.get("identity_attack") == 1 else ""
        ranges = _join_neighbours(post)
        return post._replace(ranges=ranges, ratings=(tuple(Mark(*one, kind) for one in ranges),))
    highest = max(post.toxicity or 0, *(post.cats.get(kind, 0) for kind in KINDS))
    return post._replace(ranges=[], has_span_labels=highest < _PLAINLY_CLEAN)


def _join_neighbours(post: Post) -> list[tuple[int, int]]:
    joined = post.ranges[:1]
    for start, end in post.ranges[1:]:
        if post.text[joined[-1][1] : start].isspace():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def label_rated(post: Post) -> Post:
    """Every SemEval post was rated toxic. The more of its raters found a span, the more so."""
    marking = sum(map(bool, post.ratings))
    votes = Counter(kind for marks in post.ratings for kind in {mark.type for mark in marks})
    # A span has one type, so a kind that no rater chose may still apply.
    agreed = [kind for kind in KINDS if votes[kind] >= max(_FEWEST_RATERS_OF_A_KIND, marking / 2)]
    toxicity = 0.5 + 0.4 * marking / max(1, len(post.ratings))
    return post._replace(toxicity=toxicity, cats=dict.fromkeys(agreed, 1.0))


def label_framed(post: Post) -> Post:
    """A sentence from a frame is of its span's kind and no other."""
    types = {mark.type for marks in post.ratings for mark in marks}
    return post._replace(cats={kind: float(kind in types) for kind in KINDS})
