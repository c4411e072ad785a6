"""The heap: a large island that is stepped in numpy arrays."""
