"""`carom bake`, called as Blender calls it. test_command_in_blender.py starts the application itself."""

import io
import os
import re
import shlex
import signal
import sys
import tomllib
import wave
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import bpy
import pytest

import checkout
from support import internal
from support.build import add, bake, ball, block, choose, collection, gliding, launch, scene, wall_at
from support.playback import about, key_dump, on_frame, scene_dump
from support.processes import run_in_blender
from support.shots import corridor, hits, load, read_report, save

TO_BAKED = ("--output", "baked.blend")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def carom():
    return sys.modules[checkout.MODULE]


def run(*arguments, status=0):
    """Returns the report."""
    assert carom().main(["bake", "--report", "report.json", *arguments]) == status
    return read_report()


def baked(*arguments):
    """Saves the scene, bakes that file, and returns the objects of the result."""
    run(str(save()), *TO_BAKED, *arguments)
    return load()


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.name != "report.json"}


def failure(kind, *arguments, status=1):
    """Returns the message, once it is sure that no file but the report has changed."""
    before = files()
    report = run(*arguments, status=status)
    assert (report["status"], report["error"]["kind"], report["output"]) == ("failed", kind, None)
    assert files() == before
    return report["error"]["message"]


@contextmanager
def calling(handlers, action):
    handlers.append(handler := bpy.app.handlers.persistent(lambda *_: action()))
    try:
        yield
    finally:
        handlers.remove(handler)


def test_it_bakes_the_open_file_as_the_button_does_and_reports(capsys):
    shot, near, _ = corridor()
    bake(shot, near)
    expected = key_dump(shot)
    bpy.ops.carom.clear()
    original = save().read_bytes()
    report = run(*TO_BAKED)
    assert key_dump(load()["Ball"]) == expected and Path("shot.blend").read_bytes() == original
    assert sorted(os.listdir()) == ["baked.blend", "report.json", "shot.blend"]
    assert list(report.pop("seconds")) == ["open", "read", "solve", "key", "write", "save", "total"]
    body = {"name": "Ball", "mode": "REFLECT", "collider_source": "SELECTED", "frame_start": 1, "frame_end": 49}
    body |= {"outcome": "FINISHED", "outcome_frame": 49, "impacts": 1, "crossings": 0, "keys": 3, "warnings": []}
    assert report == {
        "version": 1,
        "status": "finished",
        "error": None,
        "carom": tomllib.loads((checkout.ROOT / "blender_manifest.toml").read_text())["version"],
        "blender": "{}.{}.{}".format(*bpy.app.version),
        "input": os.path.abspath("shot.blend"),
        "output": os.path.abspath("baked.blend"),
        "exports": [],
        "scene": "Scene",
        "impacts": 1,
        "keys": 3,
        "warnings": [],
        "bodies": [body],
    }
    percents = [int(number) for number in re.findall(r"Carom: progress (\d+)%", capsys.readouterr().out)]
    assert percents == sorted(set(percents)) and (percents[0], percents[-1]) == (0, 100)


def test_the_manual_has_every_option_and_every_field_of_the_report(capsys):
    assert carom().main(["--help"]) == 0 and "bake" in capsys.readouterr().out
    assert carom().main(["bake", "--help"]) == 0
    flags = set(re.findall(r"^ +(--[a-z-]+)", capsys.readouterr().out, re.MULTILINE))
    corridor()
    report, manual = run(str(save()), "--dry-run"), (checkout.ROOT / "docs/reference/command.md").read_text()
    assert len(flags) > 10
    assert [name for name in (*flags, *report, *report["bodies"][0]) if f"`{name}" not in manual] == []


def test_the_manuals_commands_run():
    collection("Marbles", corridor()[0])
    save()
    manual = (checkout.ROOT / "docs/reference/command.md").read_text()
    first, second = re.findall(r"^    .* carom (bake .*)", manual, re.MULTILINE)
    assert carom().main(shlex.split(first)) == 0 and read_report()["output"] == os.path.abspath("baked.blend")
    assert carom().main(shlex.split(second)) == 0
    assert load("shot.blend")["Ball"].animation_data.action.frame_range[1] == 500


def test_what_is_selected_plays_no_part():
    shot, near, far = corridor()
    bake(shot, far)
    choose(near, shot)
    objects = baked()
    assert hits(objects["Ball"]) == [("Far", 25)]
    assert {obj.name for obj in bpy.context.selected_objects} == {"Near", "Ball"}


