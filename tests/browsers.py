import os
import shutil

import pytest
from selenium import webdriver


def start_browser(*more_flags):
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver:
        pytest.skip("Needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [
        *flags,
        *more_flags,
        "disable-dev-shm-usage",
        *(["no-sandbox"] if is_root else []),
    ]:
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))
