"""Plays a 27 mm ball on a pinball table with pop bumpers, slingshots and two keyed flippers.

python examples/pinball.py FOLDER [--draft]
"""

import math
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).resolve().parent))
import filming
import staging
from staging import BLUE, GREEN, ORANGE, RED, WHITE, add, arc, box, prism, set_all, surface

BALL, HEIGHT, TILT = 0.0135, 0.03, math.radians(6.5)
# The playfield's edges, the wall of the shooter lane, and the centre of the arch.
LEFT, LANE, RIGHT, ARCH = -0.24, 0.24, 0.28, 0.81
PIVOT, FLIPPER, DOWN, UP = (0.088, 0.15), 0.07, math.radians(-30), math.radians(25)
CYAN, YELLOW = (0.1, 0.8, 1.0), (1.0, 0.7, 0.05)


def build_cabinet():
    box("Playfield", (LEFT, RIGHT), (-0.04, 1.1), (-0.1, 0), (0.012, 0.015, 0.06), rough=0.35)
    outside = [(LEFT - 0.02, 0), (LEFT - 0.02, 1.1), (RIGHT + 0.02, 1.1), (RIGHT + 0.02, 0), (RIGHT, 0)]
    arch = arc((LEFT + RIGHT) / 2, ARCH, (RIGHT - LEFT) / 2, 0, 180, 49)
    prism("Cabinet", [*outside, *arch, (LEFT, 0)], (-0.1, 0.045), staging.WOOD)
    box("Front", (LEFT - 0.02, RIGHT + 0.02), (-0.04, 0), (-0.1, 0.045), staging.WOOD)
    box("Lane", (LANE, LANE + 0.006), (0, ARCH - 0.05), (0, HEIGHT))
    glass = box("Glass", (LEFT, RIGHT), (0, 1.1), (0.045, 0.05))
    drain = box("Drain", (LEFT, LANE), (0, 0.05), (0, HEIGHT))
    drain.carom_collider.response = "TRIGGER"
    set_all(glass, hide_render=True, display_type="WIRE")
    set_all(drain, hide_render=True, display_type="WIRE")


def build_toys():
    for (x, y), colour in zip(((-0.075, 0.84), (0.085, 0.86), (0.01, 0.72)), (RED, BLUE, GREEN), strict=True):
        bumper = add("cylinder", "Bumper", colour, rough=0.3, location=(x, y, 0.02), radius=0.038, depth=0.04)
        surface(bumper, "Pop_Bumper", use_flash=True)
    for x, y in ((-0.168, 0.955), (-0.225, 0.56), (0.225, 0.56), (-0.11, 0.58), (0.12, 0.6)):
        post = add("cylinder", "Post", WHITE, location=(x, y, HEIGHT / 2), radius=0.012, depth=HEIGHT)
        surface(post, "Pinball_Rubber")
    for side in (-1, 1):
        inlane = [(0.24, 0.06), (0.24, 0.275), (0.087, 0.1625), (0.101, 0.15), (0.09, 0.06)]
        prism("Inlane", [(side * x, y) for x, y in inlane], (0, HEIGHT), (0.1, 0.11, 0.16))
        corners = [(side * x, y) for x, y in ((0.125, 0.24), (0.195, 0.29), (0.195, 0.41))]
        prism("Island", corners, (0, HEIGHT), YELLOW)
        (x, y), _, (u, v) = corners
        rubber = prism("Slingshot", [(x, y), (u, v), (u - side * 0.007, v), (x - side * 0.007, y)], (0, HEIGHT), WHITE)
        surface(rubber, "Pop_Bumper", kick=0.8, use_flash=True)


def add_flipper(name, side):
    """`side` is -1 on the left."""
    outline = arc(0, 0, 0.012, 85, 275) + arc(FLIPPER, 0, 0.006, -85, 85)
    flipper = prism(name, [(-side * x, y) for x, y in outline], (0, 0.024), ORANGE)
    set_all(flipper, location=(side * PIVOT[0], PIVOT[1], 0), rotation_euler=(0, 0, -side * DOWN))
    return surface(flipper, "Pinball_Rubber", bounce=2)


def flip(flipper, frame):
    """Up within one frame, as a solenoid does it."""
    hand = -np.sign(flipper.location.x)
    turns = {frame: DOWN, frame + 1: UP, frame + 4: UP, frame + 7: DOWN}
    staging.key(flipper, "rotation_euler", {when: (0, 0, hand * turn) for when, turn in turns.items()}, "LINEAR")


def next_chance(ball, flippers, since):
    """Scrubs on until the ball is about to be on the outer half of a flipper. Returns that, and the frame."""
    scene = bpy.context.scene
    for frame in np.arange(since, scene.frame_end - 24, 0.25):
        scene.frame_set(int(frame), subframe=frame % 1)
        for flipper in flippers:
            x, y, _ = flipper.matrix_world.inverted() @ ball.matrix_world.translation
            if 0.4 * FLIPPER < x * -np.sign(flipper.location.x) < FLIPPER and 0 < y < 0.04:
                return flipper, float(frame)
    return None


def play(ball, flippers, plunge):
    """Bakes, keys the flipper that the ball comes to, and bakes again. Returns whether the game is worth showing."""
    for flipper in flippers:
        flipper.animation_data_clear()
    ball.carom.speed, since = plunge, 1
    staging.bake(ball)
    for _ in range(3):
        if not (chance := next_chance(ball, flippers, since)):
            break
        flip(*chance)
        staging.bake(ball)
        since = chance[1] + 8
    struck = [event.other for event in ball.carom.events() if event.speed > 0.3]
    return "Bumper" in struck and all(flipper.animation_data and flipper.name in struck for flipper in flippers)


def main(wanted):
    staging.new_scene(last_frame=360)
    table = staging.collection("Table")
    build_cabinet()
    build_toys()
    flippers = [add_flipper("Left Flipper", -1), add_flipper("Right Flipper", 1)]
    staging.collection()
    tilt = staging.empty("Tilt", (0, 0, 0))
    tilt.rotation_euler.x = TILT
    for obj in table.objects:
        obj.parent = tilt
    turn = tilt.rotation_euler.to_matrix()
    ball = add(
        "uv_sphere", "Ball", WHITE, rough=0.3, metal=0.5, location=turn @ Vector((0.263, 0.03, BALL)), radius=BALL
    )
    staging.make_body(ball, table, "Pinball", direction=turn.col[1], use_tracer=True)
    set_all(ball.carom, tracer_length=40, tracer_width=0.3, tracer_color=CYAN, tracer_strength=3)
    if not any(play(ball, flippers, plunge) for plunge in np.arange(2.0, 2.5, 0.01)):
        raise RuntimeError("No plunge brought the ball to both flippers")
    filming.camera((0.95, 0.4, 1.25), (0.02, 0.52, 0.04), lens=43)
    filming.sky()
    bumped = next(event.frame for event in ball.carom.events() if event.other.startswith("Bumper"))
    filming.save(wanted, "pinball", bumped + 5)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
