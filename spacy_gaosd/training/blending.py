"""Moving a tuned encoder part of the way back to its pretrained weights.

Tuning makes an encoder forget some of what it knew, which costs most on sites that it did not see.
Blending wins that back (WiSE-FT: Wortsman and others, 2022).
"""

import torch
from torch import nn
from transformers import AutoModel

from ..core.errors import InputError, loading
from ..models.pretrained import from_pretrained

# Chosen on the multilingual pipeline's dev rows. The accurate one gained too little to need it.
PRETRAINED_SHARE = 0.3


def blend_with_pretrained(transformer: nn.Module, name: str) -> None:
    """Change `transformer` in place. `name` is the encoder that its training started from."""
    with loading(f"encoder {name!r}"):
        pretrained = from_pretrained(AutoModel, name).state_dict()
    tuned = dict(transformer.named_parameters())
    if any(key not in pretrained or pretrained[key].shape != tuned[key].shape for key in tuned):
        raise InputError(f"The pipeline was not trained from {name!r}, which has other layers.")
    with torch.no_grad():
        for key, weights in tuned.items():
            weights.lerp_(pretrained[key].to(weights), PRETRAINED_SHARE)
