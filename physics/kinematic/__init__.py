"""Colliders whose motion is known beforehand, and a sphere's queries against them."""
