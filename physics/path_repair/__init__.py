"""The Follow mode: an animated path, moved out of the colliders."""
