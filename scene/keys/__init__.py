"""Turns a trajectory into keys that Blender can store and play."""
