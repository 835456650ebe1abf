"""The commands that make small pipelines from large ones."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import InputError
from ..formats.outputs import (
    require_replaceable_by_pipeline,
    save_pipeline,
    write_json,
)
from .options import ASSETS, SOURCES, Assets, Report, Sources


def distil(
    teacher: Annotated[Path, Argument(help="A transformer pipeline, or a teacher's mix.json.")],
    corpora: Annotated[Path, Argument(help="A folder of .spacy or .jsonl files, for their texts.")],
    output: Annotated[Path, Argument(help="Where to save the small pipeline.")],
    encoder: Annotated[str, Option(help="A transformer, in place of the n-gram encoder.")] = "",
    vectors: Annotated[str, Option(help="A transformer to take the n-grams' start from.")] = "",
    start: Annotated[str, Option(help="A student of this teacher, to train further.")] = "",
    generated: Annotated[str, Option(help="A folder of generated posts.")] = "",
    written: Annotated[Path | None, Option(help="A corpus that keeps its own labels.")] = None,
    foreign: Annotated[Path | None, Option(help="A labelled corpus in other languages.")] = None,
    most_posts: Annotated[int, Option(min=0, help="Take so many of the folder's. 0 is all.")] = 0,
    off_limits: Annotated[Path | None, Option(help="A corpus of texts never to learn.")] = None,
    sources: Annotated[Path | None, Option(help="The table of sources, to credit them.")] = None,
    swapped: Annotated[int, Option(min=0, help="Excerpts with words swapped.")] = 200_000,
    epochs: Annotated[int, Option(min=1, help="Passes over the sentences.")] = 5,
    seed: int = 0,
    cache: Annotated[Path, Option(help="For labels and checkpoints.")] = Path("training/labels"),
) -> None:
    """Train a small pipeline to copy a teacher's scores, or resume doing so."""
    from ..formats.corpus import read_corpus
    from ..pipeline.loading import find_tagger
    from ..training.data.sources import list_sources
    from ..training.distillation.course import Texts, in_fixed_order, prepare_lessons, read_posts
    from ..training.distillation.student import (
        Recipe,
        for_any_language,
        make_student,
        train_student,
    )
    from ..training.provenance import describe_origin
    from ..training.teacher.teaching import load_teacher

    require_replaceable_by_pipeline(output, inputs=[teacher, corpora, start or None])
    if sum(map(bool, [encoder, vectors, start])) > 1:
        raise InputError("Give only one of --encoder, --vectors and --start.")
    texts = Texts(
        in_fixed_order(read_posts(corpora))[: most_posts or None],
        # A run without samples leaves the folder empty.
        read_posts(Path(generated), may_be_empty=True) if generated else [],
        *(read_corpus(path) if path else [] for path in (written, off_limits, foreign)),
    )
    source, recipe = load_teacher(teacher, cache), Recipe(encoder, epochs, seed, vectors, start)
    pattern = source.pattern
    if texts.foreign:
        pattern = for_any_language(pattern, [*texts.real, *texts.foreign])
    student = make_student(pattern, recipe)
    model = find_tagger(student).trainable_model()
    lessons = prepare_lessons(source, model, texts, swapped)
    loss = train_student(model, lessons, recipe, cache)
    counts = {name: len(own) for name, own in lessons.items()}
    student.meta["then_distilled_on" if start else "distilled_on"] = counts
    if sources:
        paths = [*sorted(corpora.rglob("*.spacy")), *filter(None, [written, foreign])]
        models = filter(None, [encoder, vectors, start, str(teacher)])
        student.meta |= describe_origin(models, paths, list_sources(sources))
    save_pipeline(student, output)
    print(f"Trained on {sum(counts.values()):,} sentences, to a loss of {loss:.4f}.")
    print(f"Wrote {output}. Choose its thresholds with `gaosd threshold`.")