def test_a_body_whose_colliders_were_never_chosen_meets_all_that_is_visible():
    shot, _, far = corridor()
    choose(shot, far)
    assert hits(baked()["Ball"]) == [("Near", 13)]
    assert '"Ball", so Collide With is now Visible' in read_report()["warnings"][0]
    assert run("--dry-run", "--strict")["bodies"][0]["collider_source"] == "VISIBLE"


def test_a_body_that_was_baked_against_nothing_still_flies_freely():
    bake(corridor()[0])
    assert hits(baked()["Ball"]) == []


def test_bodies_by_default_by_name_and_by_collection():
    wall_at(2.25)
    bodies = [ball((0, y, 0), (4, 0, 0)) for y in range(4)]
    for body, name in zip(bodies, "ABCD", strict=True):
        body.name = name
    collection("Outer", bodies[0], add("Bystander")).children.link(collection("Inner", bodies[1], linked=False))
    collection("Excluded", bodies[2])
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True
    bodies[3].hide_viewport = True
    for arguments, expected in (
        ((), "ABCD"),
        (("--object", "D", "--object", "B"), "BD"),
        (("--collection", "Outer", "--object", "A", "--object", "C"), "ABC"),
    ):
        run(str(Path("shot.blend") if arguments else save()), *TO_BAKED, *arguments)
        assert {obj.name: hits(obj) for obj in load() if obj.animation_data} == {n: [("Wall", 13)] for n in expected}


@pytest.mark.parametrize("arguments", [("--collider", "Far"), ("--collider-collection", "Proxies")])
def test_named_colliders_replace_the_bodys_own_and_are_remembered(arguments):
    shot, _, far = corridor()
    shot.carom.collider_source = "VISIBLE"
    collection("Proxies", far, add("Marker")).hide_viewport = True
    shot = baked(*arguments)["Ball"]
    assert hits(shot) == [("Far", 25)]
    assert internal("scene.staleness.bake_inputs").Inputs(scene(), bpy.context.view_layer).changes(shot) == []
    assert hits(baked()["Ball"]) == [("Far", 25)]


@pytest.mark.parametrize(
    ("arguments", "frames"),
    [
        (("--frame-start", "-10", "--frame-end", "20"), (-10, 20)),
        (("--frame-start", "5"), (5, 49)),
        (("--frame-end", "90"), (1, 90)),
    ],
)
def test_the_frame_range_is_the_bodys_and_the_scene_keeps_its_own(arguments, frames):
    corridor()
    shot = baked(*arguments)["Ball"]
    assert tuple(shot.animation_data.action.frame_range) == frames and hits(shot) == [("Near", frames[0] + 12)]
    assert (scene().frame_start, scene().frame_end) == (1, 49)


def test_another_scene_is_baked_at_its_own_rate_against_what_moves_in_it():
    shot, near = launch(block((0, 0, 0), 0.5), (4, 0, 0), use_rigid_body=True), gliding(wall_at(2.25), (-4, 0, 0))
    other = bpy.data.scenes.new("Other")
    other.render.fps, other.frame_end, other.frame_current = 48, 49, 30
    moved = collection("Moved", shot, near, linked=False)
    other.collection.children.link(moved)
    ball().name = "Stays"
    objects = baked("--scene", "Other")
    # At 48 frames a second the wall comes at 8, and the ball at 4, over a gap of 2.
    assert hits(objects["Cube"]) == [("Wall", 9)] and not objects["Stays"].animation_data
    assert scene().name == "Scene" and not scene().rigidbody_world
    assert bpy.data.scenes["Other"].rigidbody_world and bpy.data.scenes["Other"].frame_current == 30


def test_the_view_layer_says_what_is_visible():
    collection("Front", corridor()[1])
    scene().view_layers.new("Back").layer_collection.children["Front"].exclude = True
    assert hits(baked("--view-layer", "Back")["Ball"]) == [("Far", 25)]


def test_a_file_saved_in_edit_mode():
    _, near, _ = corridor()
    choose(near)
    bpy.ops.object.mode_set(mode="EDIT")
    assert hits(baked()["Ball"]) == [("Near", 13)]


@pytest.mark.parametrize("name", ["a, b", '"it\'s"', "-x", "--", "--output", "球 é", "a=b", "*", " 1 ", "%s", "@a"])
def test_names_stay_text(name):
    shot, _, far = corridor()
    ball((0, 2, 0))
    shot.name = scene().name = collection("Walls", far).name = name
    flags = ("--object", "--scene", "--collider-collection")
    words = [f"{flag}={name}" for flag in flags] if name == "--output" else [w for f in flags for w in (f, name)]
    assert hits(baked(*words)[name]) == [("Far", 25)]
    assert [body["name"] for body in read_report()["bodies"]] == [read_report()["scene"]] == [name]


