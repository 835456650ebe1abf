"""What the tests of a scan's formats share."""

import json
from functools import cache

import spacy_gaosd
from spacy_gaosd.formats.comment_files import ReadOptions, open_comments


@cache
def fast():
    return spacy_gaosd.load("fast")


def scan(source, **options):
    return spacy_gaosd.scan(source, model=fast(), fallback="none", **options)


def save(path, content):
    content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def read_rows(path, text_key=None):
    with open_comments(path, ReadOptions(text_key)) as file:
        return [record.as_dict for record in file.records]
