"""Places plates so that one ball strikes them at given times."""
