"""`blender FILE --command carom bake`, with the zip installed in a clean profile of the application.

It runs inside the application, or on the wheel if CAROM_BLENDER names one.
"""

import importlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

import bpy
import pytest

import checkout
from support.build import add, collection, scene
from support.playback import about, key_times, on_frame
from support.shots import corridor, hits, load, read_report, save

BLENDER = os.environ.get("CAROM_BLENDER") or bpy.app.binary_path

pytestmark = pytest.mark.skipif(not BLENDER, reason="needs the Blender application: set CAROM_BLENDER")


@pytest.fixture(scope="module")
def blender(tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile")
    application = os.path.abspath(BLENDER) if os.path.dirname(BLENDER) else BLENDER

    def start(*arguments, status=0, program=application):
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(profile), "PWD": os.getcwd(), "BLENDER": application}
        done = subprocess.run([program, *arguments], env=environment, capture_output=True, text=True, timeout=120)
        # A death by signal is negative, unless a shell script starts Blender.
        assert (128 - done.returncode if done.returncode < 0 else done.returncode) == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    archive = importlib.import_module("build_zip").build(tmp_path_factory.mktemp("dist"))
    start("--command", "extension", "install-file", "--repo", "user_default", "--enable", archive)
    return start


@pytest.fixture(autouse=True)
def shot(blender, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corridor()[0].name = '--version, "é"'
    return save()


def test_it_bakes_saves_and_reports(blender, shot):
    original = shot.read_bytes()
    choice = ("--object", '--version, "é"', "--collider", "Far", "--frame-start", "-5")
    log = blender(shot, "--command", "carom", "bake", *choice, "--output", "baked.blend", "--report", "report.json")
    assert "Carom: progress 100%" in log and read_report()["status"] == "finished"
    assert hits(load()['--version, "é"']) == [("Far", 19)] and shot.read_bytes() == original


def test_the_file_may_follow_the_command_and_the_scene_need_not_be_the_active_one(blender, shot):
    take = bpy.data.scenes.new("Take 2")
    take.collection.children.link(collection("Shot", *bpy.data.objects, linked=False))
    take.render.fps = 48
    save()
    blender("--command", "carom", "bake", shot, "--scene", "Take 2", "--overwrite")
    assert hits(load(shot)['--version, "é"']) == [("Near", 25)]


@pytest.mark.parametrize("before", [(), ("--factory-startup", "--addons", "bl_ext.user_default.carom")])
def test_help(blender, before):
    assert "--collider-collection" in blender(*before, "--command", "carom", "bake", "--help")


def test_scripts_can_import_the_extension(blender, shot):
    code = "from bl_ext.user_default import carom; print('impacts:', carom.bake().impacts)"
    assert "impacts: 1" in blender("--background", shot, "--python-exit-code", "1", "--python-expr", code)


@pytest.mark.parametrize(
    ("file", "arguments", "status", "kind"),
    [
        ("shot.blend", ("--colour", "red"), 2, "arguments"),
        ("shot.blend", ("--object", "Nobody"), 1, "input"),
        ("gone.blend", (), 1, "input"),
    ],
)
def test_failures_reach_the_exit_status_and_the_report(blender, file, arguments, status, kind):
    results = ("--output", "baked.blend", "--report", "report.json")
    assert "Carom: error:" in blender(file, "--command", "carom", "bake", *results, *arguments, status=status)
    assert read_report()["error"]["kind"] == kind and not Path("baked.blend").exists()


def test_a_driver_that_blender_blocks_is_a_warning(blender, shot):
    bpy.data.objects["Near"].driver_add("location", 0).driver.expression = "len(bpy.data.objects)"
    save()
    command = (shot, "--command", "carom", "bake", "--dry-run", "--report", "report.json")
    assert "--enable-autoexec" in blender(*command)
    assert "--enable-autoexec" not in blender("--enable-autoexec", *command[1:], shot)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
@pytest.mark.parametrize(("name", "state"), [("SIGINT", "failed"), ("SIGTERM", "failed"), ("SIGKILL", "running")])
def test_a_signal_while_saving_leaves_the_old_file(blender, shot, name, state):
    original, number = shot.read_bytes(), getattr(signal, name)
    code = f"import bpy, os; bpy.app.handlers.save_post.append(lambda *_: os.kill(os.getpid(), {number:d}))"
    command = ("--command", "carom", "bake", "--overwrite", "--report", "report.json")
    blender(shot, "--python-expr", code, *command, status=128 + number)
    assert shot.read_bytes() == original and read_report()["status"] == state


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_manuals_loop_bakes_a_folder_and_relative_paths_stay_right(blender, shot):
    image = bpy.data.images.new("Wood", 2, 2)
    image.filepath_raw, image.use_fake_user = "//wood.png", True
    image.save()
    save()
    Path("broken.blend").write_text("not a Blender file")
    (loop,) = re.findall(r"```sh\n(.*?)```", (checkout.ROOT / "docs/reference/farms.md").read_text(), re.DOTALL)
    log = blender("-c", f'blender() {{ command "$BLENDER" "$@"; }}\n{loop}', program="sh")
    assert "broken.blend failed" in log and "shot.blend failed" not in log
    assert read_report("baked/broken.json")["error"]["kind"] == "input"
    assert hits(load("baked/shot.blend")['--version, "é"']) == [("Near", 13)]
    assert bpy.data.images["Wood"].size[0] == 2 and read_report("baked/shot.json")["impacts"] == 1


# What Flamenco's Manager gives a job type, as far as the example uses it. It prints the tasks.
COMPILE_JOB = """
const path = require("path"), tasks = [];
const frameChunker = frames => [frames];
const author = {
    Command: (kind, parameters) => parameters,
    Task: name => ({
        name, after: [],
        addCommand(command) { this.command = command },
        addDependency(task) { this.after.push(task.name) },
    }),
};
const formatTimestampLocal = time => time;
const [settings, created] = process.argv.slice(1).map(text => JSON.parse(text));
if (settings) compileJob({ settings, created, addTask: task => tasks.push(task) });
console.log(JSON.stringify(settings ? tasks : JOB_TYPE.settings));
"""
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def run_job_type(*arguments):
    script = (checkout.ROOT / "examples/carom_bake.js").read_text() + COMPILE_JOB
    command = ["node", "--eval", script, *map(json.dumps, arguments)]
    return json.loads(subprocess.check_output(command, stderr=subprocess.PIPE, timeout=120))


def submit(created, **typed):
    """The job's tasks. The hidden settings are worked out here, as Flamenco's add-on does it."""
    names = {"C": bpy.context, "Path": Path, "jobname": "Take", "settings": SimpleNamespace(**typed)}
    names["abspath"] = lambda path: Path(os.path.abspath(bpy.path.abspath(path)))
    hidden = {setting["key"]: eval(setting["eval"], names) for setting in run_job_type() if "eval" in setting}
    return run_job_type({"blendfile": str(save().absolute())} | typed | hidden, created)


@needs_node
def test_each_submission_of_the_flamenco_job_bakes_and_renders_its_own_frames(blender, shot):
    scene().camera = add("Camera", bpy.data.cameras.new("Camera"))
    scene().render.engine, scene().render.resolution_percentage = "CYCLES", 1
    scene().cycles.samples, scene().cycles.use_denoising, scene().render.use_overwrite = 1, False, False
    for created in ("early", "late"):
        tasks = submit(created, frames="1-2", render_folder="//render/")
        assert [task["after"] for task in tasks] == [[], ["bake"]]
        for command in (task["command"] for task in tasks):
            blender("-b", "-y", *command["argsBefore"], command["blendfile"], *command["args"])
        assert read_report("shot.report.json")["output"] == tasks[1]["command"]["blendfile"]
    expected = [f"render/Take/{created}/00000{frame}.png" for created in ("early", "late") for frame in (1, 2)]
    assert sorted(path.as_posix() for path in Path().rglob("*.png")) == expected


@needs_node
def test_the_flamenco_job_can_bake_only_and_refuses_what_it_cannot_render():
    if hasattr(scene().render.image_settings, "media_type"):
        scene().render.image_settings.media_type = "VIDEO"
    scene().render.image_settings.file_format = "FFMPEG"
    assert [task["name"] for task in submit("now", frames="", render_folder="")] == ["bake"]
    for folder, words in (("", b"Set Render Folder"), ("//render/", b"Choose an image format")):
        with pytest.raises(subprocess.CalledProcessError) as caught:
            submit("now", frames="1-2", render_folder=folder)
        assert words in caught.value.stderr


def test_the_manuals_export_commands_keep_an_impact_between_frames(blender, shot):
    bpy.data.objects['--version, "é"'].carom.speed = 5
    save()
    lines = re.findall(r"^    blender (.*)", (checkout.ROOT / "docs/reference/export.md").read_text(), re.MULTILINE)
    assert len(lines) == 2
    for line in lines:
        blender(*shlex.split(line))
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.import_scene.gltf(filepath=os.path.abspath("shot.glb"))
        Path("shot.glb").unlink()
        ball = bpy.data.objects['--version, "é"']
        assert key_times(ball) == about((1, 10.6, 49), 0.005)
        assert on_frame(ball, key_times(ball)[1]) == about((2, 0, 0), 1e-3)
