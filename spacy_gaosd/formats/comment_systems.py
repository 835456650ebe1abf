"""Where each comment system's export keeps a comment's text, id, author and parent.

Only the columns that are declared here are read, so nothing else in an export can be published.
"""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from .html_text import html_to_text
from .records import Record

_HIDDEN = "[address]"
# The shortest address is one such as 1.1.1.1. Anything shorter is a filler, and may be a word.
_SHORTEST_ADDRESS = 7
# The values of a comment's state, in lower case, which mean that its site no longer shows it.
_REMOVED = {"true", "spam", "trash", "post-trashed", "rejected", "likelyspam"}


class Found(NamedTuple):
    """An object in an export, together with the object that contains it."""

    name: str  # Its tag, or the key that it or its list is under.
    own: dict[str, Any]
    around: dict[str, Any]

    def get(self, paths: str) -> Any:
        """Return the first non-empty value at the `|`-separated paths. `^` starts at `around`."""
        for path in paths.split("|"):
            value: Any = self.around if path[0] == "^" else self.own
            for step in path.lstrip("^").split("."):
                value = value.get(step) if isinstance(value, dict) else None
            if value not in (None, ""):
                return value
        return None


class System(NamedTuple):
    """How to recognise and read the comments of one comment system, such as Disqus."""

    is_comment: Callable[[Found], object]
    paths: Mapping[str, str]  # By column.
    text: Callable[[Found], Any]
    addresses: Sequence[str] = ()  # Paths of email and IP addresses, to hide in every cell.
    states: Sequence[str] = ()  # Paths of the values that can mark a comment as removed.
    # Whether a comment shows that the file is this system's, where others have the same shape.
    is_proof: Callable[[Found], object] = bool
    text_keys: Sequence[str] = ("text",)

    @property
    def columns(self) -> list[str]:
        return [*self.paths, "text"]

    def to_record(self, number: int, comment: Found) -> Record:
        """Return the comment as a row with this system's columns."""
        cells = [*map(comment.get, self.paths.values()), self.text(comment)]
        for address in map(comment.get, self.addresses):
            if isinstance(address, str) and len(address) >= _SHORTEST_ADDRESS:
                cells = [c.replace(address, _HIDDEN) if isinstance(c, str) else c for c in cells]
        is_removed = any(str(comment.get(path)).lower() in _REMOVED for path in self.states)
        return Record(number, self.columns, cells, is_removed=is_removed)

    def read(self, records: Iterable[Record]) -> Iterator[Record]:
        """Yield a row for each comment at any depth, and pass on each malformed record."""
        numbers = count(1)
        for record in records:
            if record.unread:
                yield record._replace(number=next(numbers))
            for comment in filter(self.is_comment, _list_objects(record)):
                yield self.to_record(next(numbers), comment)


def _html_at(path: str) -> Callable[[Found], Any]:
    return lambda one: html_to_text(text) if isinstance(text := one.get(path) or "", str) else text


def _reddit_text(one: Found) -> str:
    parts = map(one.get, ["data.title", "data.body|data.selftext"])
    return html.unescape("\n".join(str(part) for part in parts if part))


def _telegram_text(one: Found) -> Any:
    """Return a message's text, joining the pieces that formatted text is stored in."""
    if not isinstance(text := one.get("text") or "", list):
        return text
    return "".join(str(part.get("text", "") if isinstance(part, dict) else part) for part in text)


# fmt: off
_DISQUS = System(
    lambda one: one.name == "post",
    {"id": "@id|id", "parent_id": "parent.@id|parent", "thread_id": "thread.@id",
     "author": "author.name|author.username", "date": "createdAt", "deleted": "isDeleted",
     "spam": "isSpam"},
    _html_at("message"),
    addresses=["author.email", "ipAddress"],
    states=["isDeleted", "isSpam"],
)
_WORDPRESS = System(
    lambda one: one.name == "comment",
    {"id": "comment_id", "parent_id": "comment_parent", "thread_id": "^post_id|^link",
     "author": "comment_author", "date": "comment_date_gmt|comment_date",
     "approved": "comment_approved"},
    _html_at("comment_content"),
    addresses=["comment_author_email", "comment_author_IP"],
    states=["comment_approved"],
)
_TELEGRAM = System(
    lambda one: one.name == "messages",
    {"id": "id", "parent_id": "reply_to_message_id", "thread_id": "^id", "thread": "^name",
     "author": "from|actor", "author_id": "from_id|actor_id", "date": "date"},
    _telegram_text,
    is_proof=lambda one: isinstance(one.get("text"), list)
    or one.own.keys() >= {"id", "type", "date", "text"},
    text_keys=["text", "messages.text"],
)
_REDDIT = System(
    lambda one: one.get("kind") in ("t1", "t3") and one.get("data"),
    {"id": "data.name|data.id", "parent_id": "data.parent_id", "thread_id": "data.link_id",
     "author": "data.author", "date": "data.created_utc", "url": "data.permalink"},
    _reddit_text,
    states=["data.removed", "data.spam"],
)
_YOUTUBE = System(
    lambda one: one.get("snippet.textOriginal|snippet.textDisplay|snippet.authorDisplayName"),
    {"id": "id", "parent_id": "snippet.parentId", "thread_id": "snippet.videoId|^videoId",
     "author": "snippet.authorDisplayName", "author_id": "snippet.authorChannelId.value",
     "date": "snippet.publishedAt"},
    lambda one: one.get("snippet.textOriginal") or _html_at("snippet.textDisplay")(one),
    states=["snippet.moderationStatus"],
)
# fmt: on
BY_ROOT_TAG = {"disqus": _DISQUS, "rss": _WORDPRESS}
MESSAGE_TAGS = ("message", "comment_content")
# Keys into the lists that can be too long to read whole.
LONG_LISTS = [
    f"{path}.text"
    for path in ("messages", "chats.list.messages", "left_chats.list.messages", "items")
]


def find_system(records: Sequence[Record]) -> System | None:
    """Return the comment system that a JSON file's first records come from, if any."""
    objects = [one for record in records for one in _list_objects(record)]
    for system in (_TELEGRAM, _REDDIT, _YOUTUBE):
        if any(system.is_comment(one) and system.is_proof(one) for one in objects):
            return system
    return None


def _list_objects(record: Record) -> Iterator[Found]:
    """Yield every object in the record, at any depth, in the order of the file."""
    waiting: list[tuple[str, Any, dict[str, Any]]] = [("", record.as_dict, {})]
    while waiting:
        name, value, around = waiting.pop()
        if isinstance(value, dict):
            yield Found(name, value, around)
            waiting += [(key, member, value) for key, member in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(name, item, around) for item in reversed(value)]
