"""Record a pipeline that release a88223e adapted, with its outputs.

Copy this file into a checkout of that release, and run there:

    OMP_NUM_THREADS=1 python -m tests.release.record_adapted
"""

import json
import tarfile
import tempfile
from pathlib import Path

import spacy

import spacy_gaosd

from ..assets import write_csv
from ..kinds import NGRAMS, train_on_kinds
from .saved import outputs

TEXTS = [
    "You are a real turnip.",
    "You are a real friend.",
    "You are a big idiot.",
    "Bus 7 was new.",
]

if __name__ == "__main__":
    (fixtures := Path(__file__).parent / "v2").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        decisions, adapted = Path(name, "decisions.csv"), Path(name, "adapted")
        rows = [(f"Bus {n} is a {v}.", v == "turnip") for n in range(30) for v in ("turnip", "bus")]
        write_csv(decisions, [("text", "label"), *rows])
        spacy_gaosd.adapt(decisions, model=train_on_kinds(NGRAMS, 0.02), output=adapted)
        with tarfile.open(fixtures / "adapted.tar.xz", "w:xz") as archive:
            archive.add(adapted, "adapted")
        expected = {"texts": TEXTS, "outputs": outputs(spacy.load(adapted), TEXTS)}
    (fixtures / "adapted.json").write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")
