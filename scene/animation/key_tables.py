"""An F-curve's keys as the rows of an array, read and written in bulk."""

import numpy as np
from bpy.types import FCurve
from numpy.typing import NDArray

from ...physics.fit.spans import Shape, Spline
from .key_times import handle_lengths

KeyTable = NDArray[np.float64]

# The columns of a key table follow. Saved files hold rows in this layout, so it must not change.

# The column of the key's frame.
TIME = 0
# The column of its value.
VALUE = 1
# The column of its left handle's frame.
LEFT_TIME = 2
# The column of its left handle's value.
LEFT_VALUE = 3
# The column of its right handle's frame.
RIGHT_TIME = 4
# The column of its right handle's value.
RIGHT_VALUE = 5
# The column of the interpolation from it to the next key.
INTERPOLATION = 6
# The column of its left handle's type.
LEFT_TYPE = 7
# The column of its right handle's type.
RIGHT_TYPE = 8
# The column of its key type.
KEY_TYPE = 9
# The columns of `easing`, `back`, `amplitude` and `period`. The last three columns, after these, are the selection.
EASING = slice(10, 14)

# Blender copies in bulk only when the type is its own, which for enums is a byte.
_PROPERTIES = (
    ("co", 2, np.float32),
    ("handle_left", 2, np.float32),
    ("handle_right", 2, np.float32),
    ("interpolation", 1, np.uint8),
    ("handle_left_type", 1, np.uint8),
    ("handle_right_type", 1, np.uint8),
    ("type", 1, np.uint8),
    ("easing", 1, np.uint8),
    ("back", 1, np.float32),
    ("amplitude", 1, np.float32),
    ("period", 1, np.float32),
    ("select_control_point", 1, np.bool_),
    ("select_left_handle", 1, np.bool_),
    ("select_right_handle", 1, np.bool_),
)
# The number of columns.
WIDTH = sum(width for _, width, _ in _PROPERTIES)

# Blender's number for Constant interpolation.
CONSTANT = 0
# Its number for Linear interpolation.
LINEAR = 1
# Its number for Bezier interpolation. All higher numbers are easing curves.
BEZIER = 2
# Its number for Elastic interpolation.
ELASTIC = 7
# Its number for the handle type Free, which it never recomputes.
FREE = 0
# Its number for the ordinary key type, Keyframe.
KEYFRAME = 0
# Its number for the key type Generated, which all baked keys have.
GENERATED = 5

_INTERPOLATIONS = {Shape.HELD: CONSTANT, Shape.STRAIGHT: LINEAR, Shape.CURVED: BEZIER}
_BY_SHAPE_NUMBER = np.array([_INTERPOLATIONS[Shape(number)] for number in range(len(Shape))])


def as_table(rows: list[list[float]]) -> KeyTable:
    """Makes a key table from a list of rows, which may be empty."""
    return np.array(rows, np.float64).reshape(-1, WIDTH)


def read_keys(curve: FCurve) -> KeyTable:
    """Returns a curve's keys as a table, with a row for each."""
    keys = curve.keyframe_points
    table, column = np.empty((len(keys), WIDTH)), 0
    for name, width, kind in _PROPERTIES:
        values = np.empty(len(table) * width, kind)
        keys.foreach_get(name, values)
        table[:, column : column + width] = values.reshape(-1, width)
        column += width
    return table


def read_points(curve: FCurve) -> KeyTable:
    """Returns only the times and values of a curve's keys, which is quicker than `read_keys`."""
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", points)
    return points.reshape(-1, 2).astype(np.float64)


def count_keys(curve: FCurve) -> tuple[int, int]:
    """Returns how many of a curve's keys have the type Generated, and how many do not."""
    kinds = np.empty(len(curve.keyframe_points), np.uint8)
    curve.keyframe_points.foreach_get("type", kinds)
    generated = kinds.tobytes().count(GENERATED)
    return generated, len(kinds) - generated


def write_keys(curve: FCurve, table: KeyTable, with_selection: bool = True) -> None:
    """Replaces a curve's keys. It never calls `update()`, which would merge the close ones.

    Without the table's selection, which is slow to write, all are selected.
    """
    keys, column = curve.keyframe_points, 0
    keys.clear()
    keys.add(len(table))
    has_easing = np.count_nonzero(table[:, EASING])
    for name, width, kind in _PROPERTIES if with_selection else _PROPERTIES[:-3]:
        if has_easing or not EASING.start <= column < EASING.stop:
            keys.foreach_set(name, table[:, column : column + width].astype(kind, "C").ravel())
        column += width


def in_time_order(table: KeyTable) -> KeyTable:
    return table[np.argsort(table[:, TIME], kind="stable")]


def tables_of(spline: Spline) -> KeyTable:
    """Converts a fitted spline to keys of the type Generated, in one table for each component of its values."""
    times, controls, shapes = spline
    handles = handle_lengths(times)
    # Laid out by columns, which is how they are filled and written.
    tables = np.zeros((controls.shape[1], WIDTH, len(times))).transpose(0, 2, 1)
    tables[..., TIME] = times
    tables[:, :-1, VALUE], tables[:, -1, VALUE] = controls[0], controls[3, :, -1]
    tables[:, :-1, RIGHT_TIME], tables[:, :-1, RIGHT_VALUE] = times[:-1] + handles, controls[1]
    tables[:, 1:, LEFT_TIME], tables[:, 1:, LEFT_VALUE] = times[1:] - handles, controls[2]
    tables[:, 0, LEFT_TIME], tables[:, 0, LEFT_VALUE] = times[0] - 1 / 3, tables[:, 0, VALUE]
    tables[:, -1, RIGHT_TIME], tables[:, -1, RIGHT_VALUE] = times[-1] + 1 / 3, tables[:, -1, VALUE]
    tables[..., INTERPOLATION] = LINEAR
    tables[:, :-1, INTERPOLATION] = _BY_SHAPE_NUMBER[shapes]
    tables[..., KEY_TYPE] = GENERATED
    return tables
