"""Record the pipelines and the corpus that release a88223e saves, with what it makes of them.

It imports that release's modules. So copy it to tests/ in a checkout of the release, and run:

    OMP_NUM_THREADS=1 python -m tests.record_version_2 FOLDER

Never run it on later code to make a test pass.
"""

import json
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import spacy
from spacy_gaosd.backends.language_layer import LanguageLayer

import spacy_gaosd
from spacy_gaosd.core.posts import Post, labelled_comment
from spacy_gaosd.formats.corpus import read_corpus, write_corpus
from spacy_gaosd.training.languages.voting import fit_vote

from .assets import write_csv
from .helpers import gaosd
from .kinds import NGRAMS, posts_of_kinds, train_on_kinds
from .release.saved import outputs
from .tiny_models import save_tiny_models

GERMAN = "Du bist wirklich eine ganz {} Nachbarin, meine Liebe."
TEXTS = [
    "You are a real turnip.",
    "You are a real friend.",
    "You are a big idiot.",
    "Bus 7 was new. The damn bus is late.",
    "Bus 7 was new.",
    *map(GERMAN.format, ["doofe", "nette"]),
]
BERT = {"@architectures": "spacy-gaosd.TransformerEncoder.v1", "name": "models/bert"}
BERT |= {"freeze_embeddings": False, "mixed_precision": False}


def save_pipelines():
    (nlp := train_on_kinds(NGRAMS, 0.02)).to_disk("saved/sentences")

    frames = ["Bus {1} is a {0}.", "You are a real {0}, number {1}."]
    rows = [
        (frame.format(word, number), word == "turnip")
        for frame in frames
        for word in ("turnip", "bus")
        for number in range(30)
    ]
    write_csv(Path("decisions.csv"), [("text", "label"), *rows])
    spacy_gaosd.adapt("decisions.csv", model=nlp, output="saved/adapted")

    german = [labelled_comment(GERMAN.format(v), float(v == "doofe")) for v in ("doofe", "nette")]
    layer = LanguageLayer(
        fit_vote([20 * german]), (0.5, 0.5), {"de": (1.5, 3.0)}, {"de": {"doofe": 1.0}}
    )
    nlp.get_pipe("toxic_spancat").model.language_layer = layer
    nlp.to_disk("saved/languages")

    save_tiny_models(Path("models"))
    train_on_kinds(BERT, 0.003).to_disk("transformer")
    assert gaosd("quantize", "transformer", "saved/screened", "--screen", "saved/sentences") is None


def record(folder):
    Path("saved").mkdir()
    save_pipelines()
    paths = sorted(Path("saved").iterdir())
    found = {path.name: outputs(spacy.load(path), TEXTS) for path in paths}
    # These have no rude word, so a flag has to be blamed on a clause.
    flags_all = {"components.toxic_spancat.flag_threshold": 0.0}
    blamed = outputs(spacy.load("saved/sentences", config=flags_all), TEXTS[:2])

    unmarked = Post("Bus 7 was new.", [], (), 0.25, False, cats={"insult": 0.5})
    write_corpus(corpus := Path("saved/corpus.spacy"), [*[*posts_of_kinds()][7:10], unmarked])
    posts = [post._asdict() for post in read_corpus(corpus)]

    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(folder / "saved.tar.xz", "w:xz") as archive:
        archive.add("saved", ".", filter=anonymous)
    expected = {"texts": TEXTS, "pipelines": found, "blamed": blamed, "posts": posts}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name, chdir(name):
        record(output)
