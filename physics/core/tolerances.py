"""The tolerances of the simulation, each with its reason. One that tunes a single module is at that module's top.

Lengths are shares of the sphere's radius and angles are radians. The promise allows 1 % of the
radius: the simulation may use CRUSH_SKINS skins of that, and fitting and thinning keys the rest.
"""

import math

# The promise: how deep a body may be in a face.
PROMISED_DEPTH = 0.01
# The promise: how deep a body may be in another, as a share of the smaller radius.
PROMISED_OVERLAP = 0.02

# The most by which Blender's numbers lie apart, as a share of their size.
FLOAT32_EPSILON = 2.0**-23
# Stands in for a divisor of zero. It is lost in any real one.
TINY = 1e-300

# The skin. A path that goes no deeper than this only grazes, and a surface this near is touched.
SKIN = 1e-4
# Two rounded vertices leave a step at a seam, of up to this share of their coordinates.
SEAM_STEP = 2 * FLOAT32_EPSILON
# So the skin grows with the colliders' size, up to this.
THICKEST_SKIN = 1e-3
# A body less than this many skins deep is left there: it still has room to graze.
SHALLOW_SKINS = 0.5
# What is this many skins away is clearly not touched, however it was rounded.
CLEAR_SKINS = 2.0
# A sweep that starts deep hits only if it goes this many skins deeper, so that a body can move along and out.
DEEPER_SKINS = 0.25
# A sweep closes in on its depth without end, so within this many skins it is there. It must be less than the last.
SUNK_SKINS = 0.5 * DEEPER_SKINS
# A body this many skins deep, with no way out, is stuck.
CRUSH_SKINS = 4.0
# The sweep places a hit to this share of the skin.
TOUCH_PRECISION = 1e-6

# Rounding in a float64 solve, as a share of the values solved for.
ROUNDING = 1e-9
# Meeting a surface at less than this angle is gliding: float32 directions are not much truer.
GLANCE = 1e-4
# A slope gentler than this is a level floor with rounded vertices.
LEVEL = 1e-5
# A surface whose normal is this near a locked axis is one the body skims, not a wall.
LEAST_LEVERAGE = 1e-3

# A hop lower than this is too small to see, and becomes contact.
HOP = 1e-3
# A body that lands for good with too little speed to climb this high rests; a faster one glides.
REST_CLIMB = 0.1
# Rounding a crease keeps the speed if at least this share of it survives projection.
KEPT_BY_A_GLANCE = 0.9
# Slide stands still this near to head-on.
HEAD_ON = math.radians(1.0)
# A sliding body that meets a surface within this angle of the last one is still following it.
SAME_WALL = math.radians(30.0)
# A walker that has come up to the steepest slope stays standing on ground this much steeper.
FOOTHOLD = math.radians(10.0)
# A shading normal further than this from the true one belongs to the face, not to its rim.
STEEPEST_SHADING = math.radians(60.0)
# Shading normals within this angle of each other are the same.
SAME_SHADING = 1e-2

# A crease is gentle up to this many times the smooth angle: a bevelled curve's are 30 degrees, give or take.
SMOOTH_SLACK = 1.05
# A crease under this is a flat surface with rounded vertices.
FLAT = 2e-3
# One crease by itself is no curve. It hides a hop up to this high, and so do bounces that die away along a wall.
LONE_HOP = 0.5
# Two creases that turn the same way are one curve, unless the second is this many times as sharp.
ALIKE = 3.0
# Friction may fall short by this many times what one crease's load would give, since creases are uneven.
GRIP_RESERVE = 2.0
# A ball rolls over a lip lower than this as over a seam.
LOWEST_LIP = 0.01
# A contact that slips by less than this share of the ball's speed is rolling.
NO_SLIP = 1e-4
# Friction and resistance keep one direction for an arc, so the motion that they oppose may turn this far in it.
OPPOSED_TURN = 0.1
# Drag is constant for an arc too, so the velocity may change by this share.
DRAG_CHANGE = 0.04
# Two surfaces pinch a ball, which then cannot roll on both, if the cosine of half their angle is under this.
PINCH = 0.02

