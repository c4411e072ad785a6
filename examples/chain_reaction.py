"""A marble tips a see-saw and drops on a wheel, which topples dominoes. The last knocks down a die that lands on six.

python examples/chain_reaction.py FOLDER [--draft]
"""

import math
import sys
from pathlib import Path

import bpy
from mathutils import Color, Vector

sys.path.insert(0, str(Path(__file__).resolve().parent))
import filming
import staging
from staging import BLUE, ORANGE, RED, STONE, WHITE, WOOD, add, box, prism, set_all, surface

MARBLE, DIE, DOMINO, SPACING, DOMINOES = 0.008, 0.016, (0.0075, 0.024, 0.048), 0.03, 7
# Places along the table and heights. The dominoes stand on a bench at a height of 0.
PIVOT, HUB, WHEEL, TABLE = (-0.136, 0.18), (0.0, 0.078), 0.055, -0.06
FIRST_DOMINO = 0.026
PEDESTAL = FIRST_DOMINO + SPACING * DOMINOES + 0.004, 0.036
FELT, PALE, BLACK = (0.01, 0.16, 0.1), (0.62, 0.42, 0.2), (0.005, 0.005, 0.005)
# For each side of the die, its number of pips. Opposite sides add up to seven.
SIDES = {(0, 0, 1): 6, (0, 0, -1): 1, (1, 0, 0): 2, (-1, 0, 0): 5, (0, 1, 0): 3, (0, -1, 0): 4}


def upright(name, outline, half_depth, colour, place=(0, 0), y=0.0):
    """An outline in X and Z, round a place."""
    obj = prism(name, outline, (-half_depth, half_depth), colour)
    set_all(obj, location=(place[0], y, place[1]), rotation_euler=(math.pi / 2, 0, 0))
    return obj


def build_set():
    """All that stands still and is struck."""
    colliders = staging.collection("Set")
    box("Table", (-1.5, 1.5), (-0.7, 0.7), (TABLE - 0.02, TABLE), FELT, rough=1)
    upright("Chute", [(-0.33, 0.197), (-0.218, 0.17), (-0.218, 0.176), (-0.33, 0.203)], 0.014, PALE)
    surface(box("Buffer", (-0.032, -0.026), (-0.014, 0.03), (0.134, 0.185), RED), "Padding")
    surface(box("Cushion", (-0.16, 0.004), (-0.04, 0.03), (TABLE, TABLE + 0.004), RED), "Padding", response="STOP")
    x, top = PEDESTAL
    box("Bench", (0.005, x + 0.004), (-0.03, 0.03), (TABLE, 0), WOOD)
    box("Pedestal", (x - 0.004, x + 0.004), (-0.01, 0.01), (0, top), PALE)
    staging.collection()
    return colliders


def build_stands():
    """They only show what holds the parts up."""
    for (x, z), reach in ((PIVOT, 0.018), (HUB, 0.018), ((-0.3, 0.192), 0.0), ((-0.235, 0.177), 0.0)):
        box("Post", (x - 0.005, x + 0.005), (0.03, 0.038), (TABLE, z + 0.008), WOOD)
        place, turn = (x, (0.03 - reach) / 2, z), (math.pi / 2, 0, 0)
        add(
            "cylinder",
            "Axle",
            STONE,
            metal=1,
            rough=0.4,
            location=place,
            rotation=turn,
            radius=0.0018,
            depth=0.03 + reach,
        )
    box("Post", (-0.034, -0.024), (0.03, 0.038), (TABLE, 0.185), WOOD)


def make_solids(kind, objects, colliders, **settings):
    """Presses a quick start, and chooses the collection to collide with."""
    staging.select(*objects)
    bpy.ops.carom.quick_start(kind=kind)
    return [staging.make_body(obj, colliders, **settings) for obj in objects]


def add_see_saw(colliders):
    plank = add(
        "cube", "See-saw", ORANGE, (0.08, 0.014, 0.002), location=(PIVOT[0], 0, PIVOT[1]), rotation=(0, -0.1, 0)
    )
    limits = {"use_joint_limits": True, "joint_min": 0.0, "joint_max": 0.35}
    return make_solids("HINGE", [plank], colliders, joint_axis="Y", mass=0.01, restitution=0.1, **limits)


def add_wheel(colliders):
    paddle = [(0.009, -0.0015), (WHEEL, -0.0015), (WHEEL, 0.0015), (0.009, 0.0015)]
    outline = [(x * c - y * s, x * s + y * c) for c, s in ((1, 0), (0, 1), (-1, 0), (0, -1)) for x, y in paddle]
    wheel = upright("Wheel", outline, 0.014, BLUE, HUB)
    return make_solids("HINGE", [wheel], colliders, joint_axis="Z", mass=0.012, restitution=0.1, joint_damping=2.0)


def add_dominoes(colliders):
    row = []
    for number in range(DOMINOES):
        colour, place = Color(), (FIRST_DOMINO + SPACING * number, 0, DOMINO[2] / 2)
        colour.hsv = 0.02 + number / 10, 0.9, 0.85
        row.append(add("cube", f"Domino {number + 1}", colour[:], DOMINO, rough=0.35, location=place))
        row[-1].scale *= 0.5
    return make_solids("SOLID", row, colliders, mass=0.008, restitution=0.2)


def pips(count):
    """Their places on a side, from -1 to 1."""
    pairs = [(1, 1), (1, -1), (1, 0)][: count // 2]
    return [(0, 0)] * (count % 2) + [(sign * u, sign * v) for u, v in pairs for sign in (-1, 1)]


def add_die(colliders):
    """A Boolean modifier drills the pips. Its own Z axis is the six, and it starts with the one up."""
    die = add("cube", "Die", WHITE, rough=0.3, location=(0, 0, 0))
    for vertex in die.data.vertices:
        vertex.co *= DIE / 2
    drills = staging.collection("Pips")
    for side, count in SIDES.items():
        normal, across = Vector(side), Vector((*side[1:], side[0]))
        for u, v in pips(count):
            place = 0.53 * DIE * normal + 0.26 * DIE * (u * across + v * normal.cross(across))
            add("ico_sphere", "Pip", BLACK, location=place, radius=0.105 * DIE).parent = die
    staging.collection()
    staging.cut(die, drills)
    die.modifiers["Cut"].material_mode = "TRANSFER"
    drills.hide_viewport = False
    staging.select(die)
    bpy.ops.object.modifier_apply(modifier="Cut")
    bpy.data.batch_remove([*drills.objects, drills])
    set_all(die, location=(PEDESTAL[0], 0, PEDESTAL[1] + DIE / 2), rotation_euler=(math.pi, 0, 0.3))
    return make_solids("SOLID", [die], colliders, mass=0.005, restitution=0.45)


def main(wanted):
    staging.new_scene(last_frame=60)
    colliders = build_set()
    parts = [*add_see_saw(colliders), *add_wheel(colliders), *add_dominoes(colliders)]
    (die,) = add_die(colliders)
    marble = add("uv_sphere", "Marble", WHITE, rough=0.15, metal=1, location=(-0.32, 0, 0.2089), radius=MARBLE)
    staging.make_body(marble, colliders, "Marble", speed=0, mass=0.0054)

    staging.pin(die, "REST", None, side_up="Z")
    staging.solve_and_bake(die, marble, *parts)

    build_stands()
    filming.camera((0.16, -0.82, 0.4), (0.02, 0, 0.05), lens=38)
    filming.sky((0.25, 0.27, 0.32))
    filming.save(wanted, "chain_reaction", 33)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
