"""Training, adapting, distilling and measuring a pipeline."""

from ..core.errors import require_full_install

require_full_install()
