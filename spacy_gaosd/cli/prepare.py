from pathlib import Path
from typing import Annotated

import typer


def prepare(
    assets: Annotated[Path, typer.Argument(help="The folder with the project's assets.")],
    corpus: Annotated[Path, typer.Argument(help="The folder with held-out.spacy.")],
    comments: Annotated[str, typer.Option(help="A Jigsaw or Civil Comments CSV to add.")] = "",
    max_comments: Annotated[int, typer.Option(min=1, help="The most to take of it.")] = 100_000,
    limit: Annotated[int, typer.Option(min=0, help="The most posts in a corpus; 0 is all.")] = 0,
) -> None:
    """Make the corpora of real traffic: extra training data, and comments to measure on."""
    import random

    from ..data.corpus import read_corpus, write_corpus
    from ..data.preparation import Official, prepare_corpora
    from ..data.semeval import read_semeval

    # From the assets, as a corpus that was converted with --limit would let the rest leak.
    train, dev, test = (
        list(read_semeval(assets / f"tsd_{name}.csv")) for name in ("train", "trial", "test")
    )
    official = Official(train, dev, test, read_corpus(corpus / "held-out.spacy"))
    own = Path(comments).expanduser() if comments else None
    corpora, leaks = prepare_corpora(official, assets, own=own, max_own=max_comments)
    for name, posts in corpora.items():
        if 0 < limit < len(posts):
            posts = random.Random(0).sample(posts, limit)
        write_corpus(corpus / f"{name}.spacy", posts)
        print(f"Wrote {corpus / name}.spacy: {len(posts):,} posts.")
    print(f"Dropped {leaks:,} texts that would have been both trained and measured on.")
