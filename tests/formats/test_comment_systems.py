import gzip
import json

import pytest

from spacy_gaosd.core.errors import InputError
from spacy_gaosd.formats import json_values
from spacy_gaosd.formats.html_text import html_to_text

from ..support.scanning import as_lines, read_rows, save, scan

EMAIL, IP = "ann@example.org", "192.0.2.7"
DISQUS = f"""<?xml version="1.0" encoding="utf-8"?>
<disqus xmlns="http://disqus.com" xmlns:dsq="http://disqus.com/disqus-internals">
<thread dsq:id="9"><message>An article</message><author><email>{EMAIL}</email></author></thread>
<post dsq:id="1"><id/><message><![CDATA[<p>Nice &amp; short</p>]]></message>
  <author><email>{EMAIL}</email><name>Ann</name></author><ipAddress>{IP}</ipAddress>
  <thread dsq:id="9"/></post>
<post dsq:id="2"><message><![CDATA[<p>you are an <b>idiot</b></p>]]></message>
  <author><name>Bo</name></author><ipAddress>{IP}</ipAddress>
  <thread dsq:id="9"/><parent dsq:id="1"/></post>
</disqus>"""
WORDPRESS = f"""<rss version="2.0" xmlns:wp="http://wordpress.org/export/1.2/"><channel>
<wp:author><wp:author_email>{EMAIL}</wp:author_email></wp:author>
<item><title>An article</title><wp:post_id>9</wp:post_id>
<wp:comment><wp:comment_id>1</wp:comment_id><wp:comment_author>Ann</wp:comment_author>
  <wp:comment_author_email>{EMAIL}
  </wp:comment_author_email><wp:comment_author_IP>{IP}</wp:comment_author_IP>
  <wp:comment_content>
    <![CDATA[Nice &amp; short]]></wp:comment_content>
  <wp:commentmeta><wp:meta_value>{IP}</wp:meta_value></wp:commentmeta></wp:comment>
<wp:comment><wp:comment_id>2</wp:comment_id><wp:comment_author>Bo</wp:comment_author>
  <wp:comment_content>you are an <em>idiot</em></wp:comment_content>
  <wp:comment_parent>1</wp:comment_parent></wp:comment>
</item></channel></rss>"""

PIECES = ["you are an ", {"type": "bold", "text": "idiot"}]
MESSAGES = [
    {"id": 1, "type": "message", "date": "2024-05-01", "from": "Ann", "text": "Nice & short"},
    {"id": 2, "from": "Bo", "reply_to_message_id": 1, "text": PIECES, "text_entities": PIECES[1:]},
]
CHAT = {"name": "Buses", "id": 9, "messages": MESSAGES}
ACCOUNT = {
    "sessions": {"list": [{"last_ip": IP}]},
    "chats": {"list": [CHAT | {"messages": MESSAGES[:1]}, CHAT | {"messages": []}]},
    "left_chats": {"list": [CHAT | {"messages": MESSAGES[1:]}]},
}


def listing(kind, data, *others):
    return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": data}, *others]}}


def youtube(name, author, **snippet):
    return {"id": name, "snippet": {"videoId": "9", "authorDisplayName": author, **snippet}}


