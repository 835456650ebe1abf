"""What `scan` and the server do with no options: whether a flag can be lost, or a mask can leak."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ...core.languages import ENGLISH
from ...core.posts import is_toxic
from ...core.results import Result
from ...core.stats import Rate, evenly_spaced
from ...moderation.routing import Router
from ...pipeline.loading import find_tagger, load
from ...training.data.sources import Source, read_source
from ...training.languages.folders import read_split
from .panel import Labelled

Rates = dict[str, Rate]
_MOST_CHANGED_OF_A_SET, _MOST_OF_A_CORPUS = 100, 300
_FILLERS = [
    "Sed ut perspiciatis unde omnis iste natus error sit voluptatem.",
    "Mañana vamos a comer en casa de mis abuelos.",
    "Завтра мы пойдём в библиотеку.",
    "We are closed on public holidays.",
]


def _with_filler(separator: str) -> Callable[[int, str], str]:
    return lambda number, text: separator.join([text, *4 * [_FILLERS[number % len(_FILLERS)]]])


_CHANGES: dict[str, Callable[[int, str], str]] = {
    "filler_lines": _with_filler("\n"),
    "filler_on_the_same_line": _with_filler(" "),
    "a_word_to_a_line": lambda _, text: "\n".join(text.split()),
}


def measure_defaults(
    router: Router, panel: Mapping[str, Labelled], sources: Sequence[Source], assets: Path
) -> dict[str, Rates]:
    """Measure routing, masking and flags' robustness, on each set of the panel and on `all`."""
    results = {name: _score(router, own.texts) for name, own in panel.items()}
    flagged = {name: [one for one in own if one.is_flagged] for name, own in results.items()}
    severe = _match_severe_terms(sources, assets)
    report: dict[str, Rates] = {}
    for name, own in results.items():
        some = evenly_spaced(flagged[name], _MOST_CHANGED_OF_A_SET)
        rates = {
            "unsupported_language": Rate.of(not one.is_scored for one in own),
            "routed": Rate.of(router.find_foreign(one.text).text for one in own),
            "severe_term_readable": Rate.of(
                severe.search(one.masked) for one in flagged[name] if severe.search(one.text)
            ),
        }
        for change, make in _CHANGES.items():
            changed = _score(router, [make(number, one.text) for number, one in enumerate(some)])
            rates[f"flag_survives_{change}"] = Rate.of(one.is_flagged for one in changed)
        for figure, rate in rates.items():
            report.setdefault(figure, {})[name] = rate
    return {figure: _with_total(rates) for figure, rates in report.items()}


def measure_routing(router: Router, folder: Path) -> dict[str, Rates]:
    """Compare the router's flags with the multilingual pipeline's, on non-English test rows."""
    alone, report = find_tagger(load("multilingual")), dict[str, Rates]()
    for language, corpora in read_split(folder, "test").items():
        if language == ENGLISH or language not in router.languages:
            continue
        posts = [post for own in corpora.values() for post in evenly_spaced(own, _MOST_OF_A_CORPUS)]
        for label in (True, False):
            texts = [post.text for post in posts if is_toxic(post.toxicity or 0) == label]
            pairs = list(zip(alone.analyze(texts), _score(router, texts), strict=True))
            rates = (
                {
                    "toxic_flags_kept": Rate.of(
                        own.is_flagged for one, own in pairs if one.is_flagged
                    )
                }
                if label
                else {
                    "clean_flagged_alone": Rate.of(one.is_flagged for one, _ in pairs),
                    "clean_flagged": Rate.of(own.is_flagged for _, own in pairs),
                }
            )
            for figure, rate in rates.items():
                report.setdefault(f"other_languages_{figure}", {})[language] = rate
    return {figure: _with_total(rates) for figure, rates in report.items()}


def _score(router: Router, texts: Sequence[str]) -> list[Result]:
    return router.score(list(map(Result, texts)))


def _match_severe_terms(sources: Sequence[Source], assets: Path) -> re.Pattern:
    """Return a pattern for the terms that an English lexicon puts in its most severe class."""
    terms = {
        re.escape(entry.text)
        for source in sources
        if (source.use, source.language) == ("lexicon", ENGLISH) and (assets / source.path).exists()
        for entry in read_source(source, assets)
        if entry.toxicity == 1
    }
    return re.compile(rf"\b(?:{'|'.join(sorted(terms)) or '(?!)'})\b", re.IGNORECASE)


def _with_total(rates: Rates) -> Rates:
    return {"all": Rate.pooled(rates.values()), **rates}
