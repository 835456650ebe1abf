"""`gaosd analyse`: the analyses of Skoltech's paper."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from .options import Model

Corpus = Annotated[Path, Argument(help="A .spacy file with gold spans.")]
Output = Annotated[Path, Argument(help="The folder to write to.")]
analyse = typer.Typer(help="Study a pipeline or a corpus.", no_args_is_help=True)


@analyse.command()
def decoding(corpus: Corpus, output: Output, model: Model = None) -> None:
    """Score each rule for pooling a word's pieces, at each threshold."""
    from ..formats.corpus import read_marked
    from ..pipeline.loading import find_tagger, load_pipeline
    from ..pipeline.thresholds import best_threshold
    from ..research.analysis.aggregation import save_rules, score_rules

    tagger = find_tagger(load_pipeline(model))
    curves = score_rules(tagger, read_marked(corpus, tagger.key))
    save_rules(curves, output)
    for rule, curve in curves.items():
        best = best_threshold(curve)
        print(f"{rule:12} F1 {100 * curve[0.5]:.1f} at 0.5, and {100 * curve[best]:.1f} at {best}")
    print(f"Wrote decoding.csv and decoding.png in {output}.")


@analyse.command()
def vocabulary(corpus: Corpus, output: Output) -> None:
    """Count the different toxic words as the corpus grows."""
    from ..formats.corpus import read_marked
    from ..research.analysis.vocabulary import count_toxic_words, save_vocabulary

    posts = read_marked(corpus)
    save_vocabulary(counts := count_toxic_words(posts), output)
    print(f"{len(posts):,} posts have {counts[len(posts)]:,.0f} different toxic words.")
    print(f"Wrote vocabulary.csv and vocabulary.png in {output}.")


@analyse.command()
def errors(corpus: Corpus, output: Output, model: Model = None) -> None:
    """List the false and missed words, and show gold against predicted spans."""
    from ..formats.corpus import read_marked
    from ..pipeline.loading import load_pipeline
    from ..research.analysis.error_analysis import compare, save_mistakes

    posts = read_marked(corpus)
    for kind, words in save_mistakes(compare(load_pipeline(model), posts), output).items():
        print(f"{kind.capitalize()}: {words.total():,} words, {len(words):,} different.")
    print(f"Wrote errors.csv and errors.html in {output}.")
