from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError


def threshold(
    model: Annotated[Path, typer.Argument(help="A trained pipeline.")],
    corpus: Annotated[Path, typer.Argument(help="Posts that it was not trained on.")],
    output: Annotated[Path, typer.Argument(help="Where to save the pipeline.")],
    comments: Annotated[
        Path | None, typer.Option(help="A corpus with clean comments that it was not trained on.")
    ] = None,
    max_marked: Annotated[
        float, typer.Option(min=0, max=1, help="The share of those that may get a span.")
    ] = 0.04,
    max_fpr: Annotated[
        float, typer.Option(min=0, max=1, help="The share of those that may be flagged.")
    ] = 0.01,
    scores: Annotated[
        Path | None, typer.Option(help="A JSON file for each threshold's F1.")
    ] = None,
) -> None:
    """Save a copy of a pipeline with the threshold that gives the best character F1.

    Its focus is chosen too, unless that is 0.
    With --comments, also keep spans off clean comments, and choose the flag threshold.
    """
    from ..data.corpus import read_corpus
    from ..files import replacing_pipeline, write_json
    from ..pipeline import threshold as thresholds
    from ..pipeline.tagging import find_tagger, load_pipeline
    from ..runtime import default_device

    nlp = load_pipeline(model)
    tagger = find_tagger(nlp)
    posts = read_corpus(corpus, tagger.key)
    clean, _ = thresholds.split_by_label(read_corpus(comments, tagger.key) if comments else [])
    if comments and not clean:
        raise InputError(f"{comments} has no comment with doc.cats['toxic'] below 0.5.")
    if clean and nlp.meta.get("training_data", {}).get("labelled_clean") == 0:
        print("The pipeline has seen no clean comment, so --max-marked does not apply.")
        max_marked = 1

    with replacing_pipeline(output) as draft:
        tagger.model.torch_module.to(default_device())
        report: dict[str, Any] = {"posts": len(posts)}
        allowed = None
        if clean:
            # These hold for any focus, which leaves a comment's highest score as it is.
            marked, comment_scores = thresholds.score_clean(tagger, clean)
            limit = max(max_marked, min(marked.values()))
            allowed = [value for value, share in marked.items() if share <= limit]
            flag = thresholds.threshold_for_rate(comment_scores, max_fpr)
            thresholds.set_setting(nlp, "flag_threshold", flag)
            report |= {"flag_threshold": flag, "clean": len(clean), "marked_by_threshold": marked}
        curve = thresholds.choose_decoding(nlp, posts, allowed)
        nlp.to_disk(draft)
    best, focus = tagger.cfg["threshold"], tagger.cfg["focus"]
    if scores:
        write_json(scores, {"threshold": best, "focus": focus, "f1_by_threshold": curve, **report})
    print(f"Wrote {output}: threshold {best}, focus {focus}.")
    print(f"Its F1 is {100 * curve[best]:.2f} on {len(posts):,} posts.")
    if clean:
        print(f"It marks {marked[best]:.1%} of {len(clean):,} clean comments.")
        print(f"Flag threshold {flag:.4f}: at most {max_fpr:.1%} of them are above it.")
