"""Gives bodies the colours of an image, by where they end."""
