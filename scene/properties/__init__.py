"""The settings and records that a .blend stores."""
