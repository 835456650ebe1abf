"""The commands that get the data, and make corpora of it."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import InputError
from ..core.messages import counted
from .options import ASSETS, SOURCES, Assets, Sources


def assets(
    check: Annotated[bool, Option("--check", help="Only verify the files.")] = False,
    extra: Annotated[bool, Option("--extra", help="Take the extra assets alone.")] = False,
) -> None:
    """Get and verify the assets of ./project.yml, from their addresses or from $GAOSD_DATA."""
    from ..training.data.assets import (
        fetch,
        find_data_folder,
        is_intact,
        list_assets,
        require_intact,
    )
    from ..training.data.downloads import Downloader

    folder, downloader = find_data_folder(), Downloader()
    listed, missing = list_assets(Path(), extra=extra), 0
    for asset in listed:
        if asset.is_optional and check and not asset.path.exists():
            missing += 1
        elif check:
            require_intact(asset)
        elif not is_intact(asset):
            try:
                fetch(asset, folder, downloader)
                print(f"Got {asset.path}")
            except InputError as error:
                if not asset.is_optional or asset.path.exists():
                    raise
                print(f"{str(error).splitlines()[0]} It is optional, so the workflow goes on.")
                missing += 1
    print(f"All {len(listed) - missing} assets have the right checksum.")
    if missing:
        print(f"Missing: {counted(missing, 'optional sources')}. A rerun tries again.")


def hold_out(
    train: Annotated[Path, Argument(help="SemEval's train corpus.")],
    dev: Annotated[Path, Argument(help="SemEval's dev corpus.")],
    raters: Annotated[Path, Argument(help="The folder with the per-rater files.")],
    output: Annotated[Path, Argument(help="The .spacy file to write.")],
    share: Annotated[float, Option(min=0, max=1, help="How many of train's to take.")] = 0.2,
    seed: Annotated[int, Option(help="The seed of the draw.")] = 0,
) -> None:
    """Set aside posts that are labelled like the test set, to choose the threshold on."""
    from ..formats.corpus import read_corpus, write_corpus
    from ..training.data.raters import choose_held_out, read_rated

    if output.resolve() in (train.resolve(), dev.resolve()):
        raise InputError(f"{output} is an input. Name another file for the output.")
    posts = choose_held_out(
        read_corpus(train), read_corpus(dev), read_rated(raters), share=share, seed=seed
    )
    if not posts:
        raise InputError(f"No post of {train} or {dev} was marked by three raters in {raters}.")
    write_corpus(output, posts)
    print(f"Wrote {output}: {len(posts):,} posts, drawn with seed {seed}.")


def prepare(
    assets: Annotated[Path, Argument(help="The folder with the project's assets.")],
    corpus: Annotated[Path, Argument(help="The folder with held-out.spacy.")],
    comments: Annotated[str, Option(help="A Jigsaw or Civil Comments CSV to add.")] = "",
    max_comments: Annotated[int, Option(min=1, help="The most to take of it.")] = 100_000,
    limit: Annotated[int, Option(min=0, help="The most posts in a corpus; 0 is all.")] = 0,
) -> None:
    """Make the corpora of each rater's marks, and of the comments to measure on."""
    from ..formats.corpus import read_corpus, write_corpus
    from ..formats.semeval import read_semeval
    from ..training.data.preparation import Official, prepare_corpora

    # From the assets, as a corpus that was converted with --limit would let the rest leak.
    train, dev, test = (
        list(read_semeval(assets / f"tsd_{name}.csv")) for name in ("train", "trial", "test")
    )
    official = Official(train, dev, test, read_corpus(corpus / "held-out.spacy"))
    own = Path(comments).expanduser() if comments else None
    corpora, leaks = prepare_corpora(official, assets, own=own, max_own=max_comments)
    for name, posts in corpora.items():
        posts = _at_most(limit, posts)
        write_corpus(corpus / f"{name}.spacy", posts)
        print(f"Wrote {corpus / name}.spacy: {len(posts):,} posts.")
    print(f"Dropped {leaks:,} texts that would have been both trained and measured on.")


def gather(
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    corpus: Annotated[Path, Argument(help="The folder that `gaosd prepare` wrote to.")] = Path(
        "corpus"
    ),
    output: Annotated[Path, Argument(help="The folder to write to.")] = Path("corpus/sites"),
    limit: Annotated[int, Option(min=0, help="The most posts in a corpus; 0 is all.")] = 0,
) -> None:
    """Make the corpora of the sites' comments, in which each source keeps its own labels."""
    from ..formats.corpus import write_corpus
    from ..training.data.gathering import gather
    from ..training.data.sources import ENGLISH, list_sources

    listed = [source for source in list_sources(sources) if source.language == ENGLISH]
    _name_missing([assets / source.path for source in listed])
    corpora, leaks = gather(listed, assets, corpus)
    for name, posts in corpora.items():
        posts = posts if name in ("train/ratings", "off-limits") else _at_most(limit, posts)
        write_corpus(output / f"{name}.spacy", posts)
        print(f"Wrote {output / name}.spacy: {len(posts):,} posts.")
    print(f"Dropped {leaks:,} texts that would have been both trained and measured on.")


def gather_languages(
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    output: Annotated[Path, Argument(help="The folder to write to.")] = Path("corpus/languages"),
) -> None:
    """Make one balanced corpus of the other languages, and each source's three splits."""
    from ..formats.corpus import write_corpus
    from ..training.data.sources import ENGLISH, list_sources
    from ..training.languages import gathering

    listed = [source for source in list_sources(sources) if source.language != ENGLISH]
    _name_missing([assets / source.path for source in listed])
    present = [source for source in listed if (assets / source.path).exists()]
    corpora = gathering.gather_languages(present, assets)
    for earlier in output.glob("train/*/*.spacy"):
        # A corpus that has since left the table would be reported as trained on.
        earlier.unlink()
    for name, posts in corpora.items():
        write_corpus(output / f"{name}.spacy", posts)
        print(f"Wrote {output / name}.spacy: {len(posts):,} posts.")


def _name_missing(paths: list[Path]) -> None:
    for path in paths:
        if not path.exists():
            print(f"Going on without {path}, which is missing.")


def _at_most(limit: int, items: list) -> list:
    return random.Random(0).sample(items, limit) if 0 < limit < len(items) else items


COMMANDS: list[Callable] = [assets, hold_out, prepare, gather, gather_languages]
