"""Time Scale: reads a speed ramp, retimes motion along it, and keys slow motion."""
