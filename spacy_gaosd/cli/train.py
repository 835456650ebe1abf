from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .options import Config, Encoder, Generator, Profile


def train(
    context: typer.Context,
    config: Config,
    profile: Profile = "auto",
    data: Annotated[str, typer.Option(help="A file in data/, beside the config.")] = "",
    encoder: Encoder = "",
    generator: Generator = "",
    output: Annotated[Path, typer.Option(help="The folder for models.")] = Path("training"),
    generated: Annotated[Path, typer.Option(help="The folder for samples.")] = Path(
        "corpus/generated"
    ),
) -> None:
    """Train the tagger and the generator together, or resume doing so.

    Further options override the config, as in `spacy train`: --paths.train, --dual.epochs 5.
    """
    from spacy.cli._util import parse_config_overrides

    from ..dual.loop import DualRun
    from ..dual.settings import (
        choose_profile,
        load_settings,
        model_overrides,
        reporting_config_errors,
    )
    from ..dual.splits import read_splits
    from ..dual.tagger_training import TaggerTrainer
    from ..runtime import default_device, has_bfloat16, quieten_transformers

    quieten_transformers()
    for argument in context.args:
        if argument.startswith("--") and "." not in argument.partition("=")[0]:
            raise InputError(f"There is no option {argument}. See `gaosd train --help`.")
    overrides = parse_config_overrides(context.args)
    overrides |= model_overrides(encoder=encoder, generator=generator)

    device = default_device()
    profile, reason = choose_profile(profile, device)
    precision = "which has bfloat16" if has_bfloat16(device.type) else "in float32"
    print(f"Profile {profile}, {reason}. Training on {device.type.upper()}, {precision}.")
    with reporting_config_errors():
        settings = load_settings(config, profile, overrides, data)
        trainer = TaggerTrainer(settings)
        splits = read_splits(settings, trainer.tagger.key)
        run = DualRun(settings, trainer, splits, device, output=output, generated=generated)
    best = run.train().best
    print(f"Wrote {output / 'model-trained'}: epoch {best.epoch}, dev F1 {100 * best.dev_f1:.2f}.")
