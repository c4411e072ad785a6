"""Moves solids, and the balls that are near them, step by step."""
