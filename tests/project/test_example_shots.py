"""The shots in examples/, made with the zip, and judged by what their saved files play."""

import bpy
import numpy as np
import pytest

from support.build import scene
from support.emitting import emitted_by, shown_instances
from support.examples import open_example
from support.judge import distance_to, keeps_the_promise, stay_apart, stays_clear, triangles_of
from support.outputs import mixdown, strips
from support.pinning import turn_between
from support.playback import about, matrix_on, on_frame, show


def solids(body):
    return [obj for obj in body.carom.collider_collection.objects if obj.carom_collider.response != "TRIGGER"]


@pytest.mark.slow
def test_the_bullet_ricochets_three_times_at_its_real_speed_and_strikes_on_frame_60():
    objects = open_example("bullet")
    bullet = objects["Bullet"]
    events, launch = bullet.carom.events(), bullet.carom.frame_start + 1
    assert len(events) == 4 and (events[3].other, events[3].frame) == ("Bull's-eye", about(60, 0.001))
    way = np.linalg.norm(on_frame(bullet, launch + 1) - on_frame(bullet, launch))
    assert way * 24 / scene().carom.time_scale == about(900, 0.1)
    assert keeps_the_promise(bullet, 0.0045, solids(bullet)) and not bullet.carom.last_bake.warnings()
    (sparks,) = emitted_by(objects["Spark"])
    assert not len(shown_instances(sparks, events[0].frame - 0.1))
    for event in events:
        places = shown_instances(sparks, event.frame + 0.5)[:, :3, 3]
        assert (np.linalg.norm(places - event.location, axis=1) < 0.05).sum() > 10
    assert "Carom Tracer" in bullet.carom.last_bake.path_object.modifiers


@pytest.mark.one_version
def test_the_marbles_ride_the_wheel_to_the_tray_and_sound():
    objects = open_example("marble_machine")
    marbles, frames = [obj for obj in objects if obj.name.startswith("Marble")], []
    for marble in marbles:
        struck = {event.other.partition(".")[0] for event in marble.carom.events()}
        x, _, z = on_frame(marble, scene().frame_end)
        assert {"Vane", "Chime"} <= struck and x > 0.19 and z < 0.04
        frames += {round(event.frame) for event in marble.carom.events() if event.speed >= 0.05}
    assert len(strips()) == bpy.app.build_options.audaspace and len(frames) > 40
    assert stays_clear(marbles, 0.008, solids(marbles[0]), per_frame=1)
    stay_apart(marbles, per_frame=2)


@pytest.mark.one_version
def test_the_break_pots_a_ball_and_the_second_shot_comes_off_three_cushions():
    objects = open_example("pool")
    cue, balls = objects["Cue Ball"], [obj for obj in objects if obj.carom.enabled]
    struck = [event.other.partition(".")[0] for event in cue.carom.events() if event.other != "Bed"]
    assert len(balls) == 16 and struck[:4] == ["Cushion"] * 3 + ["Ball 1"]
    for ball in balls:
        is_potted = any(event.kind == "ENTER" for event in ball.carom.last_bake.all_events())
        assert is_potted == (on_frame(ball, scene().frame_end)[2] < 0)
        assert keeps_the_promise(ball, 0.028575, solids(ball), between=1)
    assert any(on_frame(ball, 170)[2] < 0 for ball in balls)
    stay_apart(balls, per_frame=1)


@pytest.mark.one_version
def test_the_pinball_is_kicked_by_bumpers_and_struck_by_both_flippers():
    objects = open_example("pinball")
    ball = objects["Ball"]
    for name in ("Left Flipper", "Right Flipper"):
        speeds = [
            np.linalg.norm(on_frame(ball, event.frame + 1.1) - on_frame(ball, event.frame + 1)) * 240
            for event in ball.carom.events()
            if event.other == name
        ]
        assert max(speeds) > 1.2
    bump = next(event for event in ball.carom.events() if event.other.startswith("Bumper"))
    leaving = (on_frame(ball, bump.frame + 0.04) - on_frame(ball, bump.frame + 0.02)) * 24 / 0.02
    assert np.dot(leaving, bump.normal) == about(1.2, 0.05) and objects[bump.other].children
    assert stays_clear([ball], 0.0135, solids(ball), per_frame=1)


