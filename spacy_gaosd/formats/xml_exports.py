"""Reading the comments of Disqus's and WordPress's XML exports."""

from collections.abc import Iterator
from itertools import count
from typing import Any, BinaryIO

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from ..core.errors import InputError
from .comment_systems import BY_ROOT_TAG, MESSAGE_TAGS, Found
from .limits import CHUNK, require_row_size
from .records import MissingColumn, Record


def read_xml_export(stream: BinaryIO, name: str) -> Iterator[Record]:
    """Yield a row for each comment in the stream. The file declares its own encoding."""
    builder = _Builder(name)
    parser = DefusedXMLParser(target=builder)
    while True:
        chunk = stream.read(CHUNK)
        builder.bytes_since_end_tag += len(chunk)
        require_row_size(name, "line", parser.parser.CurrentLineNumber, builder.bytes_since_end_tag)
        try:
            parser.feed(chunk) if chunk else parser.close()
        except InputError:
            raise
        except DefusedXmlException:
            raise InputError(
                f"{name} declares XML entities, which could take all the memory or read other "
                "files. Real exports have none."
            ) from None
        except (ParseError, LookupError, ValueError) as error:
            cause = "is not XML, or it is damaged" if chunk else "is cut off before its end"
            raise InputError(f"{name} {cause} ({error}).") from None
        if not chunk:
            return
        yield from builder.rows
        builder.rows.clear()


class _Builder:
    """A parser target that makes a dictionary of each element, and a row of each comment.

    If several children have the same tag, only the last stays in their parent's dictionary.
    """

    def __init__(self, name: str) -> None:
        self.rows: list[Record] = []
        self._numbers = count(1)
        self.bytes_since_end_tag, self._name = 0, name
        self._open: list[dict[str, Any]] = []
        self._text: list[str] = []
        self._depth_in_message = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = _local(tag)
        if not self._open:
            if name not in BY_ROOT_TAG:
                raise MissingColumn(f"{self._name} is not an export of Disqus or WordPress.")
            self._system = BY_ROOT_TAG[name]
        if self._depth_in_message:
            # HTML that was not escaped is still part of the message.
            self._text.append(f"<{name}>")
        else:
            self._open.append({f"@{_local(key)}": value for key, value in attributes.items()})
            self._text.clear()
        self._depth_in_message += bool(self._depth_in_message or name in MESSAGE_TAGS)

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, tag: str) -> None:
        name = _local(tag)
        self._depth_in_message = max(0, self._depth_in_message - 1)
        if self._depth_in_message:
            self._text.append(f"</{name}>")
            return
        own = self._open.pop()
        around = self._open[-1] if self._open else {}
        if self._system.is_comment(found := Found(name, own, around)):
            self.rows.append(self._system.to_record(next(self._numbers), found))
        around[name] = "".join(self._text).strip() or own or None
        self._text.clear()
        self.bytes_since_end_tag = 0


def _local(tag: str) -> str:
    """Return a tag without its namespace, which changes with the export's version."""
    return tag.rpartition("}")[2]
