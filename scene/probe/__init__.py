"""Looks at a scene's set-up: what is selected, what may move, and what is rendered."""
