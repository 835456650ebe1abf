"""Finding a row's comments again in its other text: their HTML form, a title or a quote."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from html.entities import codepoint2name

from ..core.offsets import Range
from ..core.results import Result
from .masks import Mask

# Reddit escapes its HTML a second time.
_ENTITY = r"&(?:amp;)?#?\w{1,8};"
_BETWEEN_WORDS = rf"(?>(?:<|&lt;)/?[a-z][^<>]{{0,200}}?(?:>|&gt;)|{_ENTITY}|[\W_]){{1,40}}?"
_EMPHASIS = "*_~`"
_NOT_PLAIN = re.compile(f"[{_EMPHASIS}]+|[^a-zA-Z0-9]")
_LINK = re.compile(r"(?:https?://|www\.)[^\s<>\"']+", re.IGNORECASE)
_WORD, _PLAIN_WORD = re.compile(r"\w+"), re.compile("[a-z]+")
# How many characters of a text are compared. A comment may be huge, and this is enough.
_OPENING = 100_000


class Copies:
    """Finds and masks repeats of a row's comments in the row's other cells."""

    def __init__(self, results: Sequence[Result], mask: Mask | None = None) -> None:
        self._results, self._mask = results, mask or Mask()

    def is_comment(self, text: str) -> bool:
        return text in self._texts

    def quotes_unchecked(self, text: str) -> bool:
        """Return whether the text shares a word with a comment that was not scored."""
        return bool(self._unchecked and self._unchecked & _list_words(text))

    def mask(self, text: str) -> str:
        """Hide the marked wording. A link is left, unless it was hidden in the comment too."""
        searched, folded = _LINK.sub(self._hide_link, text), text.lower()
        # A pattern is slow to make, and most text has no copy of a whole sentence.
        sentences = [
            _pattern(one.text, start, end)
            for one in self._results
            for start, end in self._mask.list_dropped(one)
            if all(word in folded for word in _PLAIN_WORD.findall(one.text[start:end].lower()))
        ]
        spans, dropped = _find(self._wording, searched), _find(_any_of(sentences), searched)
        return self._mask.hide(text, spans, dropped)

    def _hide_link(self, link: re.Match[str]) -> str:
        address = link[0].partition("&")[0]
        is_marked = any(
            address in one.text and address not in self._mask.apply(one) for one in self._results
        )
        return link[0] if is_marked else "0" * len(link[0])

    @cached_property
    def _texts(self) -> set[str]:
        return {one.text.strip() for one in self._results}

    @cached_property
    def _unchecked(self) -> set[str]:
        texts = (one.text for one in self._results if not one.is_scored)
        return set().union(*map(_list_words, texts))

    @cached_property
    def _wording(self) -> re.Pattern[str] | None:
        return _any_of(_pattern(one.text, *span) for one in self._results for span in one.ranges)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str] | None:
    longest_first = sorted(set(patterns), key=lambda pattern: (-len(pattern), pattern))
    return re.compile("|".join(longest_first), re.IGNORECASE) if longest_first else None


def _find(pattern: re.Pattern[str] | None, text: str) -> list[Range]:
    return [found.span() for found in pattern.finditer(text)] if pattern else []


def _list_words(text: str) -> set[str]:
    return set(_WORD.findall(text[:_OPENING].casefold()))


def _pattern(text: str, start: int, end: int) -> str:
    """Return a regex that matches a span's words, with any markup between them.

    If the span is whole words, it matches only whole words.
    """
    words = [_NOT_PLAIN.sub(_in_html, word) for word in text[start:end].split()]
    opens, closes = (not text[place : place + 1].isalnum() for place in (start - 1, end))
    return r"(?<![^\W_])" * opens + _BETWEEN_WORDS.join(words) + r"(?![^\W_])" * closes


def _in_html(found: re.Match[str]) -> str:
    """Return a regex for a sign in HTML: emphasis may be gone, and others may be entities."""
    if found[0][0] in _EMPHASIS:
        return f"[{_EMPHASIS}]*+"
    code = ord(found[0])
    entity = f"&(?:amp;)?(?:#0*{code}|#x0*{code:x}|{codepoint2name.get(code, f'#{code}')});"
    return f"(?:{entity}|{re.escape(found[0])})"
