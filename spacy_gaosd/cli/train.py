import configparser
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError


def train(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(help="A spaCy config with profiles/ beside it.")],
    profile: Annotated[str, typer.Option(help="auto is paper with a CUDA GPU, else cpu.")] = "auto",
    data: Annotated[str, typer.Option(help="A file in data/, beside the config.")] = "",
    encoder: Annotated[str, typer.Option(help="A model to use in place of the profile's.")] = "",
    generator: Annotated[str, typer.Option(help="A GPT-2 to use in place of the profile's.")] = "",
    output: Annotated[Path, typer.Option(help="The folder for models.")] = Path("training"),
    generated: Annotated[Path, typer.Option(help="The folder for samples.")] = Path(
        "corpus/generated"
    ),
) -> None:
    """Train the tagger and the generator together, or resume doing so.

    Further options override the config, as in `spacy train`: --paths.train, --dual.epochs 5.
    """
    import transformers
    from catalogue import RegistryError
    from confection import ConfigValidationError
    from spacy.cli._util import parse_config_overrides

    from ..dual.loop import DualRun
    from ..dual.settings import choose_profile, load_settings
    from ..dual.splits import read_splits
    from ..dual.tagger_training import TaggerTrainer
    from ..runtime import default_device, has_bfloat16

    # Its load report lists the pre-training heads that we rightly leave out.
    transformers.logging.set_verbosity_error()
    for argument in context.args:
        if argument.startswith("--") and "." not in argument.partition("=")[0]:
            raise InputError(f"There is no option {argument}. See `gaosd train --help`.")
    overrides = parse_config_overrides(context.args)
    if encoder:
        overrides["components.toxic_spancat.model.encoder.name"] = encoder
    if generator:
        overrides["generator.name"] = generator

    device = default_device()
    profile, reason = choose_profile(profile, device)
    precision = "which has bfloat16" if has_bfloat16(device.type) else "in float32"
    print(f"Profile {profile}, {reason}. Training on {device.type.upper()}, {precision}.")
    try:
        settings = load_settings(config, profile, overrides, data)
        trainer = TaggerTrainer(settings)
        splits = read_splits(settings, trainer.tagger.key)
        run = DualRun(settings, trainer, splits, device, output=output, generated=generated)
    except (ConfigValidationError, configparser.Error, RegistryError) as error:
        raise InputError(str(error).strip()) from error
    best = run.train().best
    print(f"Wrote {output / 'model-trained'}: epoch {best.epoch}, dev F1 {100 * best.dev_f1:.2f}.")
