"""Writes a scene and its motion as glTF or FBX."""
