"""The stated limits. The simulator holds those on impacts and steps."""

#: Blender's own.
LAST_FRAME = 1_048_574
MOST_TRIANGLES = 10_000_000
MOST_COLLIDER_INSTANCES = 1_000_000
MOST_BODIES = 20_000
#: Of one emission, and the spans that it stores for them.
MOST_INSTANCES = 100_000
MOST_INSTANCE_SPANS = 5_000_000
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
#: Before the target of an aimed shot.
MOST_AIMED_IMPACTS = 100
#: Of one bake. Blender takes longer to add each, the more there are.
MOST_MARKERS = 5_000
MOST_SOUNDS = 1_000
#: Impacts with squash, of one body.
MOST_SQUASHES = 5_000
MOST_PREVIEWED_BODIES = 256
