"""A table tennis rally: a toss from the hand, five strokes that each bounce on the far side, and a catch.

python examples/rally.py FOLDER [--draft]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))
import filming
import staging
from staging import FLOOR, ORANGE, RED, WHITE, add, box, empty, key, pin

TOP, RADIUS = 0.76, 0.02
BLUE = (0.02, 0.1, 0.4)
# For each stroke: its frame, and where the bat meets the ball.
STROKES = {24: (-1.5, 0.3, 1.1), 40: (1.6, -0.4, 1.0), 56: (-1.6, -0.3, 1.0), 72: (1.6, 0.5, 1.0), 88: (-1.6, 0, 1.0)}
CATCH = 104


def bat(name, side):
    """An empty that is where the ball is struck on each of its frames, with the blade behind it."""
    spot, places = empty(name, (0, 0, 0)), {}
    for frame, (x, y, z) in STROKES.items():
        if x * side > 0:
            places |= {
                frame - 6: (x + 0.3 * side, y, z - 0.1),
                frame: (x, y, z),
                frame + 6: (x - 0.2 * side, y, z + 0.1),
            }
    key(spot, "location", places)
    blade = add("cylinder", f"{name} Blade", RED, radius=0.08, depth=0.01, rotation=(0, 1.5708, 0))
    blade.parent, blade.location.x = spot, side * (RADIUS + 0.005)
    return spot


def main(wanted):
    staging.new_scene(last_frame=120)
    hall = staging.collection("Hall")
    box("Floor", (-9, 9), (-9, 9), (-0.1, 0), FLOOR)
    halves = {side: box("Table", (0, 1.37 * side), (-0.7625, 0.7625), (TOP - 0.03, TOP), BLUE) for side in (-1, 1)}
    box("Net", (-0.002, 0.002), (-0.9, 0.9), (TOP, TOP + 0.1525), WHITE)
    staging.collection()
    bats, tossing, catching = (
        {-1: bat("Left Bat", -1), 1: bat("Right Bat", 1)},
        empty("Hand", (0, 0, 0)),
        empty("Catcher", (1.6, 0.1, 1)),
    )
    key(tossing, "location", {1: (-1.5, 0.3, 0.8), 14: (-1.5, 0.3, 1.0)})
    key(catching, "location", {CATCH: (1.6, 0.1, 1), 120: (1.9, 0.3, 1.2)})
    ball = staging.make_body(add("uv_sphere", "Ball", WHITE, radius=RADIUS), hall, "Ping-Pong", speed=0, use_path=True)

    pin(ball, "HOLD", tossing, 1, end_frame=10)
    for frame, (x, _, _) in STROKES.items():
        side = 1 if x > 0 else -1
        pin(ball, "HOLD", bats[side], frame, end_frame=frame)
        pin(ball, "STRIKE", halves[-side])
    pin(ball, "HOLD", catching, CATCH)
    staging.solve_and_bake(ball)

    filming.show_path(ball, ORANGE)
    filming.camera((0.9, -3.6, 2.1), (0, 0, 0.95))
    filming.sky()
    filming.save(wanted, "rally", 72)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
