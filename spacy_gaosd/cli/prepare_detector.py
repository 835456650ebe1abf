from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .options import Config, Generator, Profile

_SPLITS = ("train", "dev", "test")


def prepare_detector(
    config: Config,
    corpus: Annotated[Path, typer.Argument(help="The folder with train, dev and test .spacy.")],
    output: Annotated[Path, typer.Argument(help="The folder for the detector's three corpora.")],
    profile: Profile = "auto",
    generator: Generator = "",
    seed: Annotated[int, typer.Option(help="The seed of fine-tuning and sampling.")] = 0,
) -> None:
    """Fine-tune a profile's generator, and mix its posts half and half with each split's."""
    from ..data.corpus import read_corpus
    from ..dual.settings import (
        choose_profile,
        load_settings,
        model_overrides,
        reporting_config_errors,
    )
    from ..experiments.detector_corpora import write_detector_corpora
    from ..runtime import default_device, quieten_transformers

    quieten_transformers()
    paths = {name: corpus / f"{name}.spacy" for name in _SPLITS}
    if output.resolve() == corpus.resolve():
        raise InputError(f"{output} holds the input. Name another folder for the output.")
    overrides = {f"paths.{name}": str(path) for name, path in paths.items()}
    overrides |= model_overrides(encoder="", generator=generator)
    with reporting_config_errors():
        settings = load_settings(config, choose_profile(profile, default_device())[0], overrides)
    splits = {name: read_corpus(path) for name, path in paths.items()}
    for name, count in write_detector_corpora(splits, settings.generator, seed, output).items():
        print(f"Wrote {output / name}.spacy: {count:,} posts, half of them generated.")
