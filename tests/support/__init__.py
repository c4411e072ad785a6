"""Builds scenes and judges what Blender plays back. The judging shares no code with the add-on."""

import importlib

import checkout


def internal(name):
    """One of the add-on's own modules, such as "physics" or "scene.base.limits"."""
    return importlib.import_module(f"{checkout.MODULE}.{name}")
