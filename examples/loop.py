"""A loop of three seconds: a lossy ball that a sprung floor keeps going, between two walls.

python examples/loop.py FOLDER [--draft]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent))
import filming
import staging
from staging import BLUE, FLOOR, ORANGE, add, box


def main(wanted):
    staging.new_scene(last_frame=72)
    court = staging.collection("Court")
    box("Sprung Floor", (-1.6, 1.6), (-0.6, 0.6), (-0.1, 0), BLUE).carom_collider.kick = 3.7
    for side in (-1, 1):
        wall = box("Wall", (1.5 * side, 1.6 * side), (-0.6, 0.6), (0, 1.2))
        wall.carom_collider.kick = 1.9
    staging.collection()
    box("Ground", (-9, 9), (-9, 9), (-0.2, -0.1), FLOOR)
    ball = add("monkey", "Ball", ORANGE, (0.1,) * 3, location=(0.2, 0, 0.6))
    staging.make_body(
        ball, court, mode="ROLL", friction=0, spin=(2, 7, 0), direction=(1, 0, 1), speed=2.5, use_path=True
    )

    ball.carom.shape, ball.carom.use_loop = "SPHERE", True
    staging.solve_and_bake(ball)

    filming.show_path(ball, ORANGE)
    filming.camera((0.8, -4, 1.5), (0, 0, 0.5))
    filming.sky()
    filming.save(wanted, "loop", 1)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
