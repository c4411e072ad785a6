"""Real balls."""
