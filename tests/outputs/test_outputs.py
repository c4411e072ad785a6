"""Pulse, flash, markers, sounds, points and path, and their life with the bake."""

import math

import bpy
import numpy as np
import pytest

import checkout
from support import internal
from support.build import (
    add,
    bake,
    ball,
    block,
    choose,
    clear,
    curves,
    duplicate,
    key,
    launch,
    primitive,
    refusal,
    scene,
)
from support.nodes import instance_on_points
from support.outputs import LANDINGS, SPEEDS, attribute, bouncer, click_file, heard, inventory, strips, vertices_on
from support.playback import about, key_dump, on_frame, show

HAS_AUDIO = bpy.app.build_options.audaspace
needs_audio = pytest.mark.skipif(not HAS_AUDIO, reason="this Blender has no audio")
ALL = dict.fromkeys(("use_pulse", "use_flash", "use_squash", "use_markers", "use_points", "use_path"), True)


def with_everything(folder):
    return bouncer(**ALL, use_sound=HAS_AUDIO, sound_path=click_file(folder))


def pulse_on(body, frame):
    show(frame)
    return body["carom_pulse"]


def marker_frames():
    return sorted(marker.frame for marker in scene().timeline_markers)


def test_nothing_is_made_unless_it_is_switched_on():
    body, floor = bouncer()
    bake(body, floor)
    assert len(bpy.data.objects) == 2 and not body.modifiers and "carom_pulse" not in body and not marker_frames()


@pytest.mark.parametrize("fade", [4, 11])
def test_the_pulse_is_one_at_each_impact_and_fades(fade):
    body, floor = bouncer(use_pulse=True, pulse_length=fade)
    bake(body, floor)
    for frame in np.arange(-2.1, 50, 0.37):
        since = min((frame - landing for landing in LANDINGS if landing <= frame), default=math.inf)
        assert pulse_on(body, frame) == pytest.approx(max(1 - since / fade, 0), abs=3e-3)
    assert [pulse_on(body, event.frame) for event in body.carom.events()] == about([1, 1, 1])


def test_a_pulse_on_the_first_frame_in_a_rattle_and_without_impacts():
    body, room = ball((0.75, 0, 0), (9000, 0, 0), use_pulse=True), block((0, 0, 0), 2)
    scene().frame_end = 3
    bake(body, room)
    (curve,) = curves(body, '["carom_pulse"]')
    assert np.diff([point.co.x for point in curve.keyframe_points]).min() > 0.01
    assert (pulse_on(body, 0.5), pulse_on(body, 1), pulse_on(body, 20)) == (0, 1, 0) and pulse_on(body, 2.5) > 0.99
    body.carom.speed = 0
    show(1)
    bake(body, room)
    assert pulse_on(body, 1) == 0


def test_a_driver_on_the_pulse_outlives_a_new_bake_and_the_add_on():
    (body, floor), lamp = bouncer(use_pulse=True), add("Lamp")
    bake(body, floor)
    driver = lamp.driver_add("location", 0).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = body, '["carom_pulse"]'
    bake(body, floor)
    checkout.disable()
    try:
        assert on_frame(lamp, 16)[0] == pytest.approx(0.5, abs=1e-4)
    finally:
        checkout.enable()


def test_the_users_own_pulse_property_is_given_back_or_refused():
    body, floor = bouncer(use_pulse=True)
    body["carom_pulse"] = 0.25
    bake(body, floor)
    show(14)
    clear(body)
    assert body["carom_pulse"] == 0.25
    body.keyframe_insert('["carom_pulse"]')
    assert "Rename it" in refusal(body, floor)


