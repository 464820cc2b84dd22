"""Chromium, driven as a person would."""

import os
import shutil

import pytest

# The headless shell is Chromium without its windows and toolbars, and does half the work.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
PHONE = {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True}


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def find_chromium(playwright):
    found = [shutil.which(name) for name in PROGRAMS]
    path = next(filter(None, [*found, shutil.which(playwright.chromium.executable_path)]), None)
    if path is None:
        skip_outside_ci("needs Chromium on PATH, or `playwright install chromium`")
    return path


def scrolls_sideways(page):
    return page.evaluate(
        "document.documentElement.scrollWidth > document.documentElement.clientWidth"
    )
