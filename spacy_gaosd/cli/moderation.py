"""The commands for moderating."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..core.errors import InputError
from ..core.messages import escape_controls
from ..formats.outputs import PLOT
from ..formats.term_lists import read_terms
from .options import (
    Allow,
    AnyLanguage,
    Deny,
    Encoding,
    Fallback,
    Format,
    Ignore,
    KindThreshold,
    LabelKey,
    Model,
    Sheet,
    TextKey,
)

# Apart from 1 for an error and 2 for a wrong option, so that CI can tell them.
_PAST_A_LIMIT = 3
# Where a command reads comments, --encoding is theirs, and lists are always UTF-8.
_ListEncoding = Annotated[str, Option(help="The encoding of the lists, if it is not UTF-8.")]
_Cases = Annotated[
    Path | None, Option(help="A table of your own sentences, labelled as they must be flagged.")
]


def _options(context: typer.Context, *left_out: str) -> dict[str, Any]:
    """A command's options are its function's keyword arguments."""
    return {name: value for name, value in context.params.items() if name not in left_out}


def _say(line: str) -> None:
    """A file's name can hold anything."""
    print(escape_controls(line))


def _kind_rules(ignore: list[str] | None, thresholds: list[str] | None) -> dict[str, Any]:
    try:
        pairs = [
            (kind, float(value)) for kind, value in (one.split("=") for one in thresholds or [])
        ]
    except ValueError:
        raise InputError("--kind-threshold takes a kind and a number, as in threat=0.3.") from None
    return {"ignore": ignore or [], "kind_thresholds": dict(pairs)}


def _phrases(
    allow: Path | None, deny: Path | None, *outputs: Path | None, encoding: str = "utf-8"
) -> dict[str, Any]:
    return {
        name: read_terms(path, [*filter(None, outputs)], encoding=encoding) if path else []
        for name, path in {"allow": allow, "deny": deny}.items()
    }


def scan(
    context: typer.Context,
    file: Annotated[str, Argument(help="A file or folder; - is standard input.")] = "-",
    text: Annotated[str | None, Option(help="One comment, in place of a file.")] = None,
    model: Model = None,
    output: Annotated[
        Path | None, Option(help="A .csv, .jsonl or .parquet file of every row's results.")
    ] = None,
    html: Annotated[Path | None, Option(help="A page to decide on the worst comments.")] = None,
    sample: Annotated[
        int | None, Option(help="Put this many comments to learn from on the page instead.")
    ] = None,
    masked: Annotated[
        Path | None, Option(help="A .csv, .jsonl, .parquet or .txt copy with the spans masked.")
    ] = None,
    mask_with: Annotated[
        str, Option(help="stars, a token such as [removed], or drop to remove flagged sentences.")
    ] = "stars",
    masked_column: Annotated[bool, Option(help="Put toxic_masked in --output.")] = True,
    text_key: TextKey = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    workers: Annotated[int, Option(min=1, help="Processes, at best one for each core.")] = 1,
    ray: Annotated[bool, Option("--ray", help="Share out a folder's files on Ray.")] = False,
    fallback: Fallback = None,
    any_language: AnyLanguage = False,
    ignore: Ignore = None,
    kind_threshold: KindThreshold = None,
    allow: Allow = None,
    deny: Deny = None,
) -> None:
    """Find the toxic comments in a file. With no output option, print them all, highlighted."""
    if text is not None and (file != "-" or output or html or masked or sample):
        raise InputError("--text prints one comment. It takes no file and no output option.")
    if text is None and file == "-" and sys.stdin.isatty():
        raise InputError('Give a file, or pipe comments in, or use --text "a comment".')
    from ..moderation.routing import Router
    from ..moderation.scan import scan, scan_text

    rules = _kind_rules(ignore, kind_threshold) | _phrases(allow, deny, output, html, masked)
    if text is not None:
        scan_text(text, Router.load(model, fallback, any_language, **rules))
        return
    summary = scan(file, **_options(context, "file", "text", "kind_threshold") | rules)
    print(summary)
    for path in filter(None, [output, html, masked]):
        _say(f"Wrote {path}")


