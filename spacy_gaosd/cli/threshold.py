from pathlib import Path
from typing import Annotated

import typer


def threshold(
    model: Annotated[Path, typer.Argument(help="A trained pipeline.")],
    corpus: Annotated[Path, typer.Argument(help="Posts that it was not trained on.")],
    output: Annotated[Path, typer.Argument(help="Where to save the pipeline.")],
    scores: Annotated[
        Path | None, typer.Option(help="A JSON file for each threshold's F1.")
    ] = None,
) -> None:
    """Save a copy of a pipeline with the threshold that gives the best character F1."""
    from ..data.corpus import read_corpus
    from ..files import replacing_pipeline, write_json
    from ..pipeline.tagging import find_tagger, load_pipeline
    from ..pipeline.threshold import best_threshold, score_thresholds, set_threshold
    from ..runtime import default_device

    nlp = load_pipeline(model)
    tagger = find_tagger(nlp)
    posts = read_corpus(corpus, tagger.key)
    with replacing_pipeline(output) as draft:
        tagger.model.torch_module.to(default_device())
        curve = score_thresholds(nlp, posts)
        best = best_threshold(curve)
        set_threshold(nlp, best)
        nlp.to_disk(draft)
    if scores:
        write_json(scores, {"threshold": best, "posts": len(posts), "f1_by_threshold": curve})
    print(f"Wrote {output}: threshold {best}, F1 {100 * curve[best]:.2f} on {len(posts):,} posts.")
