"""Free kicks round a wall that Solve must bend, from no spin: how many it finds, how soon, and with what spin."""

import math
import sys
from pathlib import Path

import bpy
import numpy as np

import stage

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
SCENES = 25


def main(count):
    stage.new_scene(1)
    from support.balls.kicks import KINDS, free_kick
    from support.build import choose

    rows = []
    for kind in KINDS:
        found = []
        for seed in range(count):
            stage.new_scene(1)
            ball, _, _, colliders = free_kick(seed, kind)
            choose(ball, *colliders)
            try:
                seconds = stage.timed(bpy.ops.carom.solve_aim)
            except RuntimeError:
                continue
            found.append((seconds, ball.carom.spin.length / math.tau, ball.carom.speed))
        seconds, turns, speeds = np.array(found).T
        rows.append(
            f"| {kind} | {len(found)} of {count} | {np.median(seconds):.2f} s | {seconds.max():.2f} s "
            f"| {np.median(turns):.1f}, at most {turns.max():.1f} | {speeds.min():.0f} to {speeds.max():.0f} m/s |"
        )
    print("| Goal | Solved | Median | Longest | Turns a second | Speed |", "|---" * 6 + "|", *rows, sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else SCENES)
