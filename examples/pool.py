"""Breaks a rack on a nine-foot table. The solver then finds a shot off three cushions. The pockets are triggers.

python examples/pool.py FOLDER [--draft]
"""

import math
import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parent))
import filming
import staging
from staging import BLUE, GREEN, ORANGE, RED, WHITE, WOOD, add, arc, box, prism, set_all, surface

BALL, POCKET, RAIL = 0.028575, 0.07, 0.037
# Half of the playing surface.
LONG, SHORT = 1.27, 0.635
CLOTH, BLACK, YELLOW = (0.01, 0.16, 0.1), (0.005, 0.005, 0.005), (1.0, 0.65, 0.02)
COLOURS = YELLOW, BLUE, RED, (0.2, 0.02, 0.4), BLACK, ORANGE, GREEN, (0.25, 0.02, 0.02)
CORNERS = [(x * (LONG + 0.02), y * (SHORT + 0.02)) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
POCKETS = [*CORNERS, (0, SHORT + 0.06), (0, -SHORT - 0.06)]
SECOND_SHOT = 170


def build_table():
    table = staging.collection("Table")
    x, y = LONG + 0.05, SHORT + 0.05
    bed = surface(box("Bed", (-x, x), (-y, y), (-0.04, 0), CLOTH, rough=1), "Pool_Cloth")
    frame = box("Frame", (-x - 0.11, x + 0.11), (-y - 0.11, y + 0.11), (-0.2, 0.045), WOOD, rough=0.35)
    for side in (-1, 1):
        jaws = [(LONG, SHORT - 0.08), (x, SHORT - 0.03), (x, 0.03 - SHORT), (LONG, 0.08 - SHORT)]
        outlines = [[(side * u, v) for u, v in jaws]]
        jaws = [(0.068, SHORT), (LONG - 0.08, SHORT), (LONG - 0.03, y), (0.055, y)]
        outlines += [[(side * u, hand * v) for u, v in jaws] for hand in (-1, 1)]
        for outline in outlines:
            surface(prism("Cushion", outline, (RAIL, 0.045), CLOTH, rough=1), "Pool_Cushion")
    for number, place in enumerate(POCKETS, 1):
        liner = add("cylinder", "Liner", BLACK, location=(*place, -0.14), radius=POCKET, depth=0.01)
        liner.carom_collider.response = "STOP"
        pocket = add("cylinder", f"Pocket {number}", location=(*place, -0.09), radius=POCKET, depth=0.1)
        set_all(pocket, hide_render=True, display_type="WIRE")
        pocket.carom_collider.response = "TRIGGER"
    holes = staging.collection("Holes")
    for place in POCKETS:
        prism("Hole", arc(*place, POCKET, 0, 345, 24), (-0.15, 0.1))
    staging.cut(bed, holes)
    staging.cut(frame, holes)
    inside = staging.collection("Inside")
    box("Inside", (-x, x), (-y, y), (-0.15, 0.1))
    staging.cut(frame, inside)
    staging.collection()
    return table


def add_ball(name, place, colour, table):
    ball = add("uv_sphere", name, colour, rough=0.15, location=(*place, BALL), radius=BALL)
    return staging.make_body(ball, table, "Pool_Ball", speed=0)


def main(wanted):
    scene = staging.new_scene(last_frame=340)
    table, gap = build_table(), 2 * BALL
    rack = [(LONG / 2 + row * gap * math.sqrt(0.75), (n - row / 2) * gap) for row in range(5) for n in range(row + 1)]
    balls = [add_ball(f"Ball {n + 1}", place, COLOURS[n % 8], table) for n, place in enumerate(rack)]
    cue = add_ball("Cue Ball", (-LONG / 2, 0.2), WHITE, table)

    set_all(cue.carom, speed=9, direction=(LONG, -0.215, 0))
    staging.bake(cue, *balls)

    scene.frame_set(SECOND_SHOT)
    bpy.ops.carom.keep_and_continue()
    set_all(cue.carom, speed=3.5, direction=(-1, -0.4, 0), use_path=True)
    set_all(cue.carom, aim_target=balls[0], aim_strike=True, aim_bounces=3, aim_landings=False)
    bpy.ops.carom.solve_aim()
    staging.bake(cue, *balls)

    filming.show_path(cue, WHITE)
    filming.camera((0, -2.3, 2.4), (0, -0.08, 0), lens=36)
    filming.sky()
    filming.save(wanted, "pool", SECOND_SHOT + 60)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
