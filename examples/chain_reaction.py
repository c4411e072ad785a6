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
from staging import BLUE, ORANGE, RED, STONE, WHITE, WOOD, add, box, set_all, surface

MARBLE, DIE, DOMINO, SPACING, DOMINOES = 0.008, 0.016, (0.008, 0.024, 0.048), 0.03, 6
# Places in X and Z.
PIVOT, HUB, FIRST_DOMINO, PEDESTAL = (-0.136, 0.24), (0.0, 0.138), (0.026, 0.084), (0.21, 0.048)
FELT, PALE, BLACK = (0.01, 0.16, 0.1), (0.62, 0.42, 0.2), (0.005, 0.005, 0.005)
# For each side of the die, its number of pips. Opposite sides add up to seven.
SIDES = {(0, 0, 1): 6, (0, 0, -1): 1, (1, 0, 0): 2, (-1, 0, 0): 5, (0, 1, 0): 3, (0, -1, 0): 4}


def part(name, place, dimensions, colour, tilt=0.0, **finish):
    """A cube at a place in X and Z, turned by some degrees about Y."""
    placement = {"location": (place[0], 0, place[1]), "rotation": (0, math.radians(tilt), 0)}
    return add("cube", name, colour, [side / 2 for side in dimensions], **placement, **finish)


def build_set():
    """All that stands still and is struck."""
    colliders = staging.collection("Set")
    box("Table", (-3, 3), (-3, 3), (-0.02, 0), FELT, rough=1)
    part("Chute", (-0.27, 0.246), (0.104, 0.028, 0.006), PALE, tilt=14)
    surface(part("Buffer", (-0.029, 0.22), (0.006, 0.06, 0.05), RED), "Padding")
    surface(part("Cushion", (-0.08, 0.002), (0.17, 0.06, 0.004), RED), "Padding", response="STOP")
    part("Bench", (0.106, 0.03), (0.2, 0.06, 0.06), WOOD)
    part("Pedestal", PEDESTAL, (0.008, 0.02, 0.096), PALE)
    staging.collection()
    return colliders


def build_stands():
    """They only show what holds the parts up, and are no colliders."""
    for x, z in (PIVOT, HUB, (-0.27, 0.242)):
        box("Post", (x - 0.005, x + 0.005), (0.03, 0.038), (0, z + 0.008), WOOD)
        axle = {"location": (x, 0.006, z), "rotation": (math.pi / 2, 0, 0), "radius": 0.0018, "depth": 0.048}
        add("cylinder", "Axle", STONE, metal=1, rough=0.4, **axle)
    box("Post", (-0.034, -0.024), (0.03, 0.038), (0, 0.245), WOOD)


def make_solids(kind, objects, colliders, **settings):
    """Presses a quick start, and chooses the collection to collide with."""
    staging.select(*objects)
    with staging.quietly():
        bpy.ops.carom.quick_start(kind=kind)
    return [staging.make_body(obj, colliders, **settings) for obj in objects]


def add_see_saw(colliders):
    plank = part("See-saw", PIVOT, (0.16, 0.028, 0.004), ORANGE, tilt=-6)
    limits = {"use_joint_limits": True, "joint_min": 0.0, "joint_max": math.radians(20)}
    return make_solids("HINGE", [plank], colliders, mass=0.01, restitution=0.1, **limits)


def add_wheel(colliders):
    """Two boards, crossed and joined."""
    wheel, other = (part("Wheel", HUB, (0.11, 0.028, 0.003), BLUE, tilt) for tilt in (0, 90))
    staging.select(wheel, other)
    bpy.ops.object.join()
    return make_solids("HINGE", [wheel], colliders, mass=0.012, restitution=0.1, joint_damping=2.0)


def add_dominoes(colliders):
    row, (x, z) = [], FIRST_DOMINO
    for number in range(DOMINOES):
        colour = Color()
        colour.hsv = 0.02 + number / 9, 0.9, 0.85
        row.append(part(f"Domino {number + 1}", (x + SPACING * number, z), DOMINO, colour[:], rough=0.35))
    return make_solids("SOLID", row, colliders)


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
    die.data.shade_flat()
    bpy.data.batch_remove([*drills.objects, drills])
    set_all(die, location=(PEDESTAL[0], 0, 2 * PEDESTAL[1] + DIE / 2), rotation_euler=(math.pi, 0, math.radians(20)))
    return make_solids("SOLID", [die], colliders, restitution=0.5, nudge_angle=math.radians(15))


def build():
    """Returns the bodies, with the die first."""
    staging.new_scene(last_frame=72)
    colliders = build_set()
    marble = add("uv_sphere", "Marble", WHITE, rough=0.15, location=(-0.31, 0, 0.268), radius=MARBLE)
    staging.make_body(marble, colliders, "Marble", speed=0, mass=0.005)
    parts = [*add_see_saw(colliders), *add_wheel(colliders), *add_dominoes(colliders)]
    return [*add_die(colliders), marble, *parts]


def main(wanted):
    die, *others = build()
    staging.pin(die, "REST", None, side_up="Z")
    staging.solve_and_bake(die, *others)

    build_stands()
    filming.camera((0.07, -0.8, 0.46), (-0.02, 0, 0.115), lens=46)
    filming.sky((0.25, 0.27, 0.32))
    filming.save(wanted, "chain_reaction", 24)

    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    filming.camera(die.location + Vector((0.09, -0.1, 0.1)), die.location + Vector((-0.02, 0.005, 0.018)), lens=32)
    filming.picture(wanted, "chain_reaction_six", bpy.context.scene.frame_end)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
