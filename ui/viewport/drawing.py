"""Lines, dots and text on the GPU. Shaders are asked for only while drawing, since there are none headless."""

from typing import Any

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

Colour = tuple[float, float, float, float]

# A share of the usual opacity: what is behind a surface still shows this much.
_HIDDEN_OPACITY = 0.3
_LINES = "POLYLINE_UNIFORM_COLOR"
_DOTS = "POINT_UNIFORM_COLOR" if bpy.app.version >= (4, 5, 0) else "UNIFORM_COLOR"


def ui_scale() -> float:
    """Returns the size of an interface pixel in real pixels, or 1 where Blender reports none."""
    preferences: Any = bpy.context.preferences
    return float(preferences.system.ui_scale) or 1.0


class Strokes:
    """A GPU batch of separate segments, from pairs of points, or of dots. `width` is in interface pixels."""

    def __init__(self, points: Any, colour: Colour, width: float, are_dots: bool = False) -> None:
        self._colour, self._width, self._are_dots = colour, width, are_dots
        self._shader: Any = gpu.shader.from_builtin(_DOTS if are_dots else _LINES)
        places: Any = np.ascontiguousarray(np.reshape(points, (-1, 3)), np.float32)
        kind = "POINTS" if are_dots else "LINES"
        self._batch: Any = batch_for_shader(self._shader, kind, {"pos": places}) if len(places) else None

    def draw(self, opacity: float = 1.0) -> None:
        if self._batch is None:
            return
        shader, (*colour, alpha) = self._shader, self._colour
        state: Any = gpu.state
        shader.bind()
        shader.uniform_float("color", (*colour, alpha * opacity))
        if self._are_dots:
            state.point_size_set(self._width * ui_scale())
        else:
            shader.uniform_float("viewportSize", state.viewport_get()[2:])
            shader.uniform_float("lineWidth", self._width * ui_scale())
        self._batch.draw(shader)


def draw_in_space(strokes: list[Strokes]) -> None:
    """Draws strokes twice: faintly through all surfaces, and then in full where nothing hides them."""
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_mask_set(False)
    for test, opacity in (("NONE", _HIDDEN_OPACITY), ("LESS_EQUAL", 1.0)):
        gpu.state.depth_test_set(test)
        for stroke in strokes:
            stroke.draw(opacity)
    gpu.state.depth_test_set("NONE")
    gpu.state.point_size_set(1.0)
    gpu.state.blend_set("NONE")


def segments(line: Any) -> Any:
    """Returns the segments of a polyline, as pairs of neighbours along the last axis but one."""
    return np.stack([line[..., :-1, :], line[..., 1:, :]], axis=-2)


def circle(sides: int) -> Any:
    """Returns the segments of a circle of unit radius about Z."""
    angles = np.linspace(0.0, 2.0 * np.pi, sides + 1)
    return segments(np.column_stack([np.cos(angles), np.sin(angles), np.zeros(sides + 1)]))


def text_width(text: str, size: float) -> float:
    """Returns the width in pixels that `draw_text` would give a text."""
    blf.size(0, size * ui_scale())
    return float(blf.dimensions(0, text)[0])


def draw_text(x: float, y: float, text: str, colour: Colour, size: float = 11.0) -> None:
    """Draws text with a shadow, at a pixel of the region."""
    blf.size(0, size * ui_scale())
    blf.color(0, *colour)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 3, 0.0, 0.0, 0.0, 1.0)
    blf.shadow_offset(0, 1, -1)
    blf.position(0, x, y, 0.0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
