"""Tells when a bake or a preview no longer fits the scene."""
