"""What a pipeline needs if its comment score is not a smooth maximum.

Those are the pipelines of earlier releases, and the papers' taggers. Nothing new belongs here.
"""
