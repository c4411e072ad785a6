import math
import os
import tempfile

import pytest

_profile = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = _profile.name
pytest.register_assert_rewrite("support")

import bpy  # noqa: E402  (it reads the profile's place when it is imported)

import checkout  # noqa: E402
from support import internal  # noqa: E402

bpy.context.preferences.use_preferences_save = False
checkout.enable()


def pytest_report_header():
    return f"Blender {bpy.app.version_string}"


def pytest_unconfigure():
    checkout.disable()


@pytest.fixture(autouse=True)
def blank_scene():
    """24 frames a second, for two seconds from frame 1."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = 49
    yield
    bpy.context.window_manager.carom_preview = False


@pytest.fixture
def stepped(monkeypatch):
    """A body on a collider that glides would otherwise be run in its frame, by the event engine."""
    monkeypatch.setattr(internal("physics.kinematic.glide"), "_SHORTEST", math.inf)


@pytest.fixture
def heap(stepped, monkeypatch):
    """Every island goes into the heap and stays there, even one of a single body."""
    monkeypatch.setattr(internal("physics.islands.island"), "_FEW", -1)
    monkeypatch.setattr(internal("physics.multibody.scheduler"), "_MOST_LARGE_IMPACTS", math.inf)
    for name in ("_LONELY_STEPS", "_UNLOADED_STEPS"):
        monkeypatch.setattr(internal("physics.heap.heap"), name, math.inf)


@pytest.fixture(params=["gliding frame", "stepped", "heap"])
def either_engine(request):
    if request.param != "gliding frame":
        request.getfixturevalue(request.param)
    return request.param


@pytest.fixture(params=["event engine", "stepped", "heap"])
def any_engine(request, monkeypatch):
    """Keeps every body in one engine from its start, whatever it touches. The scene needs two bodies or a mover."""
    if request.param == "event engine":
        return request.param
    request.getfixturevalue(request.param)
    crowd, island = internal("physics.multibody.scheduler").Crowd, internal("physics.islands.island")
    admit = crowd._admit

    def admit_to_steps(self, body):
        admit(self, body)
        self._go_on(self._timetable.gather([body]))

    monkeypatch.setattr(crowd, "_admit", admit_to_steps)
    monkeypatch.setattr(island, "_needs_steps", lambda *_: True)
    monkeypatch.setattr(island, "_has_surfaces_or_steers", lambda _: True)
    return request.param
