"""Many bodies on one clock: an event queue that hands each to the engine that it needs."""
