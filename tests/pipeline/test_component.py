import configparser
import json
import shutil

import pytest
import spacy
import torch
from spacy.pipeline import SpanCategorizer
from spacy.training import Example
from spacy.util import registry
from thinc.api import Adam, fix_random_seed

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.core.words import find_words
from spacy_gaosd.formats.corpus import to_doc
from spacy_gaosd.models.encoders import windowed
from spacy_gaosd.models.heads.word_bio import BEGIN, INSIDE, OUTSIDE, WordBIOHead, bio_tags
from spacy_gaosd.models.optimizer import FusedAdamW

from ..support.helpers import HEADS, make_examples, make_pipeline, marked_words, post, read_tree
from ..support.tiny_models import ENCODERS, ROOT

GOLD = [post("you «stupid fool» go home"), post("the bus was late"), post("a «moron»!"), post("")]


def initialized(encoder, head="bio", **settings):
    fix_random_seed(0)
    nlp = make_pipeline(encoder, head, **settings)
    nlp.initialize()
    return nlp, nlp.get_pipe("toxic_spancat")


def probabilities(nlp, text):
    tagger = nlp.get_pipe("toxic_spancat")
    return tagger.predictor.for_each([text], tagger.predictor.unit_scores)[0].probabilities.tolist()


def test_every_entry_point_resolves_to_its_registered_name():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    groups = dict(setup["options.entry_points"])
    del groups["console_scripts"]
    spacy.blank("en")
    for group, lines in groups.items():
        for line in lines.strip().splitlines():
            name, target = line.split(" = ")
            found = registry.get(group.split("_")[1], name)
            assert f"{found.__module__}:{found.__name__}" == target


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("encoder", ENCODERS)
def test_learns_and_survives_saving(models, tmp_path, encoder, head):
    nlp, tagger = initialized(models / encoder, head)
    assert isinstance(tagger, SpanCategorizer)
    assert tagger.labels == ("TOXIC",)
    optimizer = FusedAdamW(0.003)
    for _ in range(100):
        nlp.update(make_examples(nlp, GOLD), sgd=optimizer)
    assert nlp.evaluate(make_examples(nlp, GOLD))["spans_toxic_char_f"] == 1

    nlp.to_disk(tmp_path)
    from_bytes = make_pipeline("not-needed", head).from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path), from_bytes):
        expected = pytest.approx(probabilities(nlp, GOLD[0].text), rel=1e-5)
        assert probabilities(loaded, GOLD[0].text) == expected


def test_learns_with_thincs_own_optimizer(models):
    nlp, _ = initialized(models / "bert")
    optimizer = Adam(0.01)
    for _ in range(40):
        nlp.update(make_examples(nlp, GOLD), sgd=optimizer)
    assert marked_words(nlp(GOLD[0].text)) == ["stupid fool"]


@pytest.mark.parametrize("head", HEADS)
def test_gold_inside_a_word_trains_like_the_whole_word(models, head):
    nlp, tagger = initialized(models / "bert", head)

    def loss(marked):
        examples = make_examples(nlp, [post(marked)])
        return tagger.get_loss(examples, tagger.model.predict([examples[0].text]))[0]

    assert loss("so « mor»on today") == loss("so  «moron» today") != loss("so  moron today")


def test_bio_tags_start_each_span_anew():
    text, ranges, *_ = post("a «dumb old» «fool» here")
    assert bio_tags(find_words(text), ranges).tolist() == [OUTSIDE, BEGIN, INSIDE, BEGIN, OUTSIDE]


def test_a_word_is_the_mean_of_its_pieces(models):
    _, tagger = initialized(models / "bert")
    pieces = tagger.model.split(["you moron"])
    features, head = torch.randn(3, 8), WordBIOHead(250)
    logits = head(features, pieces)
    words = torch.stack([features[0], features[1:].mean(0)])
    torch.testing.assert_close(logits, head.output(head.hidden(words).relu()))


def test_on_a_cpu_only_a_huge_post_is_recomputed_and_its_gradient_is_the_same(models, monkeypatch):
    def step():
        nlp, tagger = initialized(models / "bert", encoder_settings={"batch_pieces": 64})
        passes = []
        tagger.model.encoder.transformer.register_forward_pre_hook(lambda *_: passes.append(1))
        tagger.update(make_examples(nlp, [post("the bus was late " * 80 + "«fool»")]))
        weights = tagger.model.weights.pretrained
        return len(passes), [weight.grad for weight in weights if weight.requires_grad]

    passes, gradient = step()
    monkeypatch.setattr(windowed, "_MOST_HELD_ON_A_CPU", 300)
    recomputed_passes, recomputed = step()
    assert recomputed_passes == 2 * passes > 4
    torch.testing.assert_close(recomputed, gradient)


