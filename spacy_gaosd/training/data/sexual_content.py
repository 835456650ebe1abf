"""Whether a post may be sexual, for keeping it from the generator. It errs towards yes."""

import re

from ...core.posts import Post

_STEMS = re.compile(
    r"""sex|porn|erotic|orgasm|masturb|genital|molest|pa?edophil|incest|prostitut|whore|slut
    | \b(rap(e|ing|ist)|penis|vagin|puss(y|ie)|dick|cock(s|\b)|anal\b|anus|tit(s|t)|boob|breast
        |nipple|nude|naked|horny|semen|sperm|dildo|hooker|sodom|grop(e|ing)|fondl|perver|pedo|blow\s?job
        |wank|jerk(ing)?\soff|cum\b|cunt|testic|orgy|intercourse|fornicat)""",
    re.IGNORECASE | re.VERBOSE,
)
_LEAST_LABEL = 0.2


def is_sexual(post: Post) -> bool:
    return post.cats.get("sexual", 0) >= _LEAST_LABEL or bool(_STEMS.search(post.text))
