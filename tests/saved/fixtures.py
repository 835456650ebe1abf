"""What the release saved, and what it made of some texts. Imports only the standard library."""

import json
import math
import tarfile
from pathlib import Path

FIXTURES = Path(__file__).parent / "v1"
PRODUCT = ["transformer", "piece-mean", "ngram", "assigned-threshold", "int8", "int8-exact-span"]
RESEARCH = ["int8-crf", "vote", "lstm-pointer", "static-neighbour", "detector", "logreg", "crf"]


def unpack(folder):
    """Each pipeline is then in `folder`/pipelines, under its name."""
    with tarfile.open(FIXTURES / "saved.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return Path(folder)


def read_fixture(name):
    return json.loads((FIXTURES / f"{name}.json").read_text(encoding="utf-8"))


def outputs(nlp, texts):
    found = []
    for doc in nlp.pipe(texts):
        attrs = dict(doc.spans["toxic"].attrs) if "toxic" in doc.spans else {}
        if "scores" in attrs:
            attrs["scores"] = list(map(float, attrs["scores"]))
        found.append({"cats": doc.cats, **attrs})
    return found


def differences(found, released, tolerance=1e-4, place=""):
    """Where `found` departs from `released`. It may have more keys."""
    if isinstance(released, dict) and released.keys() <= found.keys():
        pairs = [(key, found[key], value) for key, value in released.items()]
    elif isinstance(released, list) and len(released) == len(found):
        pairs = zip(range(len(found)), found, released, strict=True)
    elif found == released or (
        isinstance(released, float) and math.isclose(found, released, abs_tol=tolerance)
    ):
        return []
    else:
        return [f"{place}: {found!r}, but was {released!r}"]
    return [
        line
        for key, new, old in pairs
        for line in differences(new, old, tolerance, f"{place}/{key}")
    ]


def changed_outputs(nlp, name):
    expected = read_fixture("expected")
    # Int8 kernels round differently from one CPU to the next.
    tolerance = 2e-2 if name.startswith("int8") else 1e-4
    return differences(outputs(nlp, expected["texts"]), expected["pipelines"][name], tolerance)
