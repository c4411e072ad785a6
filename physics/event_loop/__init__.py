"""The event engine: one body among still surfaces, in exact arcs from contact to contact."""
