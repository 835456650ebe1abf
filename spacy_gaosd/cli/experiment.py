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
    vectors: Annotated[str, typer.Option(help="A spaCy pipeline to take word vectors from.")] = "",
    tags: Annotated[str, typer.Option(help="A spaCy pipeline to take parts of speech from.")] = "",
) -> None:
    """Train and score each run of a plan that has no result yet.

    A killed run resumes. Several processes can share the work.
    """
    from ..dual.settings import reporting_config_errors
    from ..experiments.plan import Folders, list_runs, read_plan
    from ..experiments.running import run_experiment
    from ..runtime import quieten_transformers

    quieten_transformers()
    folders = Folders(plan.parent, corpus, output, results)
    chosen = (names.replace(",", " ").split() for names in (systems, sizes))
    models = {"encoder": encoder, "generator": generator, "vectors": vectors, "tags": tags}
    runs = list_runs(read_plan(plan, **models), *chosen)
    with reporting_config_errors():
        # A slip in the last run's settings should not wait hours to be found.
        for run in runs:
            run.check(folders)
        for run in runs:
            run_experiment(run, folders)
