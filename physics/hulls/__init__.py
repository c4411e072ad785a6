"""Makes the shape of a solid from a mesh: its convex hull, its thickness and its mass."""