def test_a_log_that_cannot_show_a_name_does_not_cost_the_bake():
    corridor()[0].name = "球"
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "ascii")) as log:
        assert hits(baked()["球"]) == [("Near", 13)]
    assert rb'baked "\u7403"' in log.buffer.getvalue()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "--output FILE, --overwrite or --dry-run"),
        (("--out", "baked.blend"), "--out"),
        (("--object", *TO_BAKED), "--object"),
        (("--frame-end", "soon", *TO_BAKED), "soon"),
        (("--frame-start", "9", "--frame-end", "9", *TO_BAKED), "after --frame-start"),
        (("--output", "wood.png"), "must end in .blend"),
        (("--export", "wood.png"), "must end in .glb or .fbx"),
    ],
)
def test_bad_arguments(arguments, words, capsys):
    corridor()
    save()
    assert words in failure("arguments", *arguments, status=2) and words in capsys.readouterr().err


@pytest.mark.parametrize("arguments", [[], ["boil"], ["bake", "--dry-run", "--report", "shot.blend"]])
def test_bad_arguments_with_no_report_to_write(arguments):
    corridor()
    save()
    before = files()
    assert carom().main(arguments) == 2 and files() == before


@pytest.mark.parametrize(
    ("kind", "arguments", "words"),
    [
        ("input", ("--object", "Bal"), 'no object "Bal" in the scene "Scene". Did you mean "Ball"?'),
        ("input", ("--collider", "Ceiling"), 'no object "Ceiling"'),
        ("input", ("--collection", "Balls"), 'no collection "Balls"'),
        ("input", ("--collection", "Props"), '"Props" holds no body'),
        ("input", ("--collider-collection", "Props"), '"Props" holds nothing to collide with'),
        ("input", ("--scene", "Take 2"), 'no scene "Take 2"'),
        ("input", ("--view-layer", ""), 'no view layer ""'),
        ("input", ("gone.blend",), "gone.blend"),
        ("input", ("notes.blend",), "cannot be opened"),
        ("refusal", ("--scene", "Empty"), '"Empty" has no bodies'),
        ("refusal", ("--object", "Near"), '"Near" is not a body'),
        ("refusal", ("--collider", "Ball"), '"Ball" is a body'),
        ("refusal", ("--collider", "Marker"), '"Marker" has no surface'),
        ("refusal", ("--frame-start", "60"), '"Ball" is to be baked from frame 60 to 49'),
        ("refusal", ("--frame-end", "99999999999"), "no frame 99999999999"),
        ("warnings", ("--strict",), "1 warning"),
        ("output", ("--export", "missing/shot.fbx"), "there is no folder"),
    ],
)
def test_a_failure_keeps_the_last_output(kind, arguments, words):
    corridor()
    collection("Props", add("Marker"))
    bpy.data.scenes.new("Empty")
    save()
    Path("baked.blend").write_text("the last good one")
    Path("notes.blend").write_text("not a Blender file")
    assert words in failure(kind, *arguments, *TO_BAKED)


def test_with_no_file_open():
    corridor()
    assert "No .blend file is open" in failure("input", *TO_BAKED)


@pytest.mark.parametrize(
    "output", ["missing/baked.blend", "folder.blend", "shot.blend/baked.blend", "x" * 300 + ".blend"]
)
def test_an_unwritable_output_is_found_before_the_bake(output):
    shot, _, _ = corridor()
    save()
    Path("folder.blend").mkdir()
    assert "cannot be written" in failure("output", "--output", output)
    assert not shot.animation_data


def test_an_unwritable_report_is_found_before_the_bake(capsys):
    shot, _, _ = corridor()
    save()
    assert carom().main(["bake", *TO_BAKED, "--report", "missing/report.json"]) == 1
    assert capsys.readouterr().err.count("there is no folder") == 1 and not shot.animation_data


