from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError


def convert(
    source: Annotated[Path, typer.Argument(help="A CSV file with the columns spans and text.")],
    output: Annotated[Path, typer.Argument(help="The .spacy file to write.")],
    limit: Annotated[int, typer.Option(min=0, help="Take only the first posts; 0 is all.")] = 0,
    encoding: Annotated[str, typer.Option(help="The file's text encoding.")] = "utf-8-sig",
) -> None:
    """Convert a SemEval toxic spans file to a spaCy corpus."""
    from ..data.corpus import count_repairs, write_corpus
    from ..data.semeval import read_semeval

    posts = list(islice(read_semeval(source, encoding=encoding), limit or None))
    if not posts:
        raise InputError(f"{source} holds no posts.")
    write_corpus(output, posts)
    print(
        f"Wrote {output}: {len(posts):,} posts, {sum(len(post.ranges) for post in posts):,} spans, "
        f"{count_repairs(posts):,} repaired to whole words."
    )
