"""Made-up files in the formats of the project's assets."""

import csv
import shutil

from spacy_gaosd.formats.semeval import read_semeval

from .tiny_models import DEMO

OTHER_KINDS = "obscene threat identity_attack sexual_explicit"


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def demo_posts(*splits):
    return [post for split in splits for post in read_semeval(DEMO / f"{split}.csv")]


def write_assets(folder):
    """The demo corpus as SemEval, with three raters who agree. Every other file leaks its test."""
    folder.mkdir()
    for split, name in [("train", "train"), ("dev", "trial"), ("test", "test")]:
        shutil.copy(DEMO / f"{split}.csv", folder / f"tsd_{name}.csv")
    posts = demo_posts("train", "dev", "test")
    leaks = [
        (f"{post.text.upper()} !!", *2 * [int(bool(post.ranges))])
        for post in demo_posts("dev", "test")
    ]
    rated = [*(post.text for post in posts), "Rated, but in no split."]
    ratings = [(rating, rating // 3) for rating in range(3 * len(rated))]
    marks = [
        (rating, "Insult", *bounds)
        for rating, number in ratings[:-3]
        for bounds in posts[number].ranges
    ]
    traffic = [(f"The bus {number} was late.", 0.1, 0) for number in range(100)]
    traffic += [(f"What an idiot on bus {number}.", 0.9, 1) for number in range(30)]
    traffic += [(f"Bus {number} came. It was full.", 0, 0) for number in range(10)]
    traffic += leaks
    by_kind = [(text.lower(), score, score, 0, 0, 0, 0) for text, score, _ in traffic]
    templates = [
        (template, label, f"{opening}{word} {term}")
        for template, opening in [("verb_adj", ""), ("am_hate_adj", "I ")]
        for label, word in [("toxic", "hate"), ("nontoxic", "like")]
        for term in ["gay", "sikh"]
    ]
    for name, header, rows in [
        ("comments", "comment_id comment_text", enumerate(rated)),
        ("annotations", "annotation comment_id", ratings),
        ("spans", "annotation type start end", marks),
        ("civil_comments_validation_subsample", "text toxicity_score label", traffic),
        ("civil_comments", f"text toxicity insult {OTHER_KINDS}", by_kind),
        ("en_sentence_templates", "template toxicity phrase", templates),
    ]:
        write_csv(folder / f"{name}.csv", [header.split(), *rows])


ABOUT = {"credit": "Nobody", "licence": "CC0", "licence_checked": False, "says": "Made up."}