def quantize(
    model: Annotated[str, Argument(help="A transformer pipeline's folder or package.")],
    output: Annotated[Path, Argument(help="Where to save the copy.")],
    screen: Annotated[str, Option(help="Its distilled form, to clear harmless sentences.")] = "",
    pieces: Annotated[int, Option(min=0, help="Trim a Unigram vocabulary to this many.")] = 0,
    texts: Annotated[list[Path] | None, Option(help="A corpus whose pieces to keep.")] = None,
    blend: Annotated[str, Option(help="Its pretrained encoder, to move back towards.")] = "",
) -> None:
    """Save a copy of a pipeline whose encoder runs in int8 on ONNX Runtime."""
    from ..formats.corpus import read_corpus
    from ..training.compression import add_screen, to_int8

    require_replaceable_by_pipeline(output, inputs=[model, screen or None])
    if bool(pieces) != bool(texts):
        raise InputError("--pieces and --texts go together.")
    own = [post.text for path in texts or [] for post in read_corpus(path)]
    nlp = to_int8(model, pieces, own, blend)
    if screen:
        add_screen(nlp, screen)
    save_pipeline(nlp, output)
    print(f"Wrote {output}")


def fit_languages(
    model: Annotated[str, Argument(help="A multilingual pipeline's folder, or its name.")],
    corpora: Annotated[Path, Argument(help="The folder that `gather-languages` wrote to.")],
    output: Annotated[Path, Argument(help="Where to save the copy.")],
    english: Annotated[Path, Option(help="Labelled English dev comments.")] = Path(
        "corpus/sites/comments-dev.spacy"
    ),
    also: Annotated[list[str] | None, Option(help="A language to list though it fails.")] = None,
) -> None:
    """List the languages that pass on dev rows, and give `toxic` one meaning in all of them."""
    from ..formats.corpus import read_corpus
    from ..pipeline.loading import load_pipeline
    from ..training.languages.balancing import balance_languages
    from ..training.languages.listing import list_supported

    require_replaceable_by_pipeline(output, inputs=[model, corpora])
    nlp, comments = load_pipeline(model), read_corpus(english)
    # Listing comes first, as the fit sees the same rows.
    for language, (auc, is_listed) in list_supported(nlp, corpora, also or []).items():
        print(f"{language}: dev AUC {100 * auc:.1f}, {'listed' if is_listed else 'not listed'}.")
    balance_languages(nlp, comments, corpora)
    save_pipeline(nlp, output)
    print(f"Wrote {output}.")


def fit_teacher(
    model: Annotated[Path, Argument(help="A pipeline that was trained on the data `heads`.")],
    table: Annotated[Path, Argument(help="Which source's heads mean each label.")] = Path(
        "configs/mix.yml"
    ),
    sources: Sources = SOURCES,
    assets: Assets = ASSETS,
    corpora: Annotated[Path, Argument(help="The folder that `gaosd gather` wrote to.")] = Path(
        "corpus/sites"
    ),
    output: Report = Path("training/teacher/mix.json"),
    earlier: Annotated[str, Option(help="A pipeline to mix in, and to beat.")] = "accurate",
    detoxify: Annotated[str, Option(help="A classifier to mix in.")] = "unitary/toxic-bert",
) -> None:
    """Fit how the teacher's heads, Detoxify's model and an earlier pipeline combine."""
    from ..training.data.sources import list_sources
    from ..training.provenance import describe_origin
    from ..training.teacher import fitting
    from ..training.teacher.council import ANSWERS, Council, Members
    from ..training.teacher.mixing import read_dev, read_table

    heads, members = read_table(table), Members(str(model), earlier, detoxify)
    dev, unseen = (
        read_dev(heads, corpora / "dev"),
        fitting.read_unseen(list_sources(sources), assets),
    )
    council = Council(members, output.parent / ANSWERS)
    report = fitting.fit_teacher(heads, dev, unseen, council.ask_about_texts)
    report |= {"members": members._asdict(), **describe_origin(members, [], [])}
    write_json(output, report)
    print(*fitting.format_report(report), f"Wrote {output}", sep="\n")
