"""Makes the manual's pictures and the README's animation: `make pictures`.

With --screenshots it only cuts those that `make test-ui` has left.
"""

import sys
from pathlib import Path

import bpy
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
RENDERS, IMAGES = ROOT / "build/shots", ROOT / "docs/images"
STILLS = (
    "bullet",
    "marble_machine",
    "pool",
    "pinball",
    "camera_walk_plan",
    "grinder",
    "note",
    "rally",
    "loop",
    "pour",
    "free_kick",
    "tune",
    "figure_walk",
    "chain_reaction",
    "chain_reaction_six",
)
FILM, FILM_SIZE = range(8, 84, 2), (576, 324)
SCREENSHOTS = ROOT / "build/screenshots"
# Each picture's screenshot, and the part to keep.
VIEWPORT, SIDEBAR = (60, 60, 1320, 900), (1036, 80, 1320, 880)
CUTS = {
    "example.jpg": ("example", VIEWPORT),
    "aim_tool.jpg": ("aim_tool", VIEWPORT),
    "trick_shot.jpg": ("solution_1", VIEWPORT),
    "pins.jpg": ("pins", VIEWPORT),
    "impacts.jpg": ("impacts", VIEWPORT),
    "hinge.jpg": ("hinge", VIEWPORT),
    "emit.png": ("emitted", VIEWPORT),
    "panel.png": ("example", SIDEBAR),
    "starts.png": ("factory", (*SIDEBAR[:3], 382)),
    "result.png": ("impact_list", (*SIDEBAR[:3], 600)),
}


def cut_screenshots():
    for name, (source, box) in CUTS.items():
        if (path := SCREENSHOTS / f"{source}.png").exists():
            picture = Image.open(path).convert("RGB").crop(box)
            (picture.quantize() if name.endswith(".png") else picture).save(IMAGES / name, quality=80)


def animate():
    bpy.ops.wm.open_mainfile(filepath=str(RENDERS / "bullet.blend"))
    scene, frames = bpy.context.scene, []
    scene.render.resolution_x, scene.render.resolution_y = FILM_SIZE
    scene.cycles.samples, scene.cycles.denoising_prefilter, scene.render.filepath = 8, "FAST", str(RENDERS / "film.png")
    for frame in FILM:
        scene.frame_set(frame)
        bpy.ops.render.render(write_still=True)
        frames.append(Image.open(scene.render.filepath).convert("RGB"))
    # With one palette for all, what stands still is stored once.
    palette = frames[len(frames) * 3 // 4].quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=4)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / "bullet.gif", save_all=True, append_images=rest, duration=1000 * FILM.step // 24, loop=0)


if __name__ == "__main__":
    cut_screenshots()
    if "--screenshots" not in sys.argv:
        for name in STILLS:
            Image.open(RENDERS / f"{name}.png").convert("RGB").save(IMAGES / f"{name}.jpg", quality=85)
        animate()
