from pathlib import Path
from typing import Annotated

import typer

from .options import Corpora, Encoder, ExperimentsOutput, Generator, PlanFile, Results


def experiment(
    plan: PlanFile,
    systems: Annotated[str, typer.Option(help="Only these, with commas between.")] = "",
    sizes: Annotated[str, typer.Option(help="Only these train sizes, such as 300,all.")] = "",
    corpus: Corpora = Path("corpus"),
    output: ExperimentsOutput = Path("training/experiments"),
    results: Results = Path("docs/results"),
    encoder: Encoder = "",
    generator: Generator = "",
) -> None:
    """Train and score each run of a plan that has no result yet.

    A killed run resumes. Several processes can share the work.
    """
    from ..dual.settings import reporting_config_errors
    from ..experiments.plan import list_runs, read_plan
    from ..experiments.running import Folders, run_experiment
    from ..runtime import quieten_transformers

    quieten_transformers()
    folders = Folders(plan.with_name("tagger.cfg"), corpus, output, results)
    chosen = (names.replace(",", " ").split() for names in (systems, sizes))
    runs = list_runs(read_plan(plan, encoder=encoder, generator=generator), *chosen)
    with reporting_config_errors():
        # A slip in the last run's settings should not wait hours to be found.
        for run in runs:
            run.load_settings(folders.config, corpus).make_reward()
        for run in runs:
            run_experiment(run, folders)
