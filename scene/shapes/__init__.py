"""Tells which bodies are solids, and reads their shapes and their joints."""
