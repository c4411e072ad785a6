"""Turns objects into the records that the physics takes: bodies and colliders."""
