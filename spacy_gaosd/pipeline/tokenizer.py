"""spaCy's tokenizer, adapted to what people type in comments."""

import re

import regex
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

from ..core.words import SPACE, UNSPACED, find_words, has_unspaced_script, replace_lone_surrogates

_IN_RUN = f"[^{SPACE}]"
# spaCy's affix rules take quadratic time on a long run without white space.
_LONG_RUN = re.compile(r"(?<!\S)(\S{201,})( ?)")
# spaCy makes one token of a Chinese or Thai clause, and a span cannot cover part of a token.
_LONG_OR_UNSPACED_RUN = regex.compile(
    rf"(?<!{_IN_RUN})({_IN_RUN}{{201,}}|{_IN_RUN}*?{UNSPACED}{_IN_RUN}*)( ?)", regex.V1
)
# spaCy's own list of icons lacks recent emoji.
_EMOJI = r"[\U0001F000-\U0001FAFF\ufffd]"
# Punctuation that people type with no space after it, as in "idiots!!!They".
_GLUED_PUNCTUATION = r"(?<=\w)(?:[^\w\s]{2,}|[!?;\"“”()\[\]{}|])(?=\w)"
# For speed: no rule starts at a small letter, except for a unit after a digit, as in "5km".
_NOT_AT_A_LETTER = r"(?![a-z](?<![0-9].))"
_CACHED_CHUNKS = 100_000


def make_comment_tokenizer(nlp: Language) -> Tokenizer:
    """Build the language's tokenizer, with added rules for emoji and glued punctuation."""
    defaults = nlp.Defaults
    infixes = [*(defaults.infixes or []), _EMOJI, _GLUED_PUNCTUATION]
    prefix = compile_prefix_regex([*(defaults.prefixes or []), _EMOJI]).pattern
    suffix = compile_suffix_regex([*(defaults.suffixes or []), _EMOJI]).pattern
    infix = compile_infix_regex(infixes).pattern
    return CommentTokenizer(
        nlp.vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=re.compile(rf"\A{_NOT_AT_A_LETTER}(?:{prefix})").search,
        suffix_search=re.compile(f"{_NOT_AT_A_LETTER}(?:{suffix})").search,
        infix_finditer=re.compile(f"{_NOT_AT_A_LETTER}(?:{infix})").finditer,
        token_match=defaults.token_match,
        url_match=defaults.url_match,
        max_cache_size=_CACHED_CHUNKS,
    )


class CommentTokenizer(Tokenizer):
    """A tokenizer that splits very long runs, and scripts without spaces, with `find_words`."""

    def __call__(self, text: str) -> Doc:
        text = replace_lone_surrogates(text)
        runs = _LONG_OR_UNSPACED_RUN if has_unspaced_script(text) else _LONG_RUN
        *parts, tail = runs.split(text)
        if not parts:
            return super().__call__(text)

        tokens: list[tuple[str, bool]] = []
        for ordinary, run, space in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            tokens += self._ordinary_tokens(ordinary)
            tokens += [
                (run[start:end], end == len(run) and bool(space))
                for start, end in find_words(run).tolist()
            ]
        tokens += self._ordinary_tokens(tail)
        words, spaces = zip(*tokens, strict=True)
        return Doc(self.vocab, words=list(words), spaces=list(spaces))

    def _ordinary_tokens(self, text: str) -> list[tuple[str, bool]]:
        return [(token.text, bool(token.whitespace_)) for token in super().__call__(text)]
