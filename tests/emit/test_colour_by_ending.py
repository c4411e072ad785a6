"""Colour by Ending, judged by renders and by what the objects and instances carry."""

import bpy
import numpy as np
import pytest

from support import internal
from support.build import add, bake, choose, key, launch, primitive, scene
from support.emitting import BLUE, GREEN, RED, WHITE, emit, pellet, picture, quarters, spheres
from support.playback import about, show
from support.processes import run_in_blender
from support.snapshot import differences, snapshot

CORNERS = [(-1, 1), (1, 1), (-1, -1), (1, -1)]
OWN = (0.2, 0.4, 0.6)
RENDER = """
import bpy
bpy.ops.wm.open_mainfile(filepath="shot.blend")
assert not hasattr(bpy.types.Object, "carom")
bpy.ops.render.render(write_still=True)
"""


def paint(colour=OWN):
    material = bpy.data.materials.new("Paint")
    if not material.node_tree:
        material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Specular IOR Level"].default_value = (*colour, 1), 0
    return material


def ending_at(*places, material=None):
    """Baked cubes with one mesh, which start on the other side of the origin."""
    first = primitive("cube", size=0.8)
    if material:
        first.data.materials.append(material)
    bodies = [first, *(add("Cube", first.data) for _ in places[1:])]
    for body, place in zip(bodies, np.array(places, float), strict=True):
        body.location = -place
        launch(body, place, collide_bodies=False)
    bake(*bodies)
    return bodies


def four(**options):
    return ending_at(*((x, 0, z) for x, z in CORNERS), **options)


def colour(*objects, image=None, **arguments):
    choose(*objects)
    assert bpy.ops.carom.colour_by_ending(**arguments, **{"image": image.name} if image else {}) == {"FINISHED"}
    return colours_of(objects)


def colours_of(objects):
    return np.array([obj.color[:3] for obj in objects])


def film(folder):
    """From the front, 6 m wide, in white light from all round, so that a matt surface shows its own colour."""
    camera = add("Camera", bpy.data.cameras.new("Camera"), location=(0, -10, 0), rotation_euler=(np.pi / 2, 0, 0))
    camera.data.type, camera.data.ortho_scale, scene().camera = "ORTHO", 6, camera
    world = scene().world = bpy.data.worlds.new("World")
    if not world.node_tree:
        world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (1, 1, 1, 1)
    render = scene().render
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 60, 60
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(folder / "shot.exr")
    scene().cycles.samples, scene().cycles.use_denoising = 16, False
    show(49)


def rendered_at(places, renders=True):
    if renders:
        bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene().render.filepath)
    pixels = np.reshape(image.pixels[:], (60, 60, 4))
    bpy.data.images.remove(image)
    cells = np.rint(np.array(places) * 10 + 30).astype(int)
    return np.array([pixels[z - 1 : z + 1, x - 1 : x + 1, :3].mean(axis=(0, 1)) for x, z in cells])


def fan(**arguments):
    """Four bodies that end apart, in the plane of the front view."""
    source = pellet((1, 0, 0), lock_axes=(False, True, False))
    source.data.materials.append(paint())
    source.hide_render = True
    return source, emit(source, **{"count": 4, "spread": np.pi, "size": 3, "seed": 3, **arguments})


def expected_of(emitted):
    """The endings in the front view, and the colours of `quarters` there."""
    places = spheres(emitted, 49)[0][:, ::2]
    is_right, is_top = (places > (places.min(axis=0) + places.max(axis=0)) / 2).T
    return places, np.array([[BLUE, WHITE], [RED, GREEN]])[is_top.astype(int), is_right.astype(int)]


def test_it_renders_without_the_add_on_and_leaves_others_with_the_same_mesh_and_material_alone(tmp_path):
    bodies = four(material=(material := paint()))
    other, nodes = add("Other", bodies[0].data), material.node_tree.nodes.keys()
    colour(*bodies, image=quarters())
    film(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), copy=True)
    run_in_blender(RENDER.replace("shot.blend", (tmp_path / "shot.blend").as_posix()), tmp_path)
    assert rendered_at([*CORNERS, (0, 0)], renders=False) == about([RED, GREEN, BLUE, WHITE, OWN], 0.03)
    assert other.active_material == material and material.node_tree.nodes.keys() == nodes
    assert not any(internal("operators.staleness").what_has_changed(bpy.context, body) for body in bodies)


