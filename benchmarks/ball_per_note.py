"""One Ball per Note on 500 notes of uneven rhythm: how long it takes, and how punctual the baked balls are."""

import sys
from pathlib import Path
from random import Random

import bpy

import stage

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
NOTES = 500
SCALE = [f"{letter}{octave}" for octave in (4, 5) for letter in "CDEFGAB"]


def row(case):
    stage.new_scene(250)
    from support.build import block, choose, ground, key, primitive

    scene, random, frame = bpy.context.scene, Random(1), 1
    for _ in range(NOTES):
        scene.timeline_markers.new(random.choice(SCALE), frame=frame)
        frame += random.choice((2, 3, 3, 6, 6, 12))
    bars = [block((0.25 * number, 0, 0.5), (0.2, 0.5, 0.04)) for number in range(len(SCALE))]
    floor, ball = ground(), primitive("uv_sphere", radius=0.03, location=(1.6, -2, 0.3))
    ball.carom.drag = 0.13 * (case == "Air drag")
    for bar in bars if case == "Moving bars" else ():
        key(bar, "delta_location", {at: (0, 0, 0.2 * (at // 48 % 2)) for at in range(0, frame, 48)}, "BEZIER")
    choose(ball, floor, *bars)
    bpy.ops.carom.tune_instruments(source="MARKERS")
    first, again = (stage.timed(bpy.ops.carom.ball_per_note) for _ in range(2))
    balls = [obj for obj in scene.objects if "carom_frame" in obj]
    worst = max(abs(obj.carom.events()[0].frame - obj["carom_frame"]) for obj in balls) / scene.render.fps
    return f"| {case} | {len(balls)} | {first:.1f} s | {again:.1f} s | {1000 * worst:.3f} ms |"


if __name__ == "__main__":
    rows = [row(case) for case in sys.argv[1:] or ("Still bars", "Air drag", "Moving bars")]
    print("| Scene | Balls | Throw Balls | Again | Furthest from its note |", "|---" * 5 + "|", *rows, sep="\n")
