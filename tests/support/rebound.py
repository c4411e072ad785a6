"""The one shot that most tests of the scene use: off a wall at x = 1.25, and back."""

import numpy as np
from mathutils import Matrix

from .build import ball, launch, primitive
from .playback import about, after, on_frame

WALL_X = 1.25
OFF_CENTRE = (0.7, -0.2, 0.4)


def rebounder(**settings):
    return ball(velocity=(2, 0, 0), **settings)


def rebounds(obj, centre=(0, 0, 0), tolerance=1e-4):
    assert after(obj, 0.5, centre) == about((1, 0, 0), tolerance)
    assert after(obj, 2, centre) == about((-2, 0, 0), tolerance)
    return True


def off_centre_ball(rotation_mode="XYZ"):
    """Radius 0.25, with its centre at the world's origin and at OFF_CENTRE in its own space."""
    obj = primitive("cube", size=1)
    obj.data.transform(Matrix.Translation(OFF_CENTRE))
    obj.rotation_euler, obj.scale = (0.3, 1.1, -0.8), (0.5, -0.2, 0.3)
    obj.rotation_mode = rotation_mode
    return centred(launch(obj, (2, 0, 0)), OFF_CENTRE)


def centred(obj, point=(0, 0, 0)):
    """Moves it so that this point of its own space is at the world's origin."""
    start = on_frame(obj, 1, point)
    columns = []
    for axis in range(3):
        obj.location[axis] += 1
        columns.append(on_frame(obj, 1, point) - start)
        obj.location[axis] -= 1
    obj.location = np.array(obj.location) - np.linalg.solve(np.transpose(columns), start)
    return obj
