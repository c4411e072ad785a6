"""The limits that docs/reference/limits.md states. Work that would pass one is refused.

The simulator holds those on impacts and steps.
"""

#: The highest frame number that Blender allows.
LAST_FRAME = 1_048_574
#: Triangles in one body's colliders. Instances that move or trigger each count in full, since they are copied.
MOST_TRIANGLES = 10_000_000
#: Instances in one body's colliders. A matrix is kept for each.
MOST_COLLIDER_INSTANCES = 1_000_000
#: Bodies in one bake, and objects in one emission.
MOST_BODIES = 20_000
#: Solids in one bake.
MOST_SOLIDS = 1_000
#: Triangles of one solid's mesh. All are read to find its hull and its mass.
MOST_SOLID_TRIANGLES = 1_000_000
#: Triangles of a concave part on a joint. It is simulated with them all.
MOST_CONCAVE_TRIANGLES = 20_000
#: Swings a second of a part on its spring. Each takes some 40 steps.
MOST_SPRING_SWINGS = 1_000
#: Bodies in one emission that shows them as instances.
MOST_INSTANCES = 100_000
#: Solids in one emission of instances that do not meet each other.
MOST_SOLID_INSTANCES = 10_000
#: Bodies that an emission makes solids of while Shape is Automatic. More are spheres, which bake far faster.
MOST_AUTOMATIC_SOLIDS = 200
#: Spans of motion that an emission of instances stores. Each is a vertex of its mesh.
MOST_INSTANCE_SPANS = 5_000_000
#: Frames in one body's range.
MOST_FRAMES = 100_000
#: Bodies times frames in one bake, counting the bodies that get a key on every frame.
MOST_FRAME_KEYS = 20_000_000
#: Full turns of one Roll body's keyed spin, over its range.
MOST_TURNS = 30_000
#: Pieces of all sampled motion together. All stay in memory during a bake.
MOST_PIECES = 2_000_000
#: Vertices times samples, of all colliders that deform. These stay in memory too.
MOST_POINT_SAMPLES = 100_000_000
#: The coarsest float32 step, as a share of the radius, at which a sphere can touch anything.
COARSEST_ROUNDING = 0.1
#: Impacts that an aimed shot may be asked to have before its target.
MOST_AIMED_IMPACTS = 100
#: Pins of one body. Each bake checks them all.
MOST_PINS = 1_000
#: Timeline markers in one bake. Blender takes longer to add each, the more there are.
MOST_MARKERS = 5_000
#: Notes in a scene's mix of sounds. Each note of a chord counts.
MOST_TONES = 100_000
#: Seconds from the start of that mix to its end. It is made in memory, and stored in the .blend.
LONGEST_MIX = 1_200
#: Seconds of the sound of one impact, as a file and at its pitch.
LONGEST_SOUND = 60
#: Seconds of all the notes of a mix, laid end to end. Each is added to it.
MOST_RINGING = 200_000
#: Seconds of all its sounds, counted once for each pitch that they are shifted to.
MOST_SHIFTED = 1_000
#: Triangles of the object that a track's plates are copies of. The search tries thousands of plates.
MOST_PLATE_TRIANGLES = 5_000
#: Impacts with squash, of one body.
MOST_SQUASHES = 5_000
#: Bodies that the preview shows. It simulates them again after each edit.
MOST_PREVIEWED_BODIES = 256
#: Bytes in a MIDI file. All of it is read, whatever part is played.
MOST_MIDI_BYTES = 1_000_000
#: Notes that are chosen of a tune. A chord counts as one.
MOST_NOTES = 2_000
