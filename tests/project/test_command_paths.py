"""What a file that the command saves under another name still finds: its caches, and its places for output."""

import os
import signal
import sys
from pathlib import Path

import bpy
import pytest

import checkout
from support.build import add, collection, primitive, scene
from support.outputs import vertices_on
from support.playback import about, show
from support.shots import corridor, load, save

OUTPUTS = ["baked.blend", "out/baked.blend", "out/shot.blend"]


@pytest.fixture(autouse=True)
def a_saved_shot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()
    corridor()
    save()


def bake_to(output, *arguments, status=0):
    words = ["bake", "shot.blend", "--collider", "Near", "--output", output, *arguments]
    assert sys.modules[checkout.MODULE].main(words) == status


def simulation(kind, frames=12):
    """A falling sheet or its particles, baked to disk and saved. Returns where it is on frame 10."""
    sheet = primitive("grid", x_subdivisions=2, y_subdivisions=2, location=(0, 5, 5))
    modifier = sheet.modifiers.new("Simulation", kind)
    if kind == "SOFT_BODY":
        modifier.settings.use_goal = False
    if kind == "PARTICLE_SYSTEM":
        modifier.particle_system.settings.count, modifier.particle_system.settings.frame_end = 5, 1
    bpy.context.view_layer.update()
    cache_of(sheet).use_disk_cache, cache_of(sheet).frame_end = True, frames
    assert bpy.ops.ptcache.bake_all(bake=True) == {"FINISHED"}
    fallen = heights(sheet)
    assert max(fallen) < 4.9
    show(1)
    save()
    return fallen


def cache_of(sheet):
    return (sheet.particle_systems or sheet.modifiers)[0].point_cache


def heights(sheet):
    points = vertices_on(sheet, 10)
    systems = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems
    return [particle.location.z for particle in systems[0].particles] if systems else points[:, 2]


def cached(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("kind", ["CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM"])
def test_a_disk_cache_plays_in_the_output(kind, output):
    fallen = simulation(kind)
    before = cached("blendcache_shot")
    bake_to(output)
    assert heights(load(output)["Grid"]) == about(fallen) and cached("blendcache_shot") == before


def test_overwriting_keeps_the_cache():
    fallen = simulation("CLOTH")
    bake_to("shot.blend", "--overwrite")
    assert heights(load("shot.blend")["Grid"]) == about(fallen)


def test_the_frames_of_an_earlier_output_go_and_other_files_stay():
    simulation("CLOTH")
    Path("blendcache_baked").mkdir()
    for name in ("47726964_000099_00.bphys", "notes.txt"):
        Path("blendcache_baked", name).write_bytes(b"old")
    bake_to("baked.blend")
    assert cached("blendcache_baked") == cached("blendcache_shot") | {"notes.txt": b"old"}


def test_an_interrupted_save_leaves_no_cache():
    simulation("CLOTH")
    handler = bpy.app.handlers.persistent(lambda *_: signal.raise_signal(signal.SIGINT))
    bpy.app.handlers.save_post.append(handler)
    try:
        bake_to("out/baked.blend", status=130)
    finally:
        bpy.app.handlers.save_post.remove(handler)
    assert os.listdir("out") == []


def test_a_cache_that_cannot_be_copied_fails_the_command(capsys):
    simulation("CLOTH")
    Path("out/blendcache_baked").write_text("in the way")
    bake_to("out/baked.blend", status=1)
    assert "blendcache_baked" in capsys.readouterr().err and os.listdir("out") == ["blendcache_baked"]


@pytest.mark.parametrize("kind", ["CLOTH", "PARTICLE_SYSTEM"])
def test_an_external_cache_plays_in_the_output(kind):
    fallen = simulation(kind)
    Path("blendcache_shot").rename("store")
    cache = cache_of(bpy.data.objects["Grid"])
    cache.use_external, cache.name, cache.index, cache.filepath = True, b"Grid".hex(), 0, "//store"
    save()
    assert heights(load("shot.blend")["Grid"]) == about(fallen)
    bake_to("out/baked.blend")
    assert heights(load("out/baked.blend")["Grid"]) == about(fallen)


def output_paths():
    nodes, tree = bpy.data.objects["Nodes"], getattr(scene(), "compositing_node_group", None) or scene().node_tree
    node, exporter = tree.nodes["File Output"], bpy.data.collections["Props"].exporters[0]
    return [
        (scene().render, "filepath"),
        (scene().render.bake, "filepath"),
        (scene().sequence_editor, "proxy_dir"),
        (node, "directory" if hasattr(node, "directory") else "base_path"),
        (exporter if hasattr(exporter, "filepath") else exporter.export_properties, "filepath"),
        (nodes.modifiers["Nodes"], "bake_directory"),
        (nodes.modifiers["Nodes"].bakes[0], "directory"),
        (nodes.modifiers["Paint"].canvas_settings.canvas_surfaces[0], "image_output_path"),
        (nodes.modifiers["Ocean"], "filepath"),
    ]


@pytest.mark.parametrize("typed", ["//render/", "//", "//../frames/take_####", "/absolute/"])
def test_places_for_output_stay_the_same_from_another_folder(typed):
    obj = primitive("plane")
    obj.name, group = "Nodes", bpy.data.node_groups.new("Baked", "GeometryNodeTree")
    group.nodes.new("GeometryNodeBake")
    for name, kind in (("Nodes", "NODES"), ("Paint", "DYNAMIC_PAINT"), ("Ocean", "OCEAN")):
        obj.modifiers.new(name, kind).show_viewport = False
    obj.modifiers["Nodes"].node_group = group
    bpy.ops.dpaint.type_toggle(type="CANVAS")
    with bpy.context.temp_override(collection=collection("Props", add("Prop"))):
        bpy.ops.collection.exporter_add(name="IO_FH_fbx")
    if hasattr(scene(), "compositing_node_group"):
        tree = scene().compositing_node_group = bpy.data.node_groups.new("Compositing", "CompositorNodeTree")
    else:
        scene().use_nodes = True
        tree = scene().node_tree
    tree.nodes.new("CompositorNodeOutputFile")
    scene().sequence_editor_create()
    for owner, name in output_paths():
        setattr(owner, name, typed)
    save()
    place, frame = os.path.abspath(bpy.path.abspath(typed)), os.path.abspath(scene().render.frame_path(frame=7))
    bake_to("out/baked.blend")
    assert {getattr(*path) for path in output_paths()} == {typed}
    load("out/baked.blend")
    assert {os.path.abspath(bpy.path.abspath(getattr(*path))) for path in output_paths()} == {place}
    assert os.path.abspath(scene().render.frame_path(frame=7)) == frame
    assert scene().render.filepath.startswith("//") == typed.startswith("//")