@pytest.mark.parametrize("output", ["shot.blend", "./sub/../shot.blend", "soft.blend", "hard.blend", "here/shot.blend"])
def test_the_input_is_not_overwritten_unasked(output):
    corridor()
    save()
    Path("sub").mkdir()
    Path("soft.blend").symlink_to("shot.blend")
    Path("hard.blend").hardlink_to("shot.blend")
    Path("here").symlink_to(".", target_is_directory=True)
    assert "add --overwrite" in failure("output", "--output", output)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_the_report_replaces_neither_the_input_nor_the_output(link, compress, capsys):
    corridor()
    save("odd.blend", compress=compress).rename("odd.json")
    for name in ("baked", "shot"):
        link(Path(f"{name}.json"), save(f"{name}.blend", compress=compress))
    Path("linked.blend").symlink_to("odd.json")
    before = files()
    for arguments, status in (
        (("--report", "shot.json", *TO_BAKED), 1),
        (("--report", "baked.json", *TO_BAKED), 1),
        (("--report", "odd.json", "--output", "linked.blend"), 1),
        (("odd.json", "--report", "odd.json", *TO_BAKED), 1),
        (("odd.json", "--report", "odd.json"), 2),
    ):
        assert carom().main(["bake", *arguments]) == status and files() == before
        assert "would replace a Blender file" in capsys.readouterr().err


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("arguments", [(), ("--output", "shot.blend")])
def test_overwriting_keeps_the_permissions_and_the_compression(arguments, compress):
    corridor()
    shot = save(compress=compress)
    shot.chmod(0o664)
    mode = shot.stat().st_mode
    run(str(shot), "--overwrite", *arguments)
    assert shot.stat().st_mode == mode and shot.read_bytes().startswith(b"BLENDER") != compress
    assert hits(load(shot)["Ball"]) == [("Near", 13)]


def test_overwriting_a_link_leaves_the_file_that_it_led_to():
    corridor()
    stored = save("stored.blend").read_bytes()
    Path("shot.blend").symlink_to("stored.blend")
    run("shot.blend", "--overwrite")
    assert Path("stored.blend").read_bytes() == stored and hits(load("shot.blend")["Ball"]) == [("Near", 13)]


def test_a_dry_run_saves_nothing():
    corridor()
    save()
    before = files()
    report = run("--dry-run", "--overwrite", "--export", "shot.fbx")
    assert (report["status"], report["impacts"], report["output"]) == ("finished", 1, None) and files() == before


def imported_ball():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.fbx(filepath=os.path.abspath("shot.fbx"), anim_offset=0)
    return bpy.data.objects["Ball"]


@pytest.mark.parametrize(("start", "shift"), [(1, 0), (-10, 10)])
def test_it_exports_the_frames_that_it_baked_and_saves_nothing_unasked(start, shift):
    corridor()
    original = save().read_bytes()
    report = run("--export", "shot.fbx", "--frame-start", str(start), "--frame-end", "90")
    assert (report["output"], report["exports"]) == (None, [os.path.abspath("shot.fbx")])
    assert sorted(os.listdir()) == ["report.json", "shot.blend", "shot.fbx"]
    assert Path("shot.blend").read_bytes() == original and "export" in report["seconds"]
    shot = imported_ball()
    assert on_frame(shot, start + shift + 12) == about((2, 0, 0))
    assert on_frame(shot, 90 + shift) == about((4 - (90 - start) / 6, 0, 0))


def test_it_exports_a_scene_that_is_not_the_active_one():
    take = bpy.data.scenes.new("Take 2")
    take.collection.children.link(collection("Shot", *corridor(), linked=False))
    take.render.fps, take.frame_end = 48, 49
    bpy.data.objects["Ball"].carom.use_hide = True
    assert hits(baked("--scene", "Take 2", "--export", "shot.fbx")["Ball"]) == [("Near", 25)]
    assert scene().name == "Scene" and bpy.data.scenes.keys() == ["Scene", "Take 2"]
    assert on_frame(imported_ball(), 25) == about((2, 0, 0))


def test_a_warning_of_the_export_stops_a_strict_run_from_writing_anything():
    corridor()
    block((0, 9, 0), 1).modifiers.new("Wave", "WAVE")
    save()
    failure("warnings", "--collider", "Near", "--strict", "--export", "shot.fbx", *TO_BAKED)
    assert '"Cube" only in the shape of the first frame' in read_report()["warnings"][0]


def shot_with_a_library():
    """The library has a wall, and a body that is baked there."""
    collection("Set", block((3.25, 0, 0), (2, 9, 9)), ball((0, 3, 0), (4, 0, 0)))
    library = save("set.blend").absolute()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ball(velocity=(4, 0, 0), collider_source="VISIBLE")
    save()
    with bpy.data.libraries.load(str(library), link=True, relative=True) as (_, wanted):
        wanted.collections = ["Set"]
    scene().collection.children.link(wanted.collections[0])


