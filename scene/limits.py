"""The stated limits. The simulator holds those on impacts and steps."""

MOST_TRIANGLES = 10_000_000
MOST_BODIES = 20_000
MOST_FRAMES = 100_000
#: Bodies times frames, with a key on every frame.
MOST_FRAME_KEYS = 20_000_000
#: Of one Roll body, over its range.
MOST_TURNS = 30_000
#: Of all sampled motion together, and of the vertices of all that deforms.
MOST_PIECES = 2_000_000
MOST_POINT_SAMPLES = 100_000_000
#: The coarsest float32 step, as a share of the radius, at which a sphere can touch anything.
COARSEST_ROUNDING = 0.1
