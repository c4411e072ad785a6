"""Fits a trajectory's arcs into few Bezier spans."""