def rendered_centre(frame, folder):
    scene().frame_set(frame)
    scene().render.filepath = str(folder / "frame.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene().render.filepath)
    colour = np.reshape(image.pixels[:], (8, 8, 4))[3:5, 3:5, :3].mean(axis=(0, 1))
    bpy.data.images.remove(image)
    return colour


def test_one_click_makes_it_flash_in_a_render_and_leaves_its_material_alone(tmp_path):
    body, floor = bouncer(flash_color=(1, 0, 0), flash_strength=3)
    own = bpy.data.materials.new("Green")
    if not own.node_tree:
        own.use_nodes = True
    shader = own.node_tree.nodes["Principled BSDF"]
    shader.inputs["Emission Color"].default_value, shader.inputs["Emission Strength"].default_value = (0, 1, 0, 1), 1
    shader.inputs["Base Color"].default_value, shader.inputs["Specular IOR Level"].default_value = (0, 0, 0, 1), 0
    body.data.materials.append(own)
    scene().camera = camera = add("Camera", bpy.data.cameras.new("Camera"), location=(0, 0, 1), parent=body)
    render, nodes = scene().render, len(own.node_tree.nodes)
    render.engine, render.resolution_x, render.resolution_y, camera.data.lens = "CYCLES", 8, 8, 200
    render.image_settings.file_format, scene().cycles.samples, scene().cycles.use_denoising = "OPEN_EXR", 64, False
    choose(body, floor)
    assert bpy.ops.carom.flash() == {"FINISHED"}
    for frame, pulse in ((10, 0), (13, 1), (16, 0.5), (22, 0)):
        assert rendered_centre(frame, tmp_path) == about((3 * pulse, 1 - pulse, 0), 0.15)
    assert body.data.materials[:] == [own] and len(own.node_tree.nodes) == nodes


def test_the_flash_button_keeps_the_keys_of_a_bake_and_clear_removes_it():
    body, floor = bouncer()
    before = inventory()
    bake(body, floor)
    curves(body, "location")[0].keyframe_points[1].co.x += 2
    keys = key_dump(body)
    for colour in ((0, 0, 1), (0, 1, 0)):
        body.carom.flash_color = colour
        bpy.ops.carom.flash()
    assert key_dump(body).items() > keys.items()
    assert [material.diffuse_color[:3] for material in bpy.data.materials] == [(0, 1, 0)]
    clear(body)
    assert inventory() == before


def test_a_refused_flash_stays_off():
    body, floor = bouncer(use_scene_range=False, frame_end=0)
    for obj, reason in ((body, "Set the end"), (ball(), "cannot flash")):
        choose(obj, floor)
        with pytest.raises(RuntimeError, match=reason):
            bpy.ops.carom.flash()
        assert not obj.carom.use_flash


@pytest.mark.parametrize("data", [lambda: None, lambda: bpy.data.curves.new("Patch", "SURFACE")])
def test_a_body_that_takes_no_nodes_gets_a_warning(data):
    body = launch(add("Ball", data()), (1, 0, 0), use_flash=True, use_squash=True)
    assert "cannot flash or squash" in bake(body, block((0, 0, 0), 2)) and not body.modifiers


def test_a_bake_that_was_pushed_down_is_not_flashed_on_the_wrong_frames_and_can_be_baked_again():
    body, floor = bouncer(use_pulse=True)
    bake(body, floor)
    data = body.animation_data
    data.nla_tracks.new().strips.new("Bake", 11, data.action)
    data.action = None
    with pytest.raises(RuntimeError, match="bake again"):
        bpy.ops.carom.flash()
    clear(body)
    bake(body, floor)
    assert not body.carom.use_flash and pulse_on(body, body.carom.events()[0].frame) == 1


def test_a_pulse_that_an_override_would_lose_is_refused(tmp_path):
    body, _ = bouncer(use_pulse=True)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {body})
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Ball"]
    override = linked.objects[0].override_create()
    scene().collection.objects.link(override)
    override.override_library.is_system_override = False
    assert "library override" in refusal(override)


def test_markers_are_on_the_nearest_frames_of_the_scene():
    body, floor = bouncer(use_markers=True)
    bake(body, floor)
    assert [(m.frame, m.name) for m in scene().timeline_markers] == [
        (13, "Ball 1: Ground"),
        (27, "Ball 2: Ground"),
        (36, "Ball 3: Ground"),
    ]
    scene().render.frame_map_new, body.carom.min_impact_speed = 200, 2
    bake(body, floor)
    assert marker_frames() == [26, 55]


def test_markers_that_the_user_has_taken_over_stay():
    body, floor = bouncer(use_markers=True)
    scene().timeline_markers.new("Ball 1: Ground", frame=5)
    bake(body, floor)
    _, moved, renamed, bound = scene().timeline_markers
    renamed.name, bound.camera = "Cut", add("Camera", bpy.data.cameras.new("Camera"))
    clear(body)
    assert marker_frames() == [5, 27, 36]
    scene().timeline_markers.clear()
    bake(body, floor)
    for moved in scene().timeline_markers:
        moved.frame += 3
    clear(body)
    assert not marker_frames()


