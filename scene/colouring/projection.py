"""Finds the colour of a picture at each body's ending."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ...physics.core.arrays import Flags, Floats
from ..animation.timeline import Timeline
from ..base.language import say
from ..base.messages import RefusalError
from ..base.visibility import revealed
from .pixels import check_image, colours_at

# For each flat projection: the world's axes that run to the right and up in the picture.
_AXES = {"FRONT": [0, 2], "SIDE": [1, 2], "TOP": [0, 1]}
# A ratio of areas. Automatic leaves the front only for a view that is so much larger, so that chance does not decide.
_CLEARLY_LARGER = 1.5
# A share of the bodies. A cluster of so many is the heap, and the others have spilled.
_MOST_OF_THEM = 0.6
# A count of bodies. Fewer that lie together are no heap, so the picture takes in the others too.
_SMALLEST_HEAP = 16
_NEIGHBOURS = list(product((-1, 0, 1), repeat=3))


class Endings(NamedTuple):
    """Where some bodies end, in world space."""

    centres: Floats
    radius: float  # the largest
    frame: float  # of the last to end


def picture_colours(picture: Any, endings: Endings, name: str, timeline: Timeline) -> Floats:
    """Returns the colour and the alpha for each ending, as (n, 4). It may change the frame.

    `picture` has the `PictureSettings`, and `name` is the object that a refusal is to name.
    """
    image, is_seen = picture.picture_image, np.ones(len(endings.centres), bool)
    check_image(image, name)
    if picture.picture_projection == "CAMERA":
        offsets, frame_size, is_seen = _through_camera(endings, name, timeline)
    else:
        offsets, frame_size = _flat(endings, picture.picture_projection)
    scales = frame_size / image.size[:]
    scale = {"FIT": scales.min(), "CROP": scales.max(), "STRETCH": scales}[picture.picture_fit]
    colours = colours_at(image, 0.5 + offsets / (scale * np.array(image.size[:])))
    colours[~is_seen] = 0.0
    return colours


def _flat(endings: Endings, projection: str) -> tuple[Floats, Floats]:
    """Returns each ending's offset from the middle of the heap as a view shows it, and the heap's width and height."""
    heap = endings.centres[_in_heap(endings)]
    low, high = heap.min(axis=0) - endings.radius, heap.max(axis=0) + endings.radius
    if projection == "AUTO":
        areas = {view: float((high - low)[axes].prod()) for view, axes in _AXES.items()}
        areas["FRONT"] *= _CLEARLY_LARGER
        projection = max(areas, key=areas.__getitem__)
    axes = _AXES[projection]
    return (endings.centres - (low + high) / 2)[:, axes], (high - low)[axes]


def _in_heap(endings: Endings) -> Flags:
    """Flags the bodies of the cluster that holds most of them, or all if there is no such cluster."""
    cells: dict[tuple[float, ...], list[int]] = {}
    for number, cell in enumerate(np.floor(endings.centres / (2.5 * endings.radius)).tolist()):
        cells.setdefault(tuple(cell), []).append(number)
    flags = np.zeros(len(endings.centres), bool)
    while cells:
        cluster = [cells.popitem()]
        for (x, y, z), _ in cluster:
            beside = ((x + i, y + j, z + k) for i, j, k in _NEIGHBOURS)
            cluster += [(cell, cells.pop(cell)) for cell in beside if cell in cells]
        numbers = [number for _, inside in cluster for number in inside]
        if len(numbers) >= max(_MOST_OF_THEM * len(flags), _SMALLEST_HEAP):
            flags[numbers] = True
            return flags
    return np.ones(len(flags), bool)


def _through_camera(endings: Endings, name: str, timeline: Timeline) -> tuple[Floats, Floats, Flags]:
    """Returns each ending's offset from the middle of the frame, the frame's size, and which are before the camera."""
    timeline.go_to(endings.frame)
    scene: Any = timeline.scene
    camera, render = scene.camera, scene.render
    if camera is None or camera.type != "CAMERA" or camera.data.type not in {"PERSP", "ORTHO"}:
        raise RefusalError(
            say(
                '"{name}" is to be coloured through the camera, but the scene has no perspective or orthographic one. '
                "Add one, or choose another Projection",
                name=name,
            )
        )
    width, height = render.resolution_x, render.resolution_y
    with revealed(scene, timeline.view_layer, [camera]):
        depsgraph = timeline.depsgraph()
        shown = camera.evaluated_get(depsgraph)
        lens = shown.calc_matrix_camera(
            depsgraph, x=width, y=height, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
        )
        view = np.array(shown.matrix_world.normalized().inverted_safe(), np.float64)
    seen = np.column_stack([endings.centres, np.ones(len(endings.centres))]) @ view.T
    projected, is_seen = seen @ np.array(lens, np.float64).T, seen[:, 2] < 0.0
    size = np.array((width * render.pixel_aspect_x, height * render.pixel_aspect_y))
    return projected[:, :2] / np.where(is_seen, projected[:, 3], 1.0)[:, None] * size / 2, size, is_seen