def serve(
    host: Annotated[str, Option(help="0.0.0.0 opens it to the network.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8000,
    model: Model = None,
    fallback: Fallback = None,
    any_language: AnyLanguage = False,
    workers: Annotated[int, Option(min=1, help="Processes, at best one for each core.")] = 1,
    api_key: Annotated[
        list[str] | None, Option(help="A key that clients must give. Can be repeated.")
    ] = None,
    feedback: Annotated[
        Path | None, Option(help="A .jsonl file for what Perspective's clients suggest.")
    ] = None,
    ignore: Ignore = None,
    kind_threshold: KindThreshold = None,
    allow: Allow = None,
    deny: Deny = None,
    encoding: _ListEncoding = "utf-8",
) -> None:
    """Answer over HTTP, as Perspective, OpenAI's moderation and a guardrails detector do.

    Each option has an environment variable, such as GAOSD_API_KEY. In one that can be repeated,
    put spaces between the values.
    """
    from ..server.launch import serve
    from ..server.settings import Settings

    rules = _kind_rules(ignore, kind_threshold) | _phrases(allow, deny, encoding=encoding)
    rules |= {"fallback": fallback, "any_language": any_language}
    settings = Settings(model=model, keys=api_key or [], feedback=feedback, **rules)
    serve(settings, host=host, port=port, workers=workers)


def calibrate(
    context: typer.Context,
    file: Annotated[
        str, Argument(help="A table of comments labelled toxic or clean, or a folder of them.")
    ],
    max_fpr: Annotated[float, Option(help="The share of clean comments to flag.")] = 0.01,
    model: Model = None,
    output: Annotated[Path, Option(help="Where to save the pipeline.")] = Path("calibrated"),
    label_key: LabelKey = None,
    text_key: TextKey = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    kind: Annotated[
        str | None, Option(help="Choose this kind's own threshold. The labels then mean that kind.")
    ] = None,
    ignore: Ignore = None,
    kind_threshold: KindThreshold = None,
    allow: Allow = None,
    deny: Deny = None,
) -> None:
    """Choose the flag threshold on your own comments, and save a copy of the pipeline with it."""
    from ..moderation.calibration import calibrate

    rules = _kind_rules(ignore, kind_threshold) | _phrases(allow, deny)
    print(calibrate(file, **_options(context, "file", "kind_threshold") | rules))
    plot = output / PLOT
    also = f"The trade-off is in {plot}" if plot.exists() else "For a plot, install matplotlib"
    _say(f"Wrote the pipeline to {output}. {also}.")


def audit(
    context: typer.Context,
    model: Model = None,
    term: Annotated[
        list[str] | None, Option(help='A group, as in "Welsh people". Can be repeated.')
    ] = None,
    terms: Annotated[Path | None, Option(help="A file with one such term a line.")] = None,
    word: Annotated[
        list[str] | None, Option(help="An insult to disguise. Can be repeated.")
    ] = None,
    output: Annotated[Path | None, Option(help="A JSON file for the figures.")] = None,
    max_harmless: Annotated[
        float, Option(help="Fail if a group has a larger share of harmless sentences marked.")
    ] = 1.0,
    min_attacks: Annotated[
        float, Option(help="Fail if a group has a smaller share of attacks marked.")
    ] = 0.0,
    min_disguised: Annotated[
        float, Option(help="Fail if a disguise has a smaller share of words found.")
    ] = 0.0,
    finds: Annotated[
        Path | None, Option(help="A labelled corpus, or a folder of them, to list mistakes on.")
    ] = None,
    cases: _Cases = None,
    ignore: Ignore = None,
    kind_threshold: KindThreshold = None,
    allow: Allow = None,
    deny: Deny = None,
    encoding: _ListEncoding = "utf-8",
) -> None:
    """Test a pipeline on identity groups, on disguised words, and on your own cases."""
    from ..moderation.audit import audit

    outputs = [output] if output else []
    listed = read_terms(terms, outputs, encoding=encoding, has_plurals=True) if terms else []
    phrases = _phrases(allow, deny, output, encoding=encoding)
    options = _options(context, "term", "terms", "word", "kind_threshold") | phrases
    options |= _kind_rules(ignore, kind_threshold)
    report = audit(terms=[*(term or []), *listed], words=word or [], **options)
    print(report)
    if report.failures:
        raise typer.Exit(_PAST_A_LIMIT)


def convert(
    context: typer.Context,
    source: Annotated[Path, Argument(help="A SemEval CSV file, or a JSON or JSONL export.")],
    output: Annotated[Path, Argument(help="The .spacy file to write.")],
    label: Annotated[
        list[str] | None, Option(help="A label of spans or texts that is toxic. Can be repeated.")
    ] = None,
    limit: Annotated[int, Option(min=0, help="Take only the first posts; 0 is all.")] = 0,
    encoding: Encoding = "utf-8",
    text_key: Annotated[str | None, Option(help="The field that holds the text.")] = None,
    offset_unit: Annotated[
        str | None,
        Option(help="code-points, utf-16, utf-16-lf or graphemes. [default: the tool's usual]"),
    ] = None,
    skip_unmarked: Annotated[
        bool, Option("--skip-unmarked", help="Do not take a text with no span as clean.")
    ] = False,
) -> None:
    """Convert SemEval, Prodigy, Doccano or Label Studio labels to a spaCy corpus."""
    from ..formats.conversion import convert

    done = convert(**_options(context, "label"), labels=label or [])
    _say(f"Wrote {output}: {done}")


def adapt(
    context: typer.Context,
    corpus: Annotated[
        Path, Argument(help="A table of decisions, a folder of them, or a .spacy corpus.")
    ],
    model: Model = None,
    output: Annotated[Path, Option(help="Where to save the pipeline.")] = Path("adapted"),
    cases: _Cases = None,
    force: Annotated[bool, Option("--force", help="Save it even if it is worse.")] = False,
    label_key: LabelKey = None,
    text_key: TextKey = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
) -> None:
    """Teach a pipeline your decisions or marked words, and say whether that helped."""
    from ..moderation.adapting.adaptation import adapt

    report = adapt(**context.params)
    print(report)
    if not report.is_saved:
        print("Nothing was saved. To save it all the same, add --force.")
        raise typer.Exit(_PAST_A_LIMIT)
    _say(f"Wrote {output}")