def test_points_hold_the_impacts():
    body, floor = bouncer(use_points=True)
    bake(body, floor)
    points = bpy.data.objects["Ball Impacts"]
    assert points == body.carom.last_bake.points_object and not points.select_get()
    assert vertices_on(points, 20) == about([(0.5, 0, 0), (1.1, 0, 0), (1.46, 0, 0)])
    for name, values in (("frame", LANDINGS), ("time", LANDINGS / 24), ("speed", SPEEDS), ("normal", [(0, 0, 1)] * 3)):
        assert attribute(points.data, name) == about(values)


def test_the_path_is_where_the_body_is_at_its_times():
    body, floor = bouncer(use_path=True)
    bake(body, floor)
    data = bpy.data.objects["Ball Path"].data
    points, frames = attribute(data, "position"), attribute(data, "frame")
    assert (
        attribute(data, "time") == about(frames / 24) and (frames[0], frames[-1]) == (1, 38) and len(data.curves) == 1
    )
    assert points == about([on_frame(body, frame) for frame in frames])
    middles = [on_frame(body, frame) for frame in (frames[1:] + frames[:-1]) / 2]
    assert (points[1:] + points[:-1]) / 2 == about(middles, 0.01 * 0.25)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    (tube,) = [attribute(i.object.data, "position") for i in instances if i.is_instance and i.object.type == "MESH"]
    assert np.linalg.norm(tube.reshape(-1, 8, 3) - points[:, None], axis=2) == about(np.full((len(points), 8), 0.025))


def test_what_is_built_on_the_points_outlives_a_new_bake_and_is_no_collider():
    body, _ = bouncer(use_points=True, use_path=True, collider_source="VISIBLE")
    bake(body)
    points, path, keys = bpy.data.objects["Ball Impacts"], bpy.data.objects["Ball Path"], key_dump(body)
    instance_on_points(points, primitive("cube", location=(0, 30, 9))).name = "Sparks"
    path.data.materials.append(bpy.data.materials.new("Laser"))
    bake(body)
    assert key_dump(body) == keys and points.modifiers and path.data.materials[0].name == "Laser"
    body.carom.min_impact_speed = 4
    scene().collection.objects.unlink(path)
    bake(body)
    assert len(points.data.vertices) == 1 and path.name in scene().objects and len(bpy.data.hair_curves) == 1


@needs_audio
def test_sounds_start_at_the_impacts_and_are_louder_for_harder_ones(tmp_path):
    body, floor = bouncer(use_sound=True, sound_path=click_file(tmp_path, 0.05), sound_volume=2)
    music = strips().new_sound("Music", body.carom.sound_path, 1, 100)
    bake(body, floor)
    assert heard() == about(np.column_stack([(LANDINGS - 1) / 24, [0.05] * 3, 2 * SPEEDS / 5]), 1e-3)
    assert [strip.channel for strip in strips() if strip != music] == [2]
    clear(body)
    assert strips()[:] == [music] and set(bpy.data.sounds) == {music.sound, body.carom.sound} and music.channel == 1


def test_a_sound_that_cannot_be_played_is_refused(tmp_path):
    body, floor = bouncer(use_sound=True)
    (tmp_path / "text.wav").write_text("no sound")
    for path, reason in (("gone.wav", "does not exist"), ("text.wav", "holds no sound")):
        body.carom.sound_path = str(tmp_path / path)
        before = inventory()
        assert (reason if HAS_AUDIO else "without audio") in refusal(body, floor) and inventory() == before


@pytest.mark.parametrize(("switch", "limit"), [("use_markers", "MOST_MARKERS"), ("use_squash", "MOST_SQUASHES")])
def test_too_many_are_refused_and_the_last_bake_stays(switch, limit, monkeypatch, tmp_path):
    body, floor = with_everything(tmp_path)
    bake(body, floor)
    before, body.carom.speed = inventory(), 2
    monkeypatch.setattr(internal("scene.outputs.writer"), limit, 2)
    assert "Raise Min Impact Speed" in refusal(body, floor) and inventory() == before


