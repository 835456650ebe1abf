"""Splitting texts with a Hugging Face tokenizer."""

from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from ..core.offsets import as_range_array, move_ranges, ragged_arange
from ..core.pieces import Pieces
from ..core.ragged import RaggedText, owners_of, to_cuts
from ..core.words import find_chunks, find_words


def split_into_subwords(joined: RaggedText, tokenizer: Tokenizer) -> Pieces:
    """Tokenize the texts, with exactly one space before each chunk that `find_chunks` finds.

    This way, the kind and amount of white space cannot change a result, and WordPiece does not turn
    a word with an emoji glued on into one unknown piece.
    """
    # Some tokenizer files switch these on.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # A typed "[SEP]" is text, not a control token.
    tokenizer.encode_special_tokens = True

    text, chunks = joined.text, find_chunks(joined.text)
    spaced = "".join([f" {text[start:end]}" for start, end in chunks.tolist()])
    widths = chunks[:, 1] - chunks[:, 0] + 1
    spaces = to_cuts(widths)
    firsts = spaces[joined.cuts(chunks)]
    encodings = [
        tokenizer.encode(spaced[first:stop], add_special_tokens=False)
        for first, stop in zip(firsts.tolist(), firsts[1:].tolist(), strict=False)
    ]
    cuts = to_cuts(list(map(len, encodings)))
    ids = np.fromiter(chain.from_iterable(one.ids for one in encodings), np.int64)
    offsets = as_range_array(chain.from_iterable(one.offsets for one in encodings))

    # Where each character of `spaced` starts and ends in `text`. The spaces have no width there.
    ends = ragged_arange(chunks[:, 0], widths)
    starts = np.append(ends - 1, len(text) - 1)
    starts[spaces[:-1]] += 1
    ranges = move_ranges(offsets + firsts[owners_of(cuts), None], starts, ends)
    return Pieces(joined, ids, cuts, np.maximum.accumulate(ranges), find_words(text))
