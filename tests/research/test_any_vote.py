"""A vote must pass what every pipeline does."""

from ..test_any_pipeline import *
