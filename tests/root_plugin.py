"""Keeps pytest from importing the root folder as a package: only Blender may load the extension."""

import pytest


def pytest_collect_directory(path, parent):
    return pytest.Dir.from_parent(parent, path=path) if path == parent.config.rootpath else None
