"""Work that is cancelled, interrupted or undone."""

import itertools

import bpy
import pytest

from support import internal
from support.build import add, bake, choose, launch, primitive, scene, wall_at
from support.busy import TOKENS, busy_scene, named
from support.previewing import finished
from support.snapshot import differences, snapshot


def selection():
    return internal("operators.common").selection_in(bpy.context)


def baking():
    return internal("scene.baking.bake").bake(scene(), bpy.context.view_layer, selection())


def flashing():
    named("Camera").select_set(False)
    return internal("scene.baking.flash_now").flash(scene(), bpy.context.view_layer, selection())


def solving():
    return internal("scene.aim.solver").solve_aim(scene(), bpy.context.view_layer, selection(), named("Ball"), False)


def emitting(**given):
    given |= {"emit_count": 2, "emit_launch_frames": 2}
    return internal("scene.emit.emit").emit(scene(), bpy.context.view_layer, [], named("Ball"), given)


def instancing():
    return emitting(emit_instances=True)


@pytest.mark.slow
@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize("start", [baking, flashing, solving, emitting, instancing])
def test_cancelled_at_any_step_it_has_changed_nothing(start, again, tmp_path):
    body, _ = busy_scene(tmp_path)
    if again:
        list(baking())
        list(start())
        body.carom.speed += 1
    start().close()
    before = snapshot()
    for steps in itertools.count(1):
        work = start()
        if len(list(itertools.islice(work, steps))) < steps:
            break
        work.close()
        assert not differences(before), steps
    assert steps > 1 or (start is flashing and again)


STEPS = (
    lambda: bpy.ops.carom.solve_aim("EXEC_DEFAULT", True),
    lambda: bpy.ops.carom.bake("EXEC_DEFAULT", True),
    lambda: bpy.ops.carom.bake("EXEC_DEFAULT", True),
    lambda: bpy.ops.carom.emit("EXEC_DEFAULT", True, count=2),
    lambda: bpy.ops.carom.emit("EXEC_DEFAULT", True, instances=True),
    lambda: bpy.ops.carom.remove_emission("EXEC_DEFAULT", True),
    lambda: bpy.ops.carom.clear("EXEC_DEFAULT", True),
    lambda: bpy.ops.object.select_pattern("EXEC_DEFAULT", True, pattern="Ball", extend=False),
    lambda: bpy.ops.carom.flash("EXEC_DEFAULT", True),
)


@pytest.mark.slow
@pytest.mark.parametrize("preview", [False, True])
def test_each_step_is_undone_and_redone_and_gives_the_same_again(preview, tmp_path):
    busy_scene(tmp_path)
    scene().frame_set(7)
    bpy.ops.ed.undo_push()
    for number, step in enumerate(STEPS):
        before = snapshot()
        assert step() == {"FINISHED"}
        after = snapshot()
        for move, expected in ((bpy.ops.ed.undo, before), (bpy.ops.ed.redo, after), (bpy.ops.ed.undo, before)):
            if preview:
                finished()
            move()
            assert not differences(expected), (number, move)
        step()
        assert not differences(after, TOKENS), number


@pytest.mark.parametrize(
    ("operator", "edited"),
    [*itertools.product(["first bake", "bake", "clear", "keep_and_continue"], ["Ball", "Wall"]), ("solve_aim", "Ball")],
)
def test_a_step_in_edit_mode_is_undone_and_redone(operator, edited):
    body, wall = launch(primitive("cube", size=0.5), (4, 0, 0), use_markers=True), wall_at(2)
    body.name, body.carom.aim_target = "Ball", add("Target", location=(0, 2, 0))
    if operator != "first bake":
        body.keyframe_insert("location", frame=1)
        bake(body, wall)
        body.carom.speed = 5
    scene().frame_set(20)
    choose(named(edited), body, wall)
    bpy.ops.ed.undo_push()
    bpy.ops.object.mode_set("EXEC_DEFAULT", True, mode="EDIT")
    before = snapshot()
    assert getattr(bpy.ops.carom, operator.split()[-1])("EXEC_DEFAULT", True) == {"FINISHED"}
    assert differences(before)
    after = snapshot()
    bpy.ops.ed.undo()
    assert not differences(before)
    bpy.ops.ed.redo()
    assert not differences(after)
