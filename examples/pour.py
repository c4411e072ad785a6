"""Beads pour into a flat case, and form a sunset as they come to rest.

python examples/pour.py FOLDER [--draft]
"""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent))
import filming
import staging
from staging import FLOOR, WHITE, WOOD, add, box, set_all

WIDTH, HEIGHT, LAST_FRAME = 0.48, 0.36, 120


def sunset(width=256, height=160):
    """A sky in bands, the sun, two hills and the sea."""
    y, x = np.mgrid[0 : 1 : height * 1j, -0.8 : 0.8 : width * 1j]
    pixels = np.ones((height, width, 4), np.float32)
    for where, colour in (
        (y >= 0, (0.3, 0.15, 0.55)),
        (y < 0.8, (0.85, 0.2, 0.4)),
        (y < 0.6, (1, 0.45, 0.1)),
        (np.hypot(x, y - 0.42) < 0.27, (1, 0.92, 0.25)),
        (y < 0.62 - np.abs(x + 0.62), (0.08, 0.05, 0.2)),
        (y < 0.52 - 0.8 * np.abs(x - 0.7), (0.08, 0.05, 0.2)),
        (y < 0.3, (0.05, 0.35, 0.7)),
        ((y < 0.3) & (np.abs(x) < 0.7 * y), (0.7, 0.9, 1)),
    ):
        pixels[where, :3] = colour
    image = bpy.data.images.new("Sunset", width, height)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    return image


def build_case(depth):
    case, (x, y) = staging.collection("Case"), (WIDTH / 2, depth / 2)
    box("Base", (-x - 0.05, x + 0.05), (-0.05, 0.05), (-0.02, 0), WOOD)
    for side in (-1, 1):
        box("Post", (side * x, side * (x + 0.02)), (-0.02, 0.02), (0, HEIGHT), WOOD)
    box("Back", (-x, x), (y, y + 0.005), (0, HEIGHT), FLOOR)
    # Real glass would only add noise to the render.
    set_all(box("Pane", (-x, x), (-y - 0.005, -y), (0, HEIGHT)), hide_render=True, display_type="WIRE")
    staging.collection()
    box("Table", (-3, 3), (-1, 3), (-0.05, -0.02))
    return case


def main(wanted):
    staging.new_scene(LAST_FRAME)
    radius, count = (0.018, 90) if wanted.draft else (0.0065, 900)
    case = build_case(depth=2.3 * radius)
    spout = add("plane", "Spout", size=(WIDTH / 2 - 2 * radius, radius / 10, 1), location=(0, 0, HEIGHT - radius))
    bead = add("uv_sphere", "Bead", WHITE, rough=0.3, location=(0.4, 0, 0), radius=radius, segments=16, ring_count=8)
    staging.make_body(bead, case, mode="ROLL", speed=0.3, direction=(0, 0, -1), restitution=0.3, friction=0.2)
    set_all(bead.carom, emit_collide=True, emit_launch_frames=84, emit_subframes=True, emit_along_normals=False)
    bpy.ops.carom.emit(count=count, spread=0, size_variation=0.1, surface=spout.name, instances=True)
    bpy.ops.carom.colour_by_ending(image=sunset().name, projection="FRONT", fit="CROP")
    bead.hide_render = spout.hide_render = True

    filming.camera((0.16, -1.15, 0.3), (0, 0, 0.165), lens=52)
    filming.sky((0.35, 0.37, 0.42), sun=0)
    filming.light("SUN", 2, rotation=(1.1, 0, -0.4), angle=0.3)
    filming.save(wanted, "pour", LAST_FRAME)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