@pytest.mark.one_version
def test_the_camera_gets_through_the_house_though_its_own_keys_do_not():
    camera = open_example("camera_walk")["Camera"]
    assert stays_clear([camera], 0.3, solids(camera), per_frame=1)
    assert on_frame(camera, 300) == about((10.6, 6, 4.4)) and camera.carom.last_bake.outcome == "FINISHED"
    bpy.context.view_layer.objects.active = camera
    bpy.ops.carom.clear()
    for frame in (60, 87, 120, 228):
        assert distance_to(on_frame(camera, frame), triangles_of(*solids(camera))) < 0.2


@pytest.mark.one_version
def test_the_grinder_throws_5000_sparks_that_stay_in_the_workshop():
    spark = open_example("grinder")["Spark"]
    (sparks,) = emitted_by(spark)
    triangles, seen = triangles_of(*solids(spark)), set()
    for frame in range(1, 97, 5):
        show(frame)
        instances = bpy.context.evaluated_depsgraph_get().object_instances
        seen |= {tuple(each.persistent_id) for each in instances if each.is_instance}
    assert len(seen) == 5000
    places = shown_instances(sparks, 48.3)[:, :3, 3]
    assert len(places) > 1000 and (places[:, 2] > 0).all() and (places[:, :2] < (1.2, 0.9)).all()
    assert min(distance_to(place, triangles) for place in places) > 0.99 * 0.0014


@pytest.mark.one_version
def test_the_beads_stay_in_the_case_and_show_the_sun_over_the_sea():
    (beads,) = emitted_by(open_example("pour")["Bead"])
    x, y, z = shown_instances(beads, scene().frame_end)[:, :3, 3].T
    assert len(x) == 90 and np.abs(x).max() < 0.24 and np.abs(y).max() < 0.005 and 0 < z.min() < z.max() < 0.36
    rows = np.unique([item.value for item in beads.data.attributes["id"].data], return_index=True)[1]
    red, green, blue = np.array([beads.data.attributes["carom_colour"].data[row].color[:3] for row in rows.tolist()]).T
    is_sun, is_sea = np.hypot(x, z - z.max() / 2) < 0.04, z < 0.04
    assert is_sun.any() and (green > 0.8)[is_sun].all() and is_sea.any() and (blue > red)[is_sea].all()


@pytest.mark.slow
def test_the_free_kick_bends_round_the_wall_in_slow_motion_and_ends_in_the_goal():
    objects = open_example("free_kick")
    ball = objects["Ball"]
    path = np.array([on_frame(ball, frame) for frame in range(1, scene().frame_end + 1)])
    passing, steps = np.searchsorted(path[:70, 1], 9.15), np.linalg.norm(np.diff(path, axis=0), axis=1)
    # The straight line to the goal is X = 0, which the wall covers.
    assert path[passing] == about(objects["Gap"].location, 0.07) and path[passing, 0] > 0.8
    assert steps[passing] < 0.07 < 0.8 < min(steps[10], steps[72])
    assert (
        ball.carom.events()[0].other.startswith("Net") and path[-1, 1] > 24 and 3 < ball.carom.spin.length / 6.28 < 13
    )
    assert keeps_the_promise(ball, 0.11, solids(ball), between=1) and not ball.carom.last_bake.warnings()


