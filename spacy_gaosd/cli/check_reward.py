from pathlib import Path

from ..errors import InputError
from .options import Corpora, Encoder, ExperimentsOutput, Generator, PlanFile, Results


def check_reward(
    plan: PlanFile,
    corpus: Corpora = Path("corpus"),
    output: ExperimentsOutput = Path("training/experiments"),
    results: Results = Path("docs/results"),
    encoder: Encoder = "",
    generator: Generator = "",
) -> None:
    """Train on the half of one batch of samples that each reward prefers, and on a random half."""
    from ..dual.settings import reporting_config_errors
    from ..experiments.plan import Folders, read_plan
    from ..experiments.reward_check import check_rewards
    from ..runtime import quieten_transformers

    quieten_transformers()
    check = read_plan(plan, encoder=encoder, generator=generator).reward_check
    if not check:
        raise InputError(f"{plan} has no reward_check block.")
    with reporting_config_errors():
        check_rewards(check, Folders(plan.parent, corpus, output, results))
