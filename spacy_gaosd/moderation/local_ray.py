"""Starting a Ray instance that makes no connections beyond loopback."""

import atexit
import os
import site
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch


def start_local_ray() -> None:
    """Start Ray on loopback, unless it is running already or RAY_ADDRESS is set."""
    import ray

    if ray.is_initialized() or os.environ.get("RAY_ADDRESS"):
        return
    # Even with its statistics off, Ray asks the clouds' metadata addresses where it is running,
    # unless its home folder has this file.
    home = TemporaryDirectory()
    atexit.register(home.cleanup)
    Path(home.name, "ray_bootstrap_config.yaml").write_text("{}", encoding="utf-8")
    moved = {"HOME": home.name, "USERPROFILE": home.name, "PYTHONUSERBASE": site.getuserbase()}
    with patch.dict(os.environ, moved):
        ray.init(address="local", _node_ip_address="127.0.0.1", include_dashboard=False)
