"""When emitted bodies start and end: between frames, at another body's impacts, and burning away."""

import bpy
import numpy as np
import pytest

from support.build import bake, ball, gliding, ground, wall_at
from support.emitting import emit, pellet, refused, shown_instances, shown_objects
from support.playback import about, show


def launch_frames(bodies):
    return np.array([body.carom.frame_start + body.carom.subframe for body in bodies])


def ricochet(**settings):
    """It strikes the ground at frame 7.3 with a speed of 4, and the wall at frame 19.6 with 12."""
    bullet, colliders = ball((0, 0, 1.3), (12, 0, -4), **settings), (ground(), wall_at(9.55))
    bake(bullet, *colliders)
    return bullet, colliders


def test_a_stream_is_evenly_spaced_and_each_body_shows_from_its_launch():
    bodies = emit(pellet((24, 0, 0)), count=144, spread=0, launch_frames=6, subframes=True)
    places = np.sort(shown_objects(bodies, 7)[:, 0, 3])
    assert len(places) == 144 and np.diff([0, *places, 6]).max() < 2 * 6 / 144
    assert len(shown_objects(bodies, 2.5)) == pytest.approx(36, abs=1)


def test_a_source_that_moves_emits_from_where_it_is_between_frames():
    bodies = emit(gliding(pellet((0, 6, 0)), (24, 0, 0)), count=40, spread=0, launch_frames=3, subframes=True)
    assert shown_objects(bodies, 10)[:, 0, 3] == about(launch_frames(bodies) - 1)
    assert len(set(launch_frames(bodies))) > 20


def test_lifetimes_vary_and_leave_the_launches_alone():
    source = pellet()
    before = [body.carom.direction[:] for body in emit(source, count=100, lifetime=20, bake=False)]
    bodies = emit(source, lifetime_variation=0.5)
    lives = [body.carom.frame_end - body.carom.frame_start for body in bodies]
    assert (min(lives), max(lives)) == (10, 30) and np.mean(lives) == pytest.approx(20, abs=0.5)
    assert [body.carom.direction[:] for body in bodies] == before


@pytest.mark.parametrize("along_normals", [True, False])
def test_sparks_start_at_each_impact_and_more_at_the_harder(along_normals):
    _, colliders = ricochet()
    bodies = emit(pellet((2, 0, 0)), *colliders, count=200, spread=0, striker="Ball", along_normals=along_normals)
    early = launch_frames(bodies) < 10
    assert early.sum() == pytest.approx(50, abs=15)
    assert launch_frames(bodies) == about(np.where(early, 7.3, 19.6))
    ways = np.array([(0, 0, 1), (-1, 0, 0)] if along_normals else np.divide([(3, 0, 1), (-3, 0, 1)], np.sqrt(10)))
    starts = np.array([(3.15, 0, 0.1), (9.45, 0, 2.3)])
    expected = starts + 2 * ways * (25 - np.array([[7.3], [19.6]])) / 24
    assert shown_objects(bodies, 25)[:, :3, 3] == about(expected[(~early).astype(int)], 0.002)
    assert not [body for body in bodies if body.carom.events() or body.carom.last_bake.warnings()]


def test_soft_impacts_throw_no_sparks():
    _, colliders = ricochet(min_impact_speed=5)
    assert launch_frames(emit(pellet(), *colliders, count=9, striker="Ball")) == about([19.6] * 9)


def test_a_striker_without_impacts_is_refused():
    bullet, source = ball(), pellet()
    assert '"Ball", which has no bake. Bake that first' in refused(source, striker="Ball")
    bake(bullet)
    assert '"Ball", which has none from frame 1 to 49' in refused(source, striker="Ball")
    assert '"Nobody": no object has that name' in refused(source, striker="Nobody")


@pytest.mark.parametrize("settings", [{"face_path": True}, {"mode": "ROLL", "spin": (0, 20, 5)}])
def test_instances_start_between_frames_as_objects_do(settings):
    _, colliders = ricochet()
    source, frames = pellet(**settings), (7.2, 7.35, 8, 9.1, 19.7, 21, 30)
    bodies = emit(source, *colliders, count=12, striker="Ball", launch_frames=3, lifetime=15)
    expected = [shown_objects(bodies, frame) for frame in frames]
    (instancer,) = emit(source, instances=True)
    assert len(expected[0]) == 0 < len(expected[3])
    for frame, matrices in zip(frames, expected, strict=True):
        assert shown_instances(instancer, frame) == about(matrices, 0.03)


def test_instances_shrink_and_know_their_age():
    (instancer,) = emit(pellet((24, 0, 0)), count=1, spread=0, lifetime=20, shrink=0.8, instances=True)
    assert shown_instances(instancer, 6)[0, :3] == about([(0.8, 0, 0, 5), (0, 0.8, 0, 0), (0, 0, 0.8, 0)])
    nodes = instancer.modifiers[0].node_group.nodes
    last, points = next(n for n in nodes if n.type == "GROUP_OUTPUT"), nodes.new("GeometryNodeInstancesToPoints")
    vertices, links = nodes.new("GeometryNodePointsToVertices"), nodes.id_data.links
    for output, node in ((last.inputs[0].links[0].from_socket, points), (points.outputs[0], vertices)):
        links.new(output, node.inputs[0])
    links.new(vertices.outputs[0], last.inputs[0])
    show(6)
    mesh = instancer.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert mesh.attributes["age"].data[0].value == pytest.approx(0.25)
