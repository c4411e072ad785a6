"""A director's note: keep the first two bounces, but land the third on the mat, a frame later.

python examples/note.py FOLDER [--draft]
"""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parent))
import filming
import staging
from staging import FLOOR, GREEN, ORANGE, STONE, add, box


def main(wanted):
    scene = staging.new_scene(last_frame=80)
    yard = staging.collection("Yard")
    box("Floor", (-8, 14), (-8, 8), (-0.2, 0), FLOOR)
    staging.collection()
    ball = add("uv_sphere", "Ball", ORANGE, location=(0, 0, 2), radius=0.12)
    staging.make_body(ball, yard, mode="ROLL", restitution=0.8, speed=2, use_path=True)
    staging.bake(ball)

    # The first take stays in the picture, in grey.
    take = ball.carom.last_bake.path_object
    filming.show_path(ball, STONE, glow=0.2)
    first_take = take.copy()
    first_take.data, first_take.name = take.data.copy(), "First Take"
    scene.collection.objects.link(first_take)

    scene.frame_set(round(ball.carom.events()[2].frame))
    bpy.ops.carom.pin_impacts()
    third = ball.carom.pins[2]
    third.target.location.y -= 0.4
    third.frame += 1
    add("cylinder", "Mat", GREEN, location=(*third.target.location.xy, 0), radius=0.25, depth=0.002)
    scene.frame_set(1)
    staging.solve_and_bake(ball)

    filming.show_path(ball, ORANGE)
    filming.camera((6.6, -4.2, 2.6), (2.3, 0, 0.6), lens=34)
    filming.sky()
    filming.save(wanted, "note", third.frame)


if __name__ == "__main__":
    main(filming.arguments(__doc__))
