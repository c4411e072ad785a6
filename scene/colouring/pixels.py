"""Reads colours from an image, as a shader would get them."""

from typing import Any

import numpy as np
from mathutils import Color

from ...physics.core.arrays import Floats
from ..base.language import say
from ..base.messages import RefusalError

# For each number of channels that an image can have: those that give red, green and blue.
_COLOUR_CHANNELS = {1: [0, 0, 0], 2: [0, 0, 0], 3: [0, 1, 2], 4: [0, 1, 2]}


def check_image(image: Any, name: str) -> None:
    """Refuses an image that is missing or has no pixels. `name` is that of the object that is to be coloured."""
    if image is None:
        raise RefusalError(say('"{name}" has no image to take its colours from. Choose one as Image', name=name))
    if not all(image.size):
        raise RefusalError(
            say(
                '"{name}" cannot take its colours from "{image}", which has no pixels. '
                "Find its file, or choose another Image",
                name=name,
                image=image.name,
            )
        )


def colours_at(image: Any, places: Floats) -> Floats:
    """Returns the scene linear colour and the straight alpha of the pixel at each place, as (n, 4).

    Places run from (0, 0) at the bottom left to (1, 1). One that lies outside gets the nearest pixel.
    """
    (width, height), channels = image.size, image.channels
    pixels = np.empty(width * height * channels, np.float32)
    image.pixels.foreach_get(pixels)
    columns, rows = (places * (width, height)).clip(0, (width - 1, height - 1)).astype(int).T
    found = np.nan_to_num(pixels.reshape(height, width, channels)[rows, columns], posinf=1.0).clip(0.0).astype(float)
    colours, alphas = found[:, _COLOUR_CHANNELS[channels]], np.ones((len(found), 1))
    space = image.colorspace_settings
    if channels == 4 and image.alpha_mode in {"STRAIGHT", "PREMUL"} and not space.is_data:
        alphas = found[:, 3:].clip(max=1.0)
    # Blender keeps float images linear and premultiplied, and byte images as their files have them.
    if image.is_float:
        colours = colours / np.where(alphas > 0.0, alphas, 1.0)
    elif not (space.is_data or space.name.startswith("Linear")):
        colours = np.array([Color(colour).from_srgb_to_scene_linear()[:] for colour in colours.tolist()])
    # The conversion from sRGB can round to just under 0.
    return np.hstack([colours.clip(0.0), alphas])
