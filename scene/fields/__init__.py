"""Finds the scene's force fields, reads them and its gravity through time, and exposes bodies to them."""
