"""Blender's force fields as a rigid body feels them, and a gravity that changes."""
