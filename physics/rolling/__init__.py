"""The event engine's Roll mode."""
