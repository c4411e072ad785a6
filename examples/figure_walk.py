"""A figure has two keys, one downstairs and one upstairs, and finds its way through the house by itself.

python examples/figure_walk.py FOLDER [--draft]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))
import bpy
from camera_walk import STOREY, build_house

import filming
import staging
from staging import BLUE, ORANGE, RED, WOOD, add, box, key

SKIN, STRIDE = (0.6, 0.35, 0.22), 1.4


def table(x, y):
    box("Table", (x, x + 0.9), (y, y + 1.6), (0.72, 0.76), WOOD)
    for a, b in ((0.04, 0.04), (0.8, 0.04), (0.04, 1.5), (0.8, 1.5)):
        box("Table Leg", (x + a, x + a + 0.06), (y + b, y + b + 0.06), (0, 0.72), WOOD)


def limb(figure, name, joint, length, colour, swing):
    """It hangs from a joint, which swings once in a stride."""
    pivot = staging.empty(name, joint)
    add("uv_sphere", name, colour, (0.075, 0.07, length / 2), location=(0, 0, -length / 2)).parent = pivot
    pivot.parent, driver = figure, pivot.driver_add("rotation_euler", 1).driver
    distance = driver.variables.new()
    distance.name, distance.targets[0].id, distance.targets[0].data_path = "d", figure, '["carom_distance"]'
    driver.expression = f"{swing} * sin(2 * pi * d / {STRIDE})"


def build_figure():
    """It faces along X, with its origin at the feet."""
    figure = staging.empty("Figure", (0, 0, 0))
    figure["carom_distance"] = 0.0
    add("uv_sphere", "Chest", RED, (0.13, 0.18, 0.36), location=(0, 0, 1.17)).parent = figure
    add("uv_sphere", "Head", SKIN, (0.11, 0.1, 0.125), location=(0.01, 0, 1.625)).parent = figure
    add("uv_sphere", "Nose", SKIN, (0.03, 0.02, 0.03), location=(0.12, 0, 1.62)).parent = figure
    for side in (-1, 1):
        limb(figure, "Leg", (0, 0.08 * side, 0.92), 0.92, BLUE, 0.39 * side)
        limb(figure, "Arm", (0, 0.19 * side, 1.45), 0.62, RED, -0.3 * side)
    return figure


def main(wanted):
    staging.new_scene(last_frame=400)
    house = build_house()
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children[house.name]
    table(2, 2.3)
    staging.collection()
    figure = build_figure()
    key(figure, "location", {1: (0.8, 3.9, 0), 300: (9.6, 6, STOREY)}, "LINEAR")
    staging.select(figure, *house.objects)
    bpy.ops.carom.quick_start(kind="FIGURE")
    staging.set_all(figure.carom, forward_axis="X", use_path=True)
    staging.bake(figure)

    for obj in house.objects:
        obj.hide_render = obj.name.startswith("Shell")
    filming.show_path(figure, ORANGE)
    filming.sky((0.3, 0.32, 0.36), sun=2)
    filming.camera((4.6, -7, 13), (6.4, 3.5, 1.8), lens=35)
    filming.save(wanted, "figure_walk", 270)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
