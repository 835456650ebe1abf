"""Each system of configs/reproduce.yml learns a toy task, and is saved whole."""

import random
import shutil

import numpy as np
import pytest
import spacy
import srsly
from spacy.training import Corpus

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.posts import Post, labelled_comment
from spacy_gaosd.formats.corpus import write_corpus
from spacy_gaosd.research.baselines.feature_crf import list_features
from spacy_gaosd.research.baselines.word_logreg import split_into_phrases
from spacy_gaosd.research.experiments.plan import list_runs, read_plan
from spacy_gaosd.research.experiments.records import read_record
from spacy_gaosd.research.reports.pages import draw_plots, fill_tables
from spacy_gaosd.training.trainer import TaggerTrainer

from ..support.helpers import INSULTS, gaosd, make_examples, marked_words, post, run_spacy
from ..support.tiny_models import ROOT

HARMLESS = ["the", "bus", "was", "late", "you", "what", "an", "and", "is", "this", "a", "."]
PLAN = ROOT / "configs" / "reproduce.yml"
SYSTEMS = [run.system for run in list_runs(read_plan(PLAN), sizes=["all"])]
MODEL = "components.toxic_spancat.model"


def toy_posts(count, rng):
    for _ in range(count):
        words = rng.choices(HARMLESS, k=rng.randint(3, 7))
        words.insert(rng.randint(0, len(words)), f"«{rng.choice(INSULTS)}»")
        yield post(" ".join(words))


def save_stand_in_for_en_core_web_md(path):
    nlp, rng = spacy.blank("en"), np.random.default_rng(0)
    for word in [*HARMLESS, *INSULTS]:
        nlp.vocab.set_vector(word, rng.normal(size=16).astype("f"))
    nlp.add_pipe("tok2vec")
    nlp.add_pipe("tagger").add_label("NN")
    ruler = nlp.add_pipe("attribute_ruler")
    nlp.initialize()
    ruler.add([[{"TAG": "NN"}]], {"POS": "NOUN"})
    nlp.to_disk(path)


def shrink(run, folder):
    """Tiny random models need higher rates, and more steps from few posts."""
    settings = run.setdefault("settings", {})
    if run["system"] == "stock-spancat":
        settings |= {"training.max_steps": 60, "training.eval_frequency": 60}
        settings |= {"training.batcher.size": 150, "training.accumulate_gradient": 1}
        settings["training.optimizer.learn_rate.initial_rate"] = 0.01
    elif "profile" in run:
        settings |= {"dual.batch_pieces": 200, "training.optimizer.learn_rate": 0.005}
        settings["training.optimizer.new_weights_factor"] = 3
        if run["system"] == "attention-logreg":
            settings["training.optimizer.new_weights_factor"] = 20
            settings["dual.stages"] = [
                {"learn": "comments", "posts": 4000},
                {"learn": "spans", "head_only": True, "posts": 3000},
            ]
        elif "encoder" in run["takes"]:
            settings[f"{MODEL}.encoder.freeze_embeddings"] = False
        if "extra.own" in (folder / "profiles" / f"{run['profile']}.cfg").read_text():
            for name in ("comments", "own"):
                settings[f"extra.{name}.path"] = str(folder.parent / "corpus" / f"{name}.spacy")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("reproduce"), random.Random(0)
    for split, count in [("train", 400), ("dev", 30), ("test", 30)]:
        write_corpus(folder / "corpus" / f"{split}.spacy", toy_posts(count, rng))
    comments = [labelled_comment(one.text, 1.0) for one in toy_posts(100, rng)]
    comments += [labelled_comment(" ".join(rng.choices(HARMLESS, k=6)), 0.0) for _ in range(100)]
    write_corpus(folder / "corpus" / "comments.spacy", comments)
    write_corpus(folder / "corpus" / "own.spacy", [])
    save_stand_in_for_en_core_web_md(folder / "words")
    configs = shutil.copytree(ROOT / "configs", folder / "configs")
    plan = srsly.json_loads(srsly.json_dumps(srsly.read_yaml(PLAN)))
    for run in plan["runs"]:
        shrink(run, configs)
    srsly.write_yaml(configs / "reproduce.yml", plan)
    return folder


@pytest.fixture(scope="module")
def reproduce(project, models):
    def run(system, size="all"):
        """Return the result, and the pipeline's folder."""
        error = gaosd(
            *["experiment", project / "configs" / "reproduce.yml", "--corpus", project / "corpus"],
            *["--output", project / "training", "--results", project / "results"],
            *["--encoder", models / "bert", "--vectors", project / "words"],
            *["--tags", project / "words", "--systems", system, "--sizes", size],
        )
        assert error is None
        [path] = project.glob(f"results/{system}-{size}-seed0*.json")
        return read_record(path), project / "training" / path.stem / "model-best"

    return run


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_system_learns_and_loads_without_its_sources(reproduce, project, system):
    record, folder = reproduce(system)
    # The tiny encoder's attention makes just two features. Marking every word scores under 0.45.
    assert record["scores"]["spans_toxic_char_f"] > (0.55 if system == "attention-logreg" else 0.9)
    (project / "words").rename(project / "hidden")
    try:
        nlp = spacy.load(folder)
    finally:
        (project / "hidden").rename(project / "words")
    evaluated = nlp.evaluate(Corpus(project / "corpus" / "test.spacy")(nlp))
    assert record["scores"] == pytest.approx({key: evaluated[key] for key in record["scores"]})
    for batch in [[""], ["", " ", "\u200b", "Unheard \x00 words"]]:
        assert all("toxic" in doc.spans for doc in nlp.pipe(batch))


