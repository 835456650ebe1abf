"""The tagger in torch: encoders, heads, losses, and export to a backend."""

from ..core.errors import require_full_install

require_full_install()
