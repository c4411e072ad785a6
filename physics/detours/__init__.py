"""Finds a way round for a Follow body that sliding would leave stuck."""
