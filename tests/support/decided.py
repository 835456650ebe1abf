"""Model-written comments, with what a moderator decided about them."""

from itertools import product

OPENINGS = ["you", "what a", "he is a", "such a", "go home,", "typical", "the mayor is a", "hello"]
ENDINGS = ["", ".", "!", " again", " and you know it", " as ever", " I say", " really", " too"]


def saying(word, label):
    return [(f"{start} {word}{end}", label) for start, end in product(OPENINGS, ENDINGS)]


DECISIONS = saying("turnip", "remove") + saying("neighbour", "keep")
# Some of those differ only in punctuation, and count as one.
DISTINCT = 2 * len(OPENINGS) * (len(ENDINGS) - 2)
