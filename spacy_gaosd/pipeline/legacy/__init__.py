"""Extra prediction steps for pipelines whose comment score is not `smooth_max`.

Those are the pipelines of earlier releases, and the papers' taggers. Nothing new belongs here.
"""
