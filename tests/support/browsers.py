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


def start_firefox(profile, downloads):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program or not (driver := shutil.which("geckodriver")):
        pytest.skip("Needs Firefox and geckodriver on the PATH")
    profile.mkdir(exist_ok=True)
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    for flag in ["-headless", "-profile", str(profile)]:
        options.add_argument(flag)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    # The driver lets all files share one storage, which a user's Firefox does not.
    options.set_preference("security.fileuri.strict_origin_policy", True)
    # So that it cannot look up its maker's services.
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))