def test_the_tables_have_a_row_for_each_encoder_and_say_what_was_not_run(reproduce, tmp_path):
    record = reproduce("tagging-classifier")[0]
    few = record | {"train_size": 10, "settings": {"dual.train_size": 10}}
    for index, own in enumerate([record, record | {"encoder": "org/other"}, few]):
        srsly.write_json(tmp_path / f"{index}.json", own)

    def table(name):
        return fill_tables(f"<!-- table: {name} -->\n<!-- end -->", tmp_path).splitlines()[3:-1]

    rows = [row.split(" | ") for row in table("systems")]
    assert [row[1] for row in rows if "not run" not in row] == ["bert", "other"]
    assert len(rows) == len(SYSTEMS) + 1
    assert table("word-rules")[0].startswith(
        f"| bert | {100 * record['f1_by_rule']['dev']['none']['0.5']:.1f} |"
    )
    assert sum("not run" in row for row in table("thresholds")) == 3
    assert [row.split(" | ")[0] for row in table("learning-curves")] == ["| 10", "| 400"]
    draw_plots(tmp_path)
    assert (tmp_path / "learning-curves.png").read_bytes().startswith(b"\x89PNG")


def test_each_stage_trains_its_own_weights_on_its_own_labels(
    train_command, project, tmp_path, monkeypatch
):
    seen, train_epoch = [], TaggerTrainer.train_epoch

    def record(self, posts, epoch):
        before = [weight.clone() for weight in self.tagger.model.weights.pretrained]
        losses = train_epoch(self, posts, epoch)
        after = self.tagger.model.weights.pretrained
        has_moved = not all(map(lambda old, new: old.equal(new), before, after))
        labels = {(one.has_span_labels, one.toxicity is not None) for one in posts}
        seen.append((has_moved, labels, len(posts)))
        return losses

    monkeypatch.setattr(TaggerTrainer, "train_epoch", record)
    options = ["--extra.own.path", project / "corpus" / "own.spacy"]
    options += ["--extra.comments.path", project / "corpus" / "comments.spacy"]
    assert gaosd(*train_command(tmp_path, *options, profile="systems/classifier-tagger")) is None
    comments, spans = {(False, True)}, {(True, False)}
    assert [one[:2] for one in seen] == [
        *[(False, comments), (True, comments)],
        *[(False, spans), (True, spans), (True, spans)],
    ]
    assert [one[2] for one in seen[::2]] == [1000, 1000, 140]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dual.epochs", 3], "with stages, set samples to 0 and leave epochs out"),
        (["--dual.stages", '[{"learn": "words"}]'], "Bad setting dual.stages.0.learn"),
        (["--dual.stages", '[{"learn": "comments"}]'], "has posts for the stage 'comments'"),
    ],
)
def test_bad_stages_are_refused(train_command, tmp_path, options, message):
    assert message in gaosd(*train_command(tmp_path, *options, profile="systems/roberta-tagger"))


def test_the_word_list_learns_from_spans_and_from_what_is_left():
    text, gold, *_ = post("You «big Fool», you «oaf»")
    assert [(sorted(words), label) for words, label in split_into_phrases(text, gold)] == [
        ([",", "you", "you"], False),
        (["big", "fool"], True),
        (["oaf"], True),
    ]


def test_the_crf_reads_each_word_and_its_two_neighbours():
    doc = spacy.tokens.Doc(spacy.blank("en").vocab, ["BIG", "7"], pos=["ADJ", "NUM"])
    assert " ".join(list_features(list(doc))[0]) == (
        "-1:edge 0:word=big 0:pos=ADJ 0:digit=False 0:upper=True "
        "1:word=7 1:pos=NUM 1:digit=True 1:upper=False"
    )


@pytest.mark.parametrize(
    ("model", "gold", "message"),
    [
        ("FeatureCRF", post("a «fool»"), "needs parts of speech"),
        ("WordLogReg", post("«fool»"), "both inside and outside spans"),
        ("WordLogReg", Post("fine", []), "No doc has a span"),
    ],
)
def test_a_baseline_says_why_it_cannot_learn(model, gold, message):
    nlp = spacy.blank("en")
    nlp.add_pipe("toxic_baseline", config={"model": {"@architectures": f"spacy-gaosd.{model}.v1"}})
    with pytest.raises(InputError, match=message):
        nlp.initialize(lambda: make_examples(nlp, [gold]))
    with pytest.raises(InputError, match="is not fitted"):
        nlp("fool")


def test_spacy_train_fits_a_baseline(project, tmp_path):
    paths = [f"--paths.{name}={project / 'corpus' / name}.spacy" for name in ("train", "dev")]
    run_spacy("train", ROOT / "configs/baselines/word-logreg.cfg", "--output", tmp_path, *paths)
    nlp = spacy.load(tmp_path / "model-best", config={"components.toxic_baseline.threshold": 0.6})
    assert marked_words(nlp("What an Idiot, Bob.")) == ["Idiot"]
