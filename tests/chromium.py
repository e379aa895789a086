"""The browser in which pages and the workbench are tested."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

PATH = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
_UNWANTED = (
    # Every window would load two hidden pages for its address bar, which cost more than ours.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
    # This list replaces Playwright's, in which these keep the browser steady and off the network.
    *("AimEnabled", "AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync"),
    *("DestroyProfileOnBrowserClose", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades"),
    *("LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("PaintHolding", "PreconnectToSearch", "ThirdPartyStoragePartitioning"),
)
_FLAGS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    f"--disable-features={','.join(_UNWANTED)}",
]


def launched():
    """The body of a fixture."""
    if not PATH and not os.environ.get("CI"):
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=PATH, args=_FLAGS)
