"""Finds what solids, and the balls that are near them, touch."""
