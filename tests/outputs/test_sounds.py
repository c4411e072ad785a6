"""Sounds are heard whole, and follow their file wherever Blender takes it."""

import shutil

import bpy
import pytest

from support.build import bake, ball, choose, collection, scene, wall_at
from support.busy import HAS_AUDIO, named, out_of_date, reopen, save
from support.outputs import click_file, heard
from support.playback import about

pytestmark = pytest.mark.skipif(not HAS_AUDIO, reason="this Blender was built without audio")


def shuttle(path):
    """It strikes after 0.27 s, and then every 0.54 s."""
    body = ball(velocity=(1 / 0.27, 0, 0), use_sound=True, sound_path=str(path))
    bake(body, wall_at(1.25), wall_at(-1.25))
    return body


def clicks(seconds=0.05):
    return about([(0.27 + 0.54 * number, seconds, 1) for number in range(4)], 0.002)


@pytest.mark.parametrize("seconds", [0.01, 0.05, 0.061, 0.1])
def test_a_short_sound_is_heard_whole_from_its_impact_on(seconds, tmp_path):
    shuttle(click_file(tmp_path, seconds))
    assert heard() == clicks(seconds)


@pytest.mark.parametrize("deed", ["saved elsewhere", "backslashes", "packed", "path rewritten"])
def test_the_sound_is_found_again(deed, tmp_path):
    for folder in ("sounds", "later"):
        (tmp_path / folder).mkdir()
    click_file(tmp_path / "sounds", 0.05)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    body = shuttle("//sounds\\click.wav" if deed == "backslashes" else "//sounds/click.wav")
    if deed == "packed":
        bpy.ops.file.pack_all()
        shutil.rmtree(tmp_path / "sounds")
    elif deed == "path rewritten":
        (tmp_path / "sounds").rename(tmp_path / "farm")
        body.carom.sound.filepath = "//farm/click.wav"
    reopen(tmp_path / "later/shot.blend")
    assert not out_of_date(named("Ball"))
    bake(named("Ball"))
    assert heard() == clicks() and len(bpy.data.sounds) == 2
    assert named("Ball").carom.sound_path.replace("\\", "/").startswith("//../")


def test_a_body_from_a_library_has_the_librarys_sound_until_it_is_given_another(tmp_path):
    (tmp_path / "library").mkdir()
    click_file(tmp_path / "library", 0.05)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library/props.blend"))
    shuttle("//click.wav")
    collection("Props", *scene().objects)
    library = save(tmp_path / "library/props.blend")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene().frame_end = 49
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.collections = ["Props"]
    linked.collections[0].override_hierarchy_create(scene(), bpy.context.view_layer, do_fully_editable=True)
    for seconds in (0.05, 0.1):
        reopen(tmp_path / "shot.blend")
        bake(body := bpy.data.objects["Ball", None])
        assert heard() == clicks(seconds)
        body.carom.sound_path = click_file(tmp_path, 0.1)


def test_copying_settings_shares_the_sound_and_another_file_outdates_the_bake(tmp_path):
    body, other = shuttle(click_file(tmp_path)), ball((0, 3, 0))
    choose(body, other)
    bpy.ops.carom.copy_settings()
    assert other.carom.sound == body.carom.sound
    body.carom.sound_path = str(shutil.copy(tmp_path / "click.wav", tmp_path / "thud.wav"))
    assert out_of_date(body) == ["outputs"] and other.carom.sound_path.endswith("click.wav")


@pytest.mark.skipif(bpy.app.version < (5, 0, 0), reason="a sequencer shows the window's scene")
def test_the_strips_show_in_a_workspace_that_had_no_sequencer_scene(tmp_path):
    first, second, *_ = bpy.data.workspaces
    first.sequencer_scene, second.sequencer_scene = None, bpy.data.scenes.new("Edit")
    shuttle(click_file(tmp_path))
    assert first.sequencer_scene == scene() and second.sequencer_scene.name == "Edit"