@pytest.mark.parametrize("key_mode", ["EXACT", "FRAMES"])
def test_a_new_bake_replaces_all_and_clear_removes_all(key_mode, tmp_path):
    body, floor = with_everything(tmp_path)
    body.carom.key_mode, body["mine"] = key_mode, 3
    body.modifiers.new("Mine", "TRIANGULATE")
    key(body, "color", {1: (1, 0, 0, 1), 9: (0, 1, 0, 1)})
    scene().timeline_markers.new("Mine", frame=13)
    before = inventory()
    assert not bake(body, floor)
    baked = inventory()
    show(13)
    assert not bake(body, floor) and inventory() == baked != before
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    clear(bpy.data.objects["Ball"])
    assert inventory() == before


def test_switching_them_off_removes_them_at_the_next_bake(tmp_path):
    body, floor = bouncer(sound_path=click_file(tmp_path))
    bake(body, floor)
    plain = inventory()
    for is_on in (True, False):
        for name in (*ALL, *["use_sound"] * HAS_AUDIO):
            setattr(body.carom, name, is_on)
        show(13)
        bake(body, floor)
    assert inventory() == plain


@pytest.mark.parametrize("renamed", [False, True])
def test_a_duplicate_leaves_those_of_its_original_alone(renamed, tmp_path):
    body, floor = with_everything(tmp_path)
    bake(body, floor)
    before, twin = inventory(), duplicate(body)
    bake(twin, floor)
    assert len(marker_frames()) == 6 and len(bpy.data.objects) == 7
    clear(twin)
    bpy.data.objects.remove(twin)
    assert inventory() == before
    body.name = "Marble" if renamed else body.name
    clear(body)
    assert not marker_frames() and len(bpy.data.objects) == 2 and not strips() and not bpy.data.node_groups


def test_undo_takes_them_back(tmp_path):
    body, floor = with_everything(tmp_path)
    choose(body, floor)
    before = inventory()
    bpy.ops.ed.undo_push()
    bpy.ops.carom.bake("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert inventory() == before


def test_an_awkward_name_stays_text(tmp_path):
    body, floor = with_everything(tmp_path)
    body.name, floor.name = 'a"]\\' + "é" * 29, "=1+1"
    before = inventory()
    bake(body, floor)
    body.modifiers[0].name = 'b"] c'
    bake(body, floor)
    assert len(marker_frames()) == 3 and np.ptp(vertices_on(body, 13)[:, 2]) < 0.4
    clear(body)
    assert inventory() == before


@pytest.mark.parametrize("history", ["baked again", "cleared", "renamed", "renamed and reopened"])
def test_a_duplicate_never_removes_those_of_its_original(history, tmp_path):
    body, floor = with_everything(tmp_path)
    bake(body, floor)
    duplicate(body).name = "Extra"
    if history == "cleared":
        clear(body)
    if "renamed" not in history:
        bake(body, floor)
    body.name = "Hero"
    if "reopened" in history:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    clear(bpy.data.objects["Extra"])
    assert len(marker_frames()) == 3 and len(bpy.data.objects) == 5 and len(strips()) == HAS_AUDIO
    clear(bpy.data.objects["Hero"])
    assert not marker_frames() and len(bpy.data.objects) == 3


def test_clear_in_another_scene_finds_them(tmp_path):
    body, floor = with_everything(tmp_path)
    before, other = inventory(), bpy.data.scenes.new("Other")
    bake(body, floor)
    other.collection.objects.link(body)
    with bpy.context.temp_override(scene=other, view_layer=other.view_layers[0], selected_objects=[body]):
        bpy.ops.carom.clear()
    assert inventory() == before


def test_clear_copes_with_what_the_user_has_done_to_them(tmp_path):
    body, floor = with_everything(tmp_path)
    body.carom.use_flash = False
    bake(body, floor)
    body.modifiers.clear()
    for strip in strips():
        strip.keyframe_insert("volume")
    choose(path := bpy.data.objects["Ball Path"])
    bpy.ops.object.convert(target="MESH")
    clear(body)
    assert not body.animation_data and not bpy.data.node_groups and not strips() and path.data.polygons
    wall = ball((0, 0, 3), (0, 0, -1))
    bake(wall, path)
    assert wall.carom.events()[0].other == "Ball Path"


def test_a_node_group_that_has_lost_an_input_is_refused():
    body, floor = bouncer(use_flash=True)
    bake(body, floor)
    bpy.data.node_groups[0].interface.items_tree["Pulse"].name = "Mine"
    assert '"Pulse" of the node group' in refusal(body, floor)