_REPLY = {"id": "2", "parent_id": "1", "link_id": "9", "author": "Bo", "body": "you are an idiot"}
_FIRST = {"name": "1", "link_id": "9", "author": "Ann", "body": "Nice &amp; short"}
REDDIT = listing("t1", _FIRST | {"replies": listing("t1", _REPLY)}, {"kind": "more", "data": {}})
THREAD = {
    "snippet": {"topLevelComment": youtube("1", "Ann", textOriginal="Nice & short")},
    "replies": {
        "comments": [youtube("2", "Bo", textDisplay="you are an <b>idiot</b>", parentId="1")]
    },
}
EXPORTS = {
    "disqus.xml": DISQUS,
    "disqus.xml.gz": gzip.compress(DISQUS.encode()),
    "utf-16.xml": DISQUS.replace("utf-8", "utf-16").encode("utf-16"),
    "wordpress.xml": WORDPRESS,
    "chat.json": CHAT,
    "account.json": ACCOUNT,
    "reddit.json": REDDIT,
    "page.json": {"nextPageToken": "x", "items": [THREAD]},
    "threads.jsonl": as_lines([THREAD]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_comment_keeps_its_id_author_and_parent_and_no_address(tmp_path, name):
    paths = {"output": "out.csv", "masked": "copy.csv", "html": "page.html"}
    paths = {option: tmp_path / path for option, path in paths.items()}
    assert scan(save(tmp_path / name, EXPORTS[name]), **paths).flagged == 1
    columns = ["id", "parent_id", "thread_id", "author", "text"]
    assert [[row[column] for column in columns] for row in read_rows(paths["masked"])] == [
        ["1", "", "9", "Ann", "Nice & short"],
        ["2", "1", "9", "Bo", "you are an *****"],
    ]
    written = "".join(path.read_text() for path in paths.values())
    assert EMAIL not in written and IP not in written


def with_state(export, tag, value):
    before = "<parent dsq" if export is DISQUS else "<wp:comment_parent>"
    return export.replace(before, f"<{tag}>{value}</{tag}>{before}")


def reddit_with(**state):
    return listing("t1", _FIRST | {"replies": listing("t1", _REPLY | state)})


def youtube_with(status):
    reply = youtube("2", "Bo", textOriginal="you are an idiot", moderationStatus=status)
    return {"items": [THREAD | {"replies": {"comments": [reply]}}]}


@pytest.mark.parametrize(
    ("name", "content", "is_removed"),
    [
        ("in.xml", with_state(DISQUS, "isDeleted", "true"), True),
        ("in.xml", with_state(DISQUS, "isSpam", "true"), True),
        ("in.xml", with_state(DISQUS, "isDeleted", "false"), False),
        *(
            ("in.xml", with_state(WORDPRESS, "wp:comment_approved", state), not state.isdigit())
            for state in ("spam", "trash", "post-trashed", "0", "1")
        ),
        ("in.json", reddit_with(removed=True), True),
        ("in.json", reddit_with(removed=False, spam=True), True),
        ("in.json", reddit_with(removed=False, spam=False), False),
        ("in.json", youtube_with("rejected"), True),
        ("in.json", youtube_with("likelySpam"), True),
        ("in.json", youtube_with("heldForReview"), False),
    ],
    ids=lambda value: value if isinstance(value, bool) else "",
)
def test_a_removed_comment_is_scored_and_not_published_again(tmp_path, name, content, is_removed):
    source = save(tmp_path / name, content)
    assert scan(source, masked=tmp_path / "copy.csv").flagged == 1
    scan(source, masked=tmp_path / "copy.txt", output=tmp_path / "out.csv")
    author, text = ["[removed]"] * 2 if is_removed else ["Bo", "you are an *****"]
    rows = read_rows(tmp_path / "copy.csv")
    assert [(row["id"], row["author"], row["text"]) for row in rows] == [
        ("1", "Ann", "Nice & short"),
        ("2", author, text),
    ]
    assert (tmp_path / "copy.txt").read_text().splitlines() == ["Nice & short", text]
    assert read_rows(tmp_path / "out.csv")[1]["text"] == "you are an idiot"


def test_an_address_that_is_also_a_name_or_in_the_comment_is_hidden(tmp_path):
    content = DISQUS.replace("Ann", EMAIL).replace("short", f"from {IP}")
    row = read_rows(save(tmp_path / "in.xml", content))[0]
    assert (row["author"], row["text"]) == ("[address]", "Nice & from [address]")


@pytest.mark.parametrize("key", [None, "text", "messages.text"])
def test_telegrams_pieces_are_joined(tmp_path, key):
    source = save(tmp_path / "in.json", {"messages": [{"text": PIECES}, {"text": "fine"}]})
    assert [row["text"] for row in read_rows(source, key)] == ["you are an idiot", "fine"]


def test_another_systems_messages_keep_their_own_fields(tmp_path):
    message = {"type": "message", "user": "U1", "text": "fine"}
    source = save(tmp_path / "in.json", {"messages": [message]})
    assert read_rows(source, "messages.text") == [message]


@pytest.mark.parametrize("content", [CHAT, ACCOUNT, {"items": [THREAD] * 2}, [REDDIT] * 2])
@pytest.mark.parametrize("window", [30, 150, 400])
def test_an_export_that_is_read_in_pieces_has_the_same_rows(tmp_path, monkeypatch, content, window):
    whole = read_rows(source := save(tmp_path / "in.json", content))
    monkeypatch.setattr(json_values, "_WINDOW", window)
    monkeypatch.setattr("spacy_gaosd.formats.inputs.CHUNK", 5)
    assert read_rows(source) == whole


def test_a_reddit_post_is_a_row_and_a_broken_line_is_kept(tmp_path):
    post = listing("t3", {"name": "t3_a", "id": "a", "title": "Buses", "selftext": "Late again"})
    rows = read_rows(save(tmp_path / "in.json", [post, REDDIT]))
    assert [row["id"] for row in rows] == ["t3_a", "1", "2"]
    assert rows[0]["text"] == "Buses\nLate again"
    source = save(tmp_path / "in.jsonl", f"{json.dumps(post)}\noops\n")
    assert scan(source, output=tmp_path / "out.csv").not_scored == {"malformed": 1}


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>One</p><p>two<br />three</p>", "One\ntwo\nthree"),
        ('See <a href="https://example.org/?a=1&b=>" rel=nofollow>th<b>is</b></a>', "See this"),
        ("It&#39;s &lt;b&gt; &amp;amp;", "It's <b> &amp;"),
        ("I <3 it, <you fool>, a <b or c> d", "I <3 it, <you fool>, a <b or c> d"),
        ("One\n\ntwo", "One\n\ntwo"),
    ],
)
def test_html_is_read_as_a_reader_sees_it(markup, text):
    assert html_to_text(markup) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE d [<!ENTITY a "b">]><disqus>&a;</disqus>', "declares XML entities"),
        (DISQUS[:-30], "is cut off before its end"),
        (DISQUS.replace("Bo", "B\x08o"), "or it is damaged .*line 8"),
        (DISQUS.replace("utf-8", "no-such"), "unknown encoding"),
        ("<html><post/></html>", "not an export of Disqus or WordPress"),
        ("<rss><channel/></rss>", "not an export with comments"),
    ],
    ids=range(6),
)
def test_bad_xml_gets_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_rows(save(tmp_path / "in.xml", content))


def test_a_folders_other_xml_is_listed(tmp_path):
    (folder := tmp_path / "in").mkdir()
    save(folder / "a.xml", DISQUS)
    save(folder / "sitemap.xml", "<urlset/>")
    summary = scan(folder, output=tmp_path / "out.csv")
    assert (summary.rows, list(summary.skipped_files)) == (2, ["sitemap.xml"])