# Contact runs this far past the end of a face or edge, or a skin if that is more, so that every step makes progress.
OVERSHOOT = 1e-3
# Two colliders are touched at one point if their contacts are this near along the surface. An overshoot is beyond it.
SAME_POINT = 0.5 * OVERSHOOT
# The longest arc round an edge or a vertex. A longer parabola would seldom stay within the skin of the circle.
LONGEST_TURN = 0.1
# The shortest. It strays by far less than the skin, bent or not.
SHORTEST_TURN = 2e-3
# Such an arc ends along the surface, to this share of its speed.
TURN_ERROR = 0.01

# How far a collider's sampled motion may be from the true one. It counts against the promise.
SAMPLING = 1.5e-3
# How far a Follow body's keys may be from its own path, where nothing is in its way.
ON_PATH = 1e-4
# In seconds: the longest that a Follow body takes to make up a radius, however slow its path is.
SLOWEST_CATCH_UP = 1.0
# A sweep that starts this deep in something that moves is a hit at once. Between bodies it is twice this.
DEEPEST_START = 3e-3
# No sweep or step leaves a body this deep, so something has jumped into it.
JUMPED_INTO = 3.0 * DEEPEST_START

# In lasting contact with things that move, bodies are stepped. A step looks this far beyond a sphere.
NEAR = 0.05
# A body that is pushed this far from where it searched for contacts must search again, or it could miss one.
LOOK_AGAIN = 0.5 * NEAR
# It searches at most this many times in one step. If it is still being pushed on, it has no room.
MOST_LOOKS = 6
# A gap this small is closed: an impulse passes across it, and a lip this low is a seam.
CLOSED = 2e-3
# A body that cannot give way, being fixed or locked, has lost its room once a surface is this deep in it.
PRESSED_IN = 2.0 * CLOSED
# A step may go this far past a surface. Its chord then cuts 0.25 % deep into an edge.
MAX_STEP_DISTANCE = 0.14
# A step may go this far past another body. Its chord then cuts 0.4 % deep.
MAX_PAIR_STEP_DISTANCE = 0.25
# How far a step may bend away from its chord. With gravity, this sets the longest step.
STEP_BEND = 1e-3
# Stepped bodies are eased apart to this overlap. With none left, their contact would flicker.
EASED_OVERLAP = 1e-3
# No two may end a step with more overlap than this, which leaves most of the promise to the keys.
MOST_OVERLAP = 4e-3
# Bodies that start with no more overlap than this are left where they are, as the keys of a heap may have them.
START_OVERLAP = 1e-2
# Bodies that stay within this, for a few times as long as they would take to fall a radius, sleep.
SLEEPING = 5e-3
# A ball that sleeps must not have turned further than this in that time.
SLEEPING_TURN = 4.0 * SLEEPING
# That time, in longest steps. With fewer, a body at the top of a slow swing would sleep.
CALM_STEPS = 30
# A sleeping body wakes once gravity and the force fields have changed by this share. Less would leave it calm.
WAKING_PULL = 2e-3
# Closing surfaces may squeeze a body out at up to this many times their own speed.
SQUEEZE = 100.0
# How far keys may stray from steps.
STEPPED_FIT = 2.5e-3

# How far a fitted span may stray from the arcs it replaces.
FIT = 1e-3
# Over facets, which no smooth curve follows closely, it may stray this far.
ROUGH_FIT = 5e-3
# A brief span there may float this far, and a crowded one nearly twice as far: floating breaks no promise.
FLOATING_FIT = 0.08
# It may sink only this far, which with the skins is within the promise.
DEEPEST_FIT = 7e-3
# A jump in velocity above this share of the speed always gets a key.
KINK = 0.05
# How deep a short cut between two keys may go.
SHORT_CUT = 5e-3

# In units: an aimed shot has arrived this near to its target.
ARRIVAL = 1e-3
# A small body must come this near, if that is less.
ARRIVAL_SHARE = 0.05


def still_speed(weight: float, radius: float) -> float:
    """Returns the speed below which a body stands still, given the size of its gravity."""
    return LEVEL * math.sqrt(weight * radius)


def skin_for(radius: float, body_magnitude: float = 0.0, world_magnitude: float = 0.0) -> float:
    """Returns the skin's thickness, given the largest coordinates of the body and of the colliders."""
    seam_steps = min(SEAM_STEP * world_magnitude, THICKEST_SKIN * radius)
    return max(SKIN * radius, seam_steps, FLOAT32_EPSILON * body_magnitude)
