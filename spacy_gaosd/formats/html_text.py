"""The text that a reader sees in a comment that is stored as HTML."""

import html
import re

_BLOCKS = "blockquote|br|dd|div|dl|dt|h[1-6]|hr|li|ol|p|pre|table|td|th|tr|ul"
_INLINE = (
    "a|abbr|acronym|b|big|cite|code|del|em|font|i|img|ins|mark|q|s|small|span|spoiler|strike|"
    "strong|sub|sup|tbody|thead|tt|u|wbr"
)
_TAG = r"""</?(?:{})(?:\s++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+))*+\s*+/?>"""
_BLOCK_TAG, _INLINE_TAG = (re.compile(_TAG.format(one), re.I) for one in (_BLOCKS, _INLINE))


def html_to_text(markup: str) -> str:
    """Return the text, with a line for each paragraph and with entities decoded.

    An HTML parser would take `<you fool>` for a tag and hide it, so only known tags are removed.
    """
    blocks = (block.strip() for block in _BLOCK_TAG.split(_INLINE_TAG.sub("", markup)))
    return html.unescape("\n".join(filter(None, blocks)))