@pytest.mark.parametrize("instances", [False, True])
def test_an_emission_is_coloured_and_so_is_the_next_until_the_colours_are_removed(instances, tmp_path):
    source, emitted = fan(instances=instances)
    film(tmp_path)
    colour(source, image=quarters(), projection="FRONT")
    for arguments in ({}, {"seed": 18}, {"instances": not instances}):
        emitted = emit(source, **arguments) if arguments else emitted
        places, expected = expected_of(emitted)
        assert rendered_at(places) == about(expected, 0.05) and len(bpy.data.materials) == 2
    assert source.color[:] == (1, 1, 1, 1) and source.active_material.name == "Paint"
    assert bpy.ops.carom.remove_colours() == {"FINISHED"}
    assert rendered_at(places) == about([OWN] * 4, 0.05) and bpy.data.materials.keys() == ["Paint"]
    assert rendered_at(expected_of(emit(source, seed=3))[0]) == about([OWN] * 4, 0.05)


def test_baking_one_again_renews_the_whole_picture():
    bodies = four()
    assert colour(*bodies, image=quarters()) == about([RED, GREEN, BLUE, WHITE])
    launch(bodies[0], (-3, 0, 1))
    bake(bodies[0])
    # The heap now reaches to x = -5, so the third lies in its right half.
    assert colours_of(bodies) == about([RED, GREEN, WHITE, WHITE])


def test_a_bake_warns_if_the_image_has_gone():
    bodies = four()
    colour(*bodies, image=(image := quarters()))
    bpy.data.images.remove(image)
    summary = internal("scene.headless.api").bake(bodies)
    assert "The colours are out of date" in summary.warnings[-1] and colours_of(bodies[:1]) == about([RED])


@pytest.mark.parametrize("slot", ["none", "empty", "mesh", "object", "without nodes", "group"])
def test_any_material_shows_it_and_removing_gives_all_back(slot, tmp_path):
    bodies = four(material=paint() if slot in ("mesh", "object", "group") else None)
    if slot in ("empty", "without nodes"):
        bodies[0].data.materials.append(bpy.data.materials.new("Plain") if slot == "without nodes" else None)
    if slot == "object":
        bodies[0].material_slots[0].link = "OBJECT"
        bodies[0].material_slots[0].material = paint(GREEN)
    if slot == "group":
        group, tree = bpy.data.node_groups.new("Look", "ShaderNodeTree"), bodies[0].active_material.node_tree
        group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        (node := tree.nodes.new("ShaderNodeGroup")).node_tree = group
        tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs[0])
    bodies[0].color, bodies[0].carom.picture_image = (0.5, 0.25, 0, 0.5), quarters()
    film(tmp_path)
    slots, before = [[(s.link, s.material) for s in body.material_slots] for body in bodies], snapshot()
    colour(*bodies)
    colour(*bodies)
    # A new material has the default sheen of 4 %.
    assert rendered_at(CORNERS) == about([RED, GREEN, BLUE, WHITE], 0.08)
    assert bpy.ops.carom.remove_colours() == {"FINISHED"} and not differences(before)
    assert [[(s.link, s.material) for s in body.material_slots] for body in bodies] == slots


@pytest.mark.parametrize(
    ("options", "space", "linear"),
    [({}, "sRGB", 0.3185), ({}, "Non-Color", 0.6), ({"float_buffer": True}, None, 0.6)],
)
def test_byte_images_are_srgb_and_float_images_linear(options, space, linear):
    image = picture([[WHITE]], **options)
    if space:
        image.colorspace_settings.name = space
    image.pixels[:] = 0.6, 0, 1, 1
    assert colour(*four(), image=image)[0] == about((linear, 0, 1), 1e-3)


@pytest.mark.parametrize("depth", ["8", "16"])
def test_a_file_gives_the_colour_that_was_saved_in_it(depth, tmp_path):
    scene().view_settings.view_transform, scene().render.image_settings.color_depth = "Standard", depth
    picture([[OWN]], float_buffer=True).save_render(str(tmp_path / "own.png"))
    assert colour(*four(), image=bpy.data.images.load(str(tmp_path / "own.png")))[0] == about(OWN, 0.01)


def test_a_clear_pixel_leaves_the_materials_own_colour(tmp_path):
    colour(*four(material=paint()), image=picture([[RED, (0, 1, 0, 0)]]), fit="STRETCH")
    film(tmp_path)
    assert rendered_at(CORNERS) == about([RED, OWN, RED, OWN], 0.03)


@pytest.mark.parametrize(("view", "axes"), [("FRONT", [0, 2]), ("SIDE", [1, 2]), ("TOP", [0, 1])])
def test_each_flat_view_is_upright_and_automatic_takes_the_broad_one(view, axes):
    places = np.zeros((4, 3))
    places[:, axes] = CORNERS
    bodies, image = ending_at(*places), quarters()
    for projection in (view, "AUTO"):
        assert colour(*bodies, image=image, projection=projection) == about([RED, GREEN, BLUE, WHITE])


