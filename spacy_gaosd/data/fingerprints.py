"""Telling whether two texts are the same post."""


def fingerprint(text: str) -> str:
    """The text's letters and digits in lower case, or the text itself if it has none."""
    return "".join(filter(str.isalnum, text.lower())) or text
