"""The tolerances that come from how Blender stores and plays keys. Times are frames.

Those of the path itself are in `physics.core.tolerances`. One that tunes a single module is at that module's top.
"""

from ...physics.core.tolerances import FLOAT32_EPSILON

# In frames. Blender merges keys closer than this whenever a curve is updated.
MERGE_DISTANCE = 0.01
# In frames. Keys are kept this far apart where they can be, so that Blender does not merge them.
UNMERGED = 1.1 * MERGE_DISTANCE
# In frames. This near to a key, Blender plays that key's value and does not interpolate.
SNAP = 1e-4
# In frames: the least gap between two keys. It is over twice SNAP, or they would hide each other.
FINEST_GAP = 2.0**-12
# In frames. A kept shot's last segment is at least this long, so that its velocity can be read from it.
SHORTEST_KEPT = 2.0**-8
# From about this frame a Bezier segment can play 0.0 unless all four of its times share one float32 grid.
COARSE_FRAME = 512.0
# In frames. A time this near a whole frame is on it: rounding in the seconds must not add or lose one.
ON_A_FRAME = 1e-6

# How far Blender's float32 playback of a linear segment strays, as a share of the values.
STRAIGHT_PLAYBACK = 2 * FLOAT32_EPSILON
# How far its playback of a Bezier segment strays, as a share of the values. That takes more rounded operations.
CURVED_PLAYBACK = 8 * FLOAT32_EPSILON
# One step between samples of an animation that is this many times the next longest is a jump. Easing gives under 3.
JUMP = 4.0
# In radians: how far a ball's keyed rotation may stray. Its skin is then off by 0.3 % of the radius.
SPIN_STRAY = 3e-3
# A share of half its least thickness: how far any point of a solid may stray, by location and rotation together.
SOLID_STRAY = 5e-3
# The same as a share of the radius of any other body that it can meet. That may be far smaller, and strays too.
COMPANY_STRAY = 4e-3
