"""The papers' other systems, the experiments and the benchmark. No other package needs them."""

from ..core.errors import require_full_install

require_full_install()
