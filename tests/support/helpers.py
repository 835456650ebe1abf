import json
import random
import re
import sys
from unittest.mock import patch

import pytest
import spacy
import torch
from hypothesis import strategies
from spacy.cli import app
from spacy.training import Example
from thinc.api import fix_random_seed
from typer.testing import CliRunner

from spacy_gaosd.cli import main
from spacy_gaosd.core.offsets import merge_ranges
from spacy_gaosd.core.posts import Post
from spacy_gaosd.formats.corpus import to_doc
from spacy_gaosd.models.optimizer import FusedAdamW

from .tiny_models import demo_texts

HEADS = {
    "bio": "spacy-gaosd.WordBIOHead.v1",
    "piece": "spacy-gaosd.PieceHead.v1",
    "exact": "spacy-gaosd.ExactSpanHead.v1",
}
INSULTS = ["idiot", "idiots", "moron"]
ODDITIES = [
    "ha" * 60,
    "中中中",
    "#@#@#@",
    "!!!!!",
    "🙂",
    "🎉",
    "😀",
    "\ufffd",
    "[SEP]",
    "<s>",
    "<|endoftext|>",
]

# Fragments that have broken offsets somewhere, mixed with anything at all.
texts = strategies.lists(
    strategies.sampled_from(
        [*INSULTS, *ODDITIES, " ", " ", "\r\n", "\x1f", "\u200b", "e\u0301", "İ"]
    )
    | strategies.text(max_size=5),
    max_size=12,
).map("".join)


@strategies.composite
def posts(draw):
    text = draw(texts)
    edges = sorted(draw(strategies.lists(strategies.integers(0, len(text)), max_size=6)))
    return Post(text, merge_ranges(zip(edges[::2], edges[1::2], strict=False)))


def post(marked):
    """Make a post from a text with «guillemets» around its spans."""
    text, ranges = "", []
    for index, part in enumerate(re.split("[«»]", marked)):
        if index % 2:
            ranges.append((len(text), len(text) + len(part)))
        text += part
    return Post(text, ranges)


def characters(ranges):
    return {offset for start, end in ranges for offset in range(start, end)}


def marked_words(doc):
    return [doc.text[start:end] for start, end in doc.spans["toxic"].attrs["offsets"]]


def voter(encoder, head, **encoder_settings):
    return {
        "@architectures": "spacy-gaosd.Voter.v1",
        "encoder": {
            "@architectures": "spacy-gaosd.TransformerEncoder.v1",
            "name": str(encoder),
            "mixed_precision": False,
            **encoder_settings,
        },
        "head": {"@architectures": HEADS[head]},
    }


def make_pipeline(encoder, head="bio", *, encoder_settings=None, voters=None, **settings):
    nlp = spacy.blank(
        "en", config={"nlp": {"tokenizer": {"@tokenizers": "spacy-gaosd.Tokenizer.v1"}}}
    )
    model = {
        "encoder": {"name": str(encoder), "mixed_precision": False, **(encoder_settings or {})},
        "head": {"@architectures": HEADS[head]},
        "voters": voters,
    }
    nlp.add_pipe("toxic_spancat", config={"model": model, **settings})
    return nlp


def make_examples(nlp, gold):
    return [Example(nlp.make_doc(one.text), to_doc(one)) for one in gold]


def train_on_three_insults(encoder, head, steps=200, **settings):
    """A pipeline that has learnt to mark INSULTS wherever they stand."""
    fix_random_seed(0)
    nlp = make_pipeline(encoder, head, encoder_settings={"freeze_embeddings": False}, **settings)
    optimizer = FusedAdamW(0.01, total_steps=steps)
    nlp.initialize(sgd=optimizer)
    words = re.findall(r"\w+|\S", " ".join(demo_texts()))
    harmless = [word for word in words if not re.search("idio|mor", word.lower())]
    harmless += ["Fine", "bus", "late", "They", "Such"] * 5 + ODDITIES * 15

    def random_post():
        chosen = random.choices(harmless, k=random.choice([0, 2, 8, 30]))
        chosen.insert(random.randint(0, len(chosen)), f"«{random.choice(INSULTS)}»")
        return post(" ".join(chosen))

    nlp.get_pipe("toxic_spancat").model.learn_lexicon([random_post() for _ in range(60)])
    for _ in range(steps):
        nlp.update(make_examples(nlp, [random_post() for _ in range(6)]), sgd=optimizer)
        optimizer.step_schedules()
    return nlp


def gaosd(*arguments):
    """Run the command in this process. Return its error message, or None if it succeeded."""
    with patch.object(sys, "argv", ["gaosd", *map(str, arguments)]):
        try:
            main()
        except SystemExit as stop:
            return stop.code or None
    return None


def run_spacy(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def read_tree(folder):
    """Each file's bytes, by its relative path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


on_cpu = pytest.mark.skipif(torch.cuda.is_available(), reason="Only CPU runs repeat bit for bit")


def read_history(folder):
    """The run's record, without its timings."""
    history = json.loads((folder / "training" / "history.json").read_text())
    for record in [history["fine_tuning"], *history["epochs"]]:
        del record["seconds"]
    return history


def results(folder):
    pipeline = read_tree(folder / "training" / "model-trained")
    return read_history(folder), pipeline, read_tree(folder / "generated")