@pytest.mark.parametrize(("fit", "column"), [("FIT", [0, 2, 5, 7]), ("CROP", [2, 3, 4, 5]), ("STRETCH", [0, 2, 5, 7])])
def test_framing_keeps_the_proportions_unless_it_stretches(fit, column):
    # The heap is 3.8 m square, and the image twice as wide as high.
    image = picture([[(x / 8, y / 4, 0) for x in range(8)] for y in reversed(range(4))], float_buffer=True)
    found = colour(*ending_at(*((t, 0, t) for t in (-1.5, -0.6, 0.6, 1.5))), image=image, fit=fit)
    assert found[:, 0] * 8 == about(column) and found[:, 1] * 4 == about([0, 0, 3, 3] if fit == "FIT" else range(4))


def test_a_body_that_has_spilled_does_not_widen_the_picture():
    bodies = ending_at(*((0.4 * x, 0.8 * y, 0.4 * z) for y in range(4) for x, z in CORNERS), (30, 0, -30))
    assert colour(*bodies, image=quarters(), projection="FRONT") == about([RED, GREEN, BLUE, WHITE] * 4 + [WHITE])


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
def test_the_camera_projects_it_over_its_frame_from_where_it_ends(kind, tmp_path):
    bodies = four()
    film(tmp_path)
    camera = scene().camera
    camera.data.type = kind
    key(camera, "location", {1: (0, -10, 0), 49: (0, 10, 0)})
    key(camera, "rotation_euler", {1: (np.pi / 2, 0, 0), 49: (np.pi / 2, 0, np.pi)})
    show(1)
    assert colour(*bodies, image=quarters(), projection="CAMERA") == about([GREEN, RED, WHITE, BLUE])
    camera.data.shift_x = 0.3
    assert colour(*bodies) == about([RED, RED, BLUE, BLUE]) and scene().frame_current == 1


def test_hidden_bodies_are_coloured_where_their_own_lifetimes_end():
    source, emitted = fan(lifetime=20, lifetime_variation=0.5)
    places = np.array([spheres([body], body.carom.frame_end)[0][0] for body in emitted])
    show(49)
    colour(source, image=picture([[RED, GREEN]]), projection="FRONT")
    middle = (places[:, 0].min() + places[:, 0].max()) / 2
    assert colours_of(emitted) == about([GREEN if x > middle else RED for x in places[:, 0]])


def test_one_emitted_body_stands_for_all_and_several_for_themselves():
    _, emitted = fan()
    colour(*emitted[:2], image=picture([[RED]]))
    assert colours_of(emitted) == about([RED, RED, WHITE, WHITE])
    colour(emitted[3], image=picture([[BLUE]]))
    assert colours_of(emitted) == about([BLUE] * 4)


def test_an_emission_that_is_not_baked_at_once_gets_its_colours_with_its_bake():
    source, _ = fan()
    colour(source, image=quarters(), projection="FRONT")
    emitted = emit(source, seed=18, bake=False)
    assert colours_of(emitted) == about([WHITE] * 4)
    bpy.ops.carom.bake_emission()
    assert colours_of(emitted) == about(expected_of(emitted)[1])


def test_an_empty_shows_it_on_its_children(tmp_path):
    body = launch(add("Rig"), (0.5, 0, 0.5))
    primitive("cube", size=0.8).parent = body
    bake(body)
    colour(body, image=picture([[RED]]))
    film(tmp_path)
    assert rendered_at([(1, 1)]) == about([RED], 0.08)


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("no image", '"Cube" has no image'),
        ("wrong name", 'from "Nothing": no image has that name'),
        ("lost file", 'from "Picture", which has no pixels'),
        ("no camera", "the scene has no perspective or orthographic one"),
        ("no bake", '"Cube" has no bake'),
    ],
)
def test_a_refusal_changes_nothing(case, words):
    bodies, image = four(), quarters()
    if case == "lost file":
        image.source, image.filepath = "FILE", "//lost.png"
    if case == "no bake":
        bpy.ops.carom.clear()
    name, before = {"no image": "", "wrong name": "Nothing"}.get(case, image.name), snapshot()
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.carom.colour_by_ending(image=name, projection="CAMERA" if case == "no camera" else "TOP")
    assert not differences(before) and colours_of(bodies) == about([WHITE] * 4)


def test_it_is_one_undo_step():
    names, _ = [body.name for body in four()], quarters()
    bpy.ops.ed.undo_push()
    bpy.ops.carom.colour_by_ending("EXEC_DEFAULT", True, image="Picture")
    assert bpy.data.materials
    bpy.ops.ed.undo()
    assert colours_of(bpy.data.objects[name] for name in names) == about([WHITE] * 4) and not bpy.data.materials
