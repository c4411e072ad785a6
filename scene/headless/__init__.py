"""Baking without an interface: the script API, and the command's files."""
