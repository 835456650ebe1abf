"""Give this file to `spacy evaluate --code`, and a transformer scores on the GPU if there is one.

spaCy's own `--gpu-id` needs CuPy, which this package does not.
"""

from spacy_gaosd.models.tagger import TorchTagger

TorchTagger.scores_on_gpu = True
