"""A free kick that Solve bends round the wall and into the goal, in slow motion as it passes the last man.

python examples/free_kick.py FOLDER [--draft]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))
import bpy
import numpy as np

import filming
import staging
from staging import ORANGE, RED, WHITE, add, box, empty, key, set_all, surface

# The ball starts at the origin, and the goal is along Y.
RADIUS, WALL, LINE = 0.11, 9.15, 24.0
POSTS, BAR, DEPTH = (-6.4, 0.92), 2.44, 2.0
KICK, SLOW, FAST = 10, 18, 62
TURF, STRIPE, SKIN, DARK = (0.035, 0.16, 0.025), (0.05, 0.21, 0.035), (0.45, 0.25, 0.15), (0.015, 0.015, 0.02)


def player(x):
    for side in (-1, 1):
        add("cylinder", "Leg", DARK, location=(x + 0.1 * side, WALL, 0.45), radius=0.085, depth=0.9)
        add("uv_sphere", "Arm", RED, (0.06, 0.07, 0.34), location=(x + 0.22 * side, WALL, 1.25))
    add("uv_sphere", "Shirt", RED, (0.22, 0.15, 0.45), location=(x, WALL, 1.22))
    add("uv_sphere", "Head", SKIN, (0.1, 0.11, 0.125), location=(x, WALL, 1.78))


def build_pitch():
    pitch, (left, right) = staging.collection("Pitch"), POSTS
    surface(box("Grass", (-60, 60), (-20, 60), (-0.1, 0), TURF, rough=1), "Grass")
    for x in np.arange(5) * -0.56 + 0.2:
        player(x)
    for x in POSTS:
        add("cylinder", "Post", WHITE, location=(x, LINE, BAR / 2), radius=0.06, depth=BAR)
    add(
        "cylinder", "Bar", WHITE, location=(sum(POSTS) / 2, LINE, BAR), radius=0.06, depth=7.44, rotation=(0, 1.5708, 0)
    )
    sheets = [
        ((sum(POSTS) / 2, LINE + DEPTH, BAR / 2), (right - left, BAR), (1.5708, 0, 0)),
        ((sum(POSTS) / 2, LINE + DEPTH / 2, BAR), (right - left, DEPTH), (0, 0, 0)),
        *(((x, LINE + DEPTH / 2, BAR / 2), (BAR, DEPTH), (0, 1.5708, 0)) for x in POSTS),
    ]
    # The ball meets plain sheets, and the camera sees the cords.
    for place, size, turn in sheets:
        sheet = add("plane", "Net", size=(size[0] / 2, size[1] / 2, 1), location=place, rotation=turn)
        set_all(surface(sheet, "Padding", bounce=0.03), hide_render=True, display_type="WIRE")
    staging.collection()
    for place, size, turn in sheets:
        cells = {"x_subdivisions": round(size[0] / 0.16), "y_subdivisions": round(size[1] / 0.16)}
        add("grid", "Cords", WHITE, (size[0] / 2, size[1] / 2, 1), location=place, rotation=turn, **cells)
        bpy.ops.object.transform_apply(location=False, rotation=False)
        set_all(bpy.context.object.modifiers.new("Cords", "WIREFRAME"), thickness=0.015, use_boundary=True)
    for y in range(-20, 60, 8):
        box("Stripe", (-60, 60), (y, y + 4), (0, 0.001), STRIPE, rough=1)
    for y in (LINE, LINE - 5.5, LINE - 16.5):
        box("Line", (-30, 30), (y - 0.06, y + 0.06), (0, 0.002), WHITE)
    box("Stand", (-60, 60), (32, 33), (0, 9), (0.03, 0.05, 0.12))
    return pitch


def football():
    """It has twelve dark patches, so that its spin shows."""
    corners = add("ico_sphere", "Corners", subdivisions=1)
    patches = [vertex.co.copy() for vertex in corners.data.vertices]
    bpy.data.objects.remove(corners)
    ball = add("ico_sphere", "Ball", WHITE, rough=0.4, subdivisions=5, radius=RADIUS, location=(0, 0, RADIUS))
    ball.data.materials.append(staging.material(DARK))
    for face in ball.data.polygons:
        face.material_index = int(min(face.normal.angle(patch) for patch in patches) < 0.3)
    return ball


def main(wanted):
    scene = staging.new_scene(last_frame=120)
    pitch = build_pitch()
    ball = staging.make_body(football(), pitch, "Football", speed=29, direction=(0, 1, 0.2), use_path=True)
    bpy.ops.carom.real_size()
    set_all(ball.carom, use_scene_range=False, frame_start=KICK, frame_end=scene.frame_end)
    staging.pin(ball, "PASS", empty("Gap", (0.85, WALL, 1.7)))
    staging.pin(ball, "PASS", empty("Corner", (0, LINE, 1.3)))
    ball.carom.solve_spin = True
    key(scene.carom, "time_scale", {SLOW - 3: 1, SLOW: 0.05, FAST: 0.05, FAST + 8: 1})
    staging.solve_and_bake(ball)

    filming.show_path(ball, ORANGE)
    camera = filming.camera((0.3, -4.2, 1.2), (0.1, WALL, 0.3))
    places = {KICK: (0.3, -4.2, 1.2), SLOW + 6: (0, 2.4, 2.4), FAST: (0.1, 4.2, 2.6), 88: (-1.2, 16, 2.2)}
    key(camera, "location", places)
    filming.sky((0.35, 0.45, 0.65), sun=3)
    filming.save(wanted, "free_kick", 44)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
