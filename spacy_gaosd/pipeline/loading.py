"""Loading and copying pipelines, and finding the tagger in one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import load_model_from_config

from ..core.errors import InputError, loading, require_choice
from ..core.phrases import PhraseLists
from ..core.results import Result
from .component import ToxicSpanCategorizer
from .kinds import require_kinds

_WEIGHTS = Path(__file__).parent.parent / "weights"
SHIPPED = {name: _WEIGHTS / name for name in ("accurate", "fast", "multilingual")}
_BEST = "accurate"
# A pipeline, its folder, its package's name or a shipped one's name. None means "accurate".
ModelSource = Language | str | Path | None


def load(name: str | None = None, **options: Any) -> Language:
    """Load a pipeline that comes with the package.

    Args:
        name: "accurate", which is the default, "fast" or "multilingual".
        options: Those of `spacy.load`, such as `config`.

    Returns:
        A spaCy pipeline that sets `doc.spans["toxic"]` and `doc.cats`.
    """
    name = name or _BEST
    require_choice("The pipeline's name", name, SHIPPED)
    return spacy.load(SHIPPED[name], **options)


def load_pipeline(model: ModelSource, **options: Any) -> Language:
    """Load a pipeline from any `ModelSource`. One that is already loaded is returned as it is."""
    if isinstance(model, Language):
        return model
    # A user's own pipeline of that name comes first.
    if not model or (model in SHIPPED and not Path(model, "config.cfg").exists()):
        model = SHIPPED[str(model or _BEST)]
    with loading(f"pipeline {model}"):
        return spacy.load(model, **options)


def copy_pipeline(model: ModelSource) -> Language:
    """Return a pipeline that can be changed without changing the caller's."""
    if not isinstance(model, Language):
        return load_pipeline(model)
    return load_model_from_config(model.config).from_bytes(model.to_bytes())


def load_for_scoring(
    model: ModelSource,
    ignore: Sequence[str] = (),
    kind_thresholds: Mapping[str, float] | None = None,
    allow: Sequence[str] = (),
    deny: Sequence[str] = (),
) -> Language:
    """Load a pipeline, and add a site's rules and phrases to its own.

    The tokenizer is not loaded, so the pipeline may be unable to make a Doc.
    """
    # The tokenizer's rules take longer to load than a small model.
    nlp = load_pipeline(model, exclude=["tokenizer"])
    if not (ignore or kind_thresholds or allow or deny):
        return nlp
    nlp = with_kind_rules(copy_pipeline(nlp) if nlp is model else nlp, ignore, kind_thresholds)
    return with_phrases(nlp, allow, deny)


def with_phrases(nlp: Language, allow: Sequence[str], deny: Sequence[str]) -> Language:
    """Add allowed and denied phrases to the pipeline's own, in place, and return the pipeline."""
    if isinstance(allow, str) or isinstance(deny, str):
        raise InputError("allow and deny must be lists of phrases.")
    tagger = find_tagger(nlp)
    config = nlp.get_pipe_config(tagger.name)
    config.update(allow=[*config["allow"], *allow], deny=[*config["deny"], *deny])
    tagger.phrases = PhraseLists(allow=config["allow"], deny=config["deny"])
    return nlp


def with_kind_rules(
    nlp: Language, ignore: Sequence[str], kind_thresholds: Mapping[str, float] | None
) -> Language:
    """Add ignored kinds and kind thresholds to the pipeline's own, in place, and return it."""
    tagger = find_tagger(nlp)
    require_kinds(
        {"ignore": ignore, "kind_thresholds": kind_thresholds or {}}, tagger.comment_labels
    )
    set_setting(nlp, "ignore", list(dict.fromkeys([*tagger.cfg["ignore"], *ignore])))
    set_setting(
        nlp, "kind_thresholds", {**tagger.cfg["kind_thresholds"], **(kind_thresholds or {})}
    )
    return nlp


def set_setting(nlp: Language, name: str, value: object) -> None:
    """Change a setting in both the component and the config, so that config.cfg saves it."""
    tagger = find_tagger(nlp)
    nlp.get_pipe_config(tagger.name)[name] = value
    tagger.cfg[name] = tagger.cfg["configured"][name] = value


def find_tagger(nlp: Language) -> ToxicSpanCategorizer:
    """Return the pipeline's `toxic_spancat` component, of which it must have exactly one."""
    taggers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, ToxicSpanCategorizer)]
    if len(taggers) != 1:
        raise InputError(f"The pipeline needs one toxic_spancat component; it has {len(taggers)}.")
    return taggers[0]


def analyze_texts(nlp: Language, texts: Sequence[str], label: str) -> list[Result]:
    return find_tagger(nlp).analyze(texts, label)
