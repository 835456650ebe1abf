import pytest
import spacy
import torch

from spacy_gaosd.models.heads.piece import PieceHead
from spacy_gaosd.research.ensemble import VoteHead

from ..support.helpers import gaosd, make_pipeline, read_tree, voter


@pytest.mark.parametrize(
    ("vote", "votes", "expected"),
    [
        ("mean", [0.9, 0.1, 0.2], 0.4),
        ("median", [0.9, 0.1, 0.2], 0.2),
        ("median", [0.9, 0.1, 0.2, 0.6], 0.4),
        ("median", [0.9, 0.1], 0.5),
    ],
)
def test_the_votes_are_counted(vote, votes, expected):
    head = VoteHead([PieceHead() for _ in votes], vote)
    for member in head.members:
        member.output = torch.nn.Identity()
    logits = head(torch.tensor([votes]).logit(), None)
    assert head.probabilities(logits).item() == pytest.approx(expected)


def test_each_voter_learns_as_it_would_alone(models):
    nlp = make_pipeline(models / "bert", voters={"other": voter(models / "roberta", "exact")})
    nlp.initialize()
    model = nlp.get_pipe("toxic_spancat").model
    tagged = model.tag(model.split(["what a \u200b fool"]), is_train=True)
    tagged.logits.units[:, :3].sum().backward()
    assert [
        any(weight.grad is not None and weight.grad.any() for weight in part.parameters())
        for part in [*model.encoder.module, *model.head.members]
    ] == [True, False, True, False]


def test_the_best_profile_trains_a_vote_that_loads_without_its_encoders(
    train_command, models, corpora, tmp_path
):
    model = "--components.toxic_spancat.model"
    options = [f"{model}.voters.small.encoder.name", models / "roberta"]
    options += [f"{model}.encoder.frozen_layers", 0]
    for name in ["paths.ratings", "extra.rated.path", "extra.unmarked.path"]:
        options += [f"--{name}", corpora / "train.spacy"]
    assert gaosd(*train_command(tmp_path, *options, profile="best")) is None
    folder = tmp_path / "training" / "model-trained"
    assert not [name for name, data in read_tree(folder).items() if bytes(models) in data]
    model = spacy.load(folder).get_pipe("toxic_spancat").model
    assert [part.config.model_type for part in model.encoder.module] == ["bert", "roberta"]
