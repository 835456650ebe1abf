from pathlib import Path
from typing import Annotated

import typer


def quantize(
    model: Annotated[str, typer.Argument(help="A transformer pipeline's folder or package.")],
    output: Annotated[Path, typer.Argument(help="Where to save the copy.")],
) -> None:
    """Save a copy of a pipeline whose encoder runs in int8 on ONNX Runtime."""
    from ..files import replacing_pipeline, require_replaceable_by_pipeline
    from ..pipeline.quantizing import to_int8

    require_replaceable_by_pipeline(output, inputs=[model])
    nlp = to_int8(model)
    with replacing_pipeline(output) as draft:
        nlp.to_disk(draft)
    print(f"Wrote {output}")
