"""Helpers that know nothing of Carom's stored data."""