@pytest.mark.slow
def test_the_marble_plays_ode_to_joy_in_the_mixdown():
    marble = open_example("tune")["Marble"]
    line = "E E F G G F E D C C D E "
    names = f"{line}E D D {line}D C C D D E C D E F E C D E F E D C D g {line}D C C".split()
    beats = ([1] * 12 + [1.5, 0.5, 2]) * 2 + [1] * 4 + [1, 0.5, 0.5, 1, 1] * 2 + [1, 1, 2] + [1] * 12 + [1.5, 0.5]
    times = 0.4 * np.cumsum([1, *beats])
    assert [(event.frame - 1) / 24 for event in marble.carom.events()] == about(times, 0.001)
    assert keeps_the_promise(marble, 0.04, [obj for _, obj in marble.carom.remembered()], between=1)
    if not bpy.app.build_options.audaspace:
        return
    samples, window = mixdown()[:, 0], np.hanning(4800)
    for name, time in zip(names, times, strict=True):
        start, hertz = round(48000 * time), 440 * 2 ** ({"g": -2, "C": 3, "D": 5, "E": 7, "F": 8, "G": 10}[name] / 12)
        levels = np.abs(np.fft.rfft(samples[start : start + 4800] * window, 48000))
        assert levels.argmax() == pytest.approx(hertz, rel=0.01), f"{name} at {time} s"
        # Earlier notes ring on smoothly, so the onset is where the upper partials set in.
        roughness = np.abs(np.diff(samples[start - 960 : start + 960], 2))
        assert abs((roughness > 0.3 * roughness.max()).argmax() - 960) < 96, f"{name} at {time} s"


@pytest.mark.slow
def test_the_figure_finds_both_doors_and_the_stairs_from_two_keys():
    objects = open_example("figure_walk")
    figure, record = objects["Figure"], objects["Figure"].carom.last_bake
    path = np.array([on_frame(figure, frame) for frame in range(1, 401)])
    # The capsule is what keeps to the path, and its nose puts that beside the origin.
    ends = [on_frame(figure, frame, (*record.middle[:2], 0)) - (*record.middle[:2], 0) for frame in (1, 400)]
    assert ends == about([(0.8, 3.9, 0), (9.6, 6, 2.8)], 0.002) and not record.warnings()
    for x, door in ((4, 1.55), (8, 2.55)):
        assert door + record.radius < path[(path[:, 0] > x).argmax(), 1] < door + 0.9 - record.radius
    level = np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1)
    assert level[:280].min() > 0.02 and np.abs(np.diff(path[:, 2])).max() < 0.2
    assert figure["carom_distance"] == pytest.approx(level.sum(), rel=0.03)


@pytest.mark.one_version
def test_the_chain_reaction_runs_link_by_link_and_the_die_lands_on_six():
    objects = open_example("chain_reaction")
    die, frames = objects["Die"], np.arange(1, scene().frame_end + 1)
    links = [objects[name] for name in ("See-saw", "Wheel", *(f"Domino {n}" for n in range(1, 7)), "Die")]
    turns = np.array([[turn_between(matrix_on(obj, 1), matrix_on(obj, frame)) for frame in frames] for obj in links])
    starts = (turns > 0.05).argmax(axis=1)
    assert starts[0] > 5 and (np.diff(starts) >= 0).all() and starts[-1] > starts[2] > starts[0]
    assert turns[0].max() == about(np.radians(20), 0.01) and turns[2:-1, -1].min() > 0.4
    assert on_frame(die, frames[-1])[2] == about(0.008) and matrix_on(die, frames[-1])[2, 2] == about(1)
    # The pips are the faces that have the second material, and six of them are on top.
    centres = np.array([die.matrix_world @ face.center for face in die.data.polygons if face.material_index])
    top = centres[centres[:, 2] > 0.0145] - on_frame(die, frames[-1])
    assert len({tuple(cell) for cell in np.round(top @ matrix_on(die, frames[-1])[:3, :2] / 0.00416) + 0}) == 6
    assert not [text for obj in (objects["Marble"], *links) for text in obj.carom.last_bake.warnings()]
