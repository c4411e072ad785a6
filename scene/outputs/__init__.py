"""What is built on a bake's impacts: effects, markers, sounds, points and paths."""
