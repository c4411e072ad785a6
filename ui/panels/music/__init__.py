"""The Music sub-panel, and those inside it."""
