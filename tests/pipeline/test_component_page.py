"""The Python in docs/moderating/component.md, typed in order into a new interpreter."""

import re

from ..support.tiny_models import ROOT


def test_the_pages_snippets_run_as_written():
    page = (ROOT / "docs/moderating/component.md").read_text(encoding="utf-8")
    names = {}
    for snippet in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(snippet, names)
    assert names["analyze"](["You idiot."])[0]["flagged"]