def test_relative_paths_stay_right_in_another_folder():
    shot_with_a_library()
    image = bpy.data.images.new("Wood", 2, 2)
    image.filepath_raw, image.use_fake_user = "//wood.png", True
    image.save()
    save()
    Path("out/v1").mkdir(parents=True)
    report = run("shot.blend", "--output", "out/v1/baked.blend")
    assert hits(load("out/v1/baked.blend")["Ball", None]) == [("Cube", 13)]
    assert Path(bpy.data.libraries[0].filepath[2:]) == Path("../../set.blend") and not bpy.data.libraries[0].is_missing
    assert Path(bpy.data.images["Wood"].filepath[2:]) == Path("../../wood.png") and bpy.data.images["Wood"].size[0] == 2
    assert len(report["warnings"]) == 1 and 'left out "Ball", linked from a library' in report["warnings"][0]


@pytest.mark.skipif(not bpy.app.build_options.audaspace, reason="this Blender has no audio")
def test_a_bodys_own_relative_sound_file_stays_right_too():
    shot, _, _ = corridor()
    with wave.open("click.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    shot.carom.use_sound, shot.carom.sound_path = True, "//click.wav"
    Path("out").mkdir()
    run(str(save()), "--output", "out/baked.blend")
    assert bpy.data.objects["Ball"].carom.sound_path == "//click.wav"
    shot = load("out/baked.blend")["Ball"]
    assert Path(shot.carom.sound_path[2:]) == Path(bpy.data.sounds["click.wav"].filepath[2:]) == Path("../click.wav")
    assert internal("scene.staleness.bake_inputs").Inputs(scene(), bpy.context.view_layer).changes(shot) == []
    assert run("--dry-run")["impacts"] == 1


def test_libraries_are_not_baked_or_overwritten_and_one_that_is_missing_is_named():
    shot_with_a_library()
    save()
    assert run("shot.blend", "--object", "Ball", "--dry-run", "--strict")["impacts"] == 1
    assert "linked from a library" in failure("refusal", "--object", "Ball [set.blend]", *TO_BAKED)
    assert "is a library" in failure("output", "--output", "set.blend", "--overwrite")
    Path("set.blend").unlink()
    failure("warnings", "shot.blend", "--strict", *TO_BAKED)
    assert 'set.blend" is missing' in read_report()["warnings"][0]


@pytest.mark.parametrize("moment", ["frame_change_post", "save_post"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_baking_or_saving_leaves_the_old_file(moment, number):
    gliding(corridor()[1], (-1, 0, 0))
    save()
    once = [number]
    with calling(getattr(bpy.app.handlers, moment), lambda: once and signal.raise_signal(once.pop())):
        assert number.name in failure("interrupted", "--overwrite", status=128 + number)


@pytest.mark.slow
def test_a_process_that_dies_while_saving_leaves_the_old_file_and_no_report_of_success(tmp_path):
    corridor()
    original = save().read_bytes()
    run("--dry-run")
    code = f"""
import os, sys
import bpy
sys.path.insert(0, {str(checkout.ROOT / "tools")!r})
import checkout
checkout.enable()
bpy.app.handlers.save_post.append(bpy.app.handlers.persistent(lambda *_: os._exit(0)))
sys.modules[checkout.MODULE].main(["bake", "shot.blend", "--overwrite", "--report", "report.json"])
"""
    run_in_blender(code, tmp_path)
    assert Path("shot.blend").read_bytes() == original and read_report()["status"] == "running"


@pytest.mark.parametrize("compress", [False, True])
def test_a_disk_that_fills_up_leaves_the_old_file(compress):
    resource = pytest.importorskip("resource")
    corridor()
    size = save(compress=compress).stat().st_size
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    with (
        calling(bpy.app.handlers.save_pre, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size // 2, limits[1]))),
        calling(bpy.app.handlers.save_post_fail, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limits)),
    ):
        try:
            assert 'shot.blend" cannot be written' in failure("output", "--overwrite")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            signal.signal(signal.SIGXFSZ, handler or signal.SIG_DFL)


def test_the_function_changes_nothing_if_it_refuses_or_its_progress_raises():
    shot, _, far = corridor()
    shot.carom.collider_source = "VISIBLE"

    def state():
        return scene_dump(), shot.carom.collider_source, shot.carom.use_scene_range, shot.carom.frame_end

    def give_up(share):
        if share > 0:
            raise TimeoutError

    before = state()
    with pytest.raises(carom().RefusalError, match="over the limit"):
        carom().bake([shot], colliders=[far], frame_end=500_000)
    with pytest.raises(TimeoutError):
        carom().bake([shot], colliders=[far], frame_end=30, progress=give_up)
    for empty in ({"bodies": []}, {"colliders": []}):
        with pytest.raises(carom().RefusalError, match="is empty"):
            carom().bake(**empty)
    assert state() == before
    assert carom().bake([shot], colliders=[far]).impacts == 1 and on_frame(shot, 25) == about((4, 0, 0))
