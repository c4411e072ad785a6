"""The command `carom`."""
