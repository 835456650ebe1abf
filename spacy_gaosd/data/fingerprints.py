"""Telling whether two texts are the same post."""

import hashlib


def fingerprint(text: str) -> str:
    """The text's letters and digits in lower case, or the text itself if it has none."""
    return "".join(filter(str.isalnum, text.lower())) or text


def text_hash(text: str) -> int:
    """The same number for the same fingerprint, on every machine."""
    digest = hashlib.sha256(fingerprint(text).encode(errors="replace")).digest()
    return int.from_bytes(digest[:8])
