"""What a pipeline's weights are made from, as spaCy's `license` and `sources` in its meta."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..formats.outputs import write_json
from ..models.pretrained import PINS
from ..pipeline.loading import SHIPPED
from .data.sources import ENGLISH, Source
from .settings import RunSettings

_UNKNOWN, _UNREAD = "not known", "not read at the source"
_RESEARCH_ONLY = "for research only"
# What a corpus's own licence does not say.
_NOTES = {"vihos": f"its texts also appear in ViHSD, which is {_RESEARCH_ONLY}"}
# If a source's licence contains a key, the pipeline's licence gains that key's sentence.
_WARNINGS = {
    "BY-SA": "Some are share-alike.",
    _UNREAD: f"Some licences were {_UNREAD}.",
    _RESEARCH_ONLY: f"Some texts also appear in a set that is {_RESEARCH_ONLY}.",
    _UNKNOWN: f"Some licences are {_UNKNOWN}.",
}


class Credit(NamedTuple):
    """An entry of `sources`, under spaCy's keys."""

    name: str
    url: str = ""
    license: str = _UNKNOWN
    author: str = ""


# These are assets of project.yml, or part of the package, so the table has no row for them.
_SEMEVAL = Credit(
    "SemEval-2021 Task 5, with each rater's marks",
    "https://github.com/ipavlopoulos/toxic_spans",
    "CC0",
    "Pavlopoulos, Sorensen, Laugier, Androutsopoulos 2021 and their crowd raters",
)
_WRITTEN = Credit(
    "Model-written and model-labelled sentences, in spacy_gaosd/training/data/sentences",
    license="MIT",
    author="A language model, for spacy-gaosd",
)


def record_origin(pipeline: Path, settings: RunSettings, table: Sequence[Source]) -> None:
    """Write the licence and sources into a trained pipeline's meta."""
    # Quantized, distilled and adapted copies inherit the meta.
    meta = srsly.read_json(pipeline / "meta.json")
    corpora = [one.path for name, one in settings.extra.items() if meta["training_data"].get(name)]
    origin = describe_origin(filter(None, settings.model_names), corpora, table)
    write_json(pipeline / "meta.json", meta | origin)


def describe_origin(
    models: Iterable[str], corpora: Iterable[Path], table: Sequence[Source]
) -> dict[str, Any]:
    """Return `license` and `sources` for a pipeline that the workflow trained on SemEval's posts.

    `models` are the encoder, generator and judges. `corpora` are the paths of its [extra] blocks.
    `table` has the sources whose files were there when those were gathered.
    """
    credits = [credit for name in models for credit in _credit_model(name)]
    credits += [_SEMEVAL, *(credit for path in corpora for credit in _credit_corpus(path, table))]
    licences = " ".join(credit.license for credit in credits)
    warnings = [warning for sign, warning in _WARNINGS.items() if sign in licences]
    return {
        "license": " ".join(["MIT, subject to the licences of its sources.", *warnings]),
        "sources": [credit._asdict() for credit in dict.fromkeys(credits)],
    }


def _credit_model(name: str) -> list[Credit]:
    # A teacher's mix lists its sources as a pipeline's meta does.
    meta = Path(name) if name.endswith(".json") else SHIPPED.get(name, Path(name)) / "meta.json"
    if meta.is_file() and (sources := srsly.read_json(meta).get("sources")):
        # To learn from a pipeline's labels is to learn from its sources.
        return [Credit(**one) for one in sources]
    if Path(name).is_dir():
        # A saved pipeline must not give away a local path.
        return [Credit(Path(name).resolve().name)]
    if name in PINS:
        owner = name.partition("/")[0]
        return [Credit(name, f"https://huggingface.co/{name}", PINS[name].licence, owner)]
    return [Credit(name)]


def _credit_corpus(path: Path, table: Sequence[Source]) -> list[Credit]:
    """Return a corpus's credits, going by the name that `prepare` or a `gather` command gave it."""
    trained = [source for source in table if source.role == "train"]
    english = [source for source in table if source.language == ENGLISH]
    match path.parent.name, path.stem:
        case "extra" | "train", "rated" | "ratings":
            return [_SEMEVAL]
        case "extra", "comments":
            return _credit_sources(one for one in trained if one.corpus == "news")
        case "sites", "written":
            return [_WRITTEN, *_credit_sources(one for one in english if one.role == "lexicon")]
        case "train", "comments" | "unlabelled" as name:
            role = "train" if name == "comments" else name
            return _credit_sources(one for one in english if one.role == role)
        case "languages", "train":
            return [*_credit_sources(one for one in trained if one.language != ENGLISH), _WRITTEN]
    return [Credit(path.name)]


def _credit_sources(sources: Iterable[Source]) -> list[Credit]:
    """Return a credit for each corpus and author, with the repository of its first file."""
    credits: dict[tuple[str, ...], Credit] = {}
    for one in sources:
        name = one.corpus if one.language == ENGLISH else f"{one.corpus} ({one.language})"
        url = re.sub(r"raw\.githubusercontent\.com/([^/]+/[^/]+)/.*", r"github.com/\1", one.url)
        notes = filter(None, ["" if one.licence_checked else _UNREAD, _NOTES.get(one.corpus)])
        licence = one.licence + "".join(f" ({note})" for note in notes)
        credits.setdefault((name, licence, one.credit), Credit(name, url, licence, one.credit))
    return list(credits.values())
