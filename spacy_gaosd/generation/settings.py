"""The [generator] block of a profile."""

from pydantic import BaseModel, ConfigDict, Field


class GeneratorSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(default="distilbert/distilgpt2", min_length=1)
    sentences: bool = False
    max_span_words: int | None = Field(default=None, ge=1)
    max_pieces: int = Field(default=256, ge=8)
    common_pieces: int | None = Field(default=None, ge=0)
    freeze_embeddings: bool = False
    mixed_precision: bool = True
    epochs: int = Field(default=3, ge=0)
    learn_rate: float = Field(default=5e-5, gt=0, le=1)
    batch_pieces: int = Field(default=2048, ge=1)
    temperature: float = Field(default=0.8, gt=0)
    sample_batch: int = Field(default=256, ge=1)
