"""Records and maths that every other package builds on."""