def test_checkpointing_gets_inputs_on_the_models_device(models, monkeypatch):
    """Their device is the only one whose random state it restores."""
    _, tagger = initialized(models / "bert", encoder_settings={"batch_pieces": 64})
    model, devices = tagger.model, set()

    def record(run, *inputs, **options):
        devices.update(one.device.type for one in inputs)
        return torch.zeros(*inputs[0].shape, 32, device="meta")

    monkeypatch.setattr(windowed, "checkpoint", record)
    model.encoder.transformer.train().to("meta")
    model.encoder.encode(model.split(["the bus was late " * 80]), is_train=True)
    assert devices == {"meta"}


def test_frozen_embeddings_stay_and_the_rest_moves(models):
    nlp, tagger = initialized(models / "bert")
    state = tagger.model.torch_module.state_dict()
    before = {name: weight.clone() for name, weight in state.items()}
    nlp.update(make_examples(nlp, GOLD), sgd=FusedAdamW(0.01))
    unchanged = {name for name in state if state[name].equal(before[name]) and "pooler" not in name}
    unlabelled = {"heads.types.weight", "heads.types.bias", "heads.comment.shifts"}
    assert unchanged == {"encoder.embeddings.word_embeddings.weight", *unlabelled}


def test_the_rate_warms_up_and_falls_to_zero():
    optimizer, rates = FusedAdamW(1.0, warmup=0.5, total_steps=4), []
    for _ in range(5):
        rates.append(optimizer.learn_rate)
        optimizer.step_schedules()
    assert rates == [0.25, 0.75, 0.75, 0.25, 0]


def test_gold_under_another_key_stops_before_the_encoder_loads(saved_pipeline):
    doc = to_doc(post("a «fool»"), "sc")
    with pytest.raises(InputError, match=r"doc.spans\['toxic'\].*doc.spans\['sc'\]"):
        make_pipeline("not-needed").initialize(lambda: [Example(doc, doc)])
    with pytest.raises(InputError, match=r"doc.spans\['toxic'\].*doc.spans\['sc'\]"):
        spacy.load(saved_pipeline).update([Example(doc, doc)])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"threshold": 1.5}, "threshold must be between 0 and 1"),
        ({"aggregation": "sum"}, "none, min, max, mean, naive_bayes"),
        ({"encoder_settings": {"overlap": 200}}, "overlap must be between 0 and 128"),
    ],
)
def test_a_bad_setting_gives_the_allowed_values(settings, message):
    with pytest.raises(InputError, match=message):
        make_pipeline("not-needed", **settings)


def test_an_untrained_pipeline_saves_and_says_what_it_lacks(models, tmp_path):
    make_pipeline(models / "bert").to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    with pytest.raises(ValueError, match="initialize"):
        nlp("x")
    nlp.initialize()
    assert "toxic" in nlp("x").spans


def test_overrides_at_load_win_and_survive_another_save(saved_pipeline, tmp_path):
    settings = {"threshold": 0.0, "spans_key": "rude", "aggregation": "max"}
    nlp = spacy.load(saved_pipeline, config={"components": {"toxic_spancat": settings}})
    nlp.to_disk(tmp_path)
    for loaded in (nlp, spacy.load(tmp_path)):
        doc = loaded("what an idiot")
        assert [span.text for span in doc.spans["rude"]] == ["what an idiot"]
        assert loaded.get_pipe("toxic_spancat").cfg["aggregation"] == "max"


def test_a_threshold_assigned_to_cfg_is_saved(saved_pipeline, tmp_path):
    nlp = spacy.load(saved_pipeline)
    nlp.get_pipe("toxic_spancat").cfg["threshold"] = 0.25
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("toxic_spancat").cfg["threshold"] == 0.25


@pytest.mark.parametrize(
    ("name", "saved", "default"),
    [("threshold", 0.25, 0.5), ("focus", 2.0, 0.0), ("aggregation", "max", "mean")],
)
def test_an_override_that_equals_the_default_wins(saved_pipeline, tmp_path, name, saved, default):
    nlp = spacy.blank("en")
    nlp.add_pipe("toxic_spancat", "renamed", source=spacy.load(saved_pipeline)).cfg[name] = saved
    # Saving must leave the pipeline able to save rightly again.
    for folder in (tmp_path / "first", tmp_path / "second"):
        nlp.to_disk(folder)
        for config, expected in [({}, saved), ({f"components.renamed.{name}": default}, default)]:
            assert spacy.load(folder, config=config).get_pipe("renamed").cfg[name] == expected


def test_saved_weights_hold_no_local_path_and_no_pickle(saved_pipeline, models):
    weights = read_tree(saved_pipeline / "toxic_spancat")["model"]
    assert str(models).encode() not in weights
    assert b"data.pkl" not in weights


def test_a_pipeline_from_a_later_format_is_refused(saved_pipeline, tmp_path):
    path = shutil.copytree(saved_pipeline, tmp_path / "copy") / "toxic_spancat" / "cfg"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        spacy.load(tmp_path / "copy")
