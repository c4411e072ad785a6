"""Fills a container with settled balls."""
