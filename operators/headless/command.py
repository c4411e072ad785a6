"""Runs `blender FILE --command carom bake`: it opens, bakes, saves, exports and reports."""

import math
import sys
import time
import traceback
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ...scene.animation.timeline import time_stretch
from ...scene.base.language import say
from ...scene.base.messages import RefusalError, counted, quoted
from ...scene.export.export import check_export, exporting, format_of
from ...scene.headless import api, names
from ...scene.headless.blend_copy import saving_copy
from ...scene.headless.blend_input import check_output, check_report, input_warnings, open_input
from ...scene.headless.report import Report
from .command_options import UsageError, parse, report_path
from .console import Console, InterruptionError

# The exit status of a command that has done its work.
_DONE = 0
# The exit status after a refusal, or any other error.
_FAILED = 1
# The exit status for arguments that make no sense, as argparse has it.
_BAD_ARGUMENTS = 2
# The share of the progress that the bake takes, when an export follows.
_BAKING_SHARE = 0.5

_handles: list[Any] = []


class _FailureError(Exception):
    """A failure of the command. `kind` is what the report calls it."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def offer_command() -> None:
    """Registers `carom` as a command of Blender's command line."""
    register: Any = bpy.utils.register_cli_command  # the stubs omit the handle that it returns
    _handles.append(register("carom", main))


def withdraw_command() -> None:
    while _handles:
        bpy.utils.unregister_cli_command(_handles.pop())


def main(arguments: Sequence[str]) -> int:
    """Runs the command on the words after `carom`, and returns the exit status."""
    run = _Run()
    with run.console.catching_signals():
        try:
            return run.finish(run.attempt(arguments))
        except SystemExit:
            # The help has been printed.
            sys.stdout.flush()
            return _DONE


class _Run:
    """One run of the command, with its console and its report."""

    def __init__(self) -> None:
        self.console, self._report = Console(), Report()
        self._report_path: Path | None = None
        self._started = time.perf_counter()

    def attempt(self, arguments: Sequence[str]) -> int:
        """Carries out the command, and returns the exit status. A failure is printed, and noted in the report."""
        try:
            self._report_path = report_path(arguments)
            self._carry_out(parse(arguments))
        except UsageError as error:
            return self._fail("arguments", say("{error}. See carom bake --help", error=error), _BAD_ARGUMENTS)
        except InterruptionError as interruption:
            return self._fail("interrupted", str(interruption), interruption.exit_status)
        except _FailureError as failure:
            return self._fail(failure.kind, str(failure), _FAILED)
        except Exception as error:
            traceback.print_exc()
            return self._fail("internal", f"{type(error).__name__}: {error}", _FAILED)
        self._report.status = "finished"
        return _DONE

    def finish(self, exit_status: int) -> int:
        """Writes the report, and returns the exit status, which is a failure if that cannot be written."""
        self._report.seconds["total"] = time.perf_counter() - self._started
        try:
            self._write_report()
        except RefusalError as refusal:
            self.console.complain("error", str(refusal))
            return exit_status or _FAILED
        return exit_status

    def _fail(self, kind: str, message: str, exit_status: int) -> int:
        self._report.fail(kind, message)
        self.console.complain("error", message)
        return exit_status

    def _write_report(self) -> None:
        # One that could not be written is not tried again.
        path, self._report_path = self._report_path, None
        if path:
            check_report(path)
            self._report.write(path)
        self._report_path = path

    def _carry_out(self, options: Namespace) -> None:
        """Opens the input, checks the outputs, bakes, and then saves and exports."""
        report = self._report
        report.input = str(options.input or bpy.data.filepath) or None
        with _failing_as("output"):
            # If the process is killed, an earlier run's report must not stand for this one.
            self._write_report()
        with _failing_as("input"), self._timing("open"):
            source = open_input(options.input)
        output = options.output or source
        saves = options.output or options.overwrite
        exports = {path: str(format_of(path)) for path in options.exports}
        with _failing_as("output"):
            if saves:
                check_output(output, source, options.overwrite)
            for path, kind in exports.items():
                check_export(path, kind)
        choice = self._bake(options, _BAKING_SHARE if exports and not options.dry_run else 1.0)
        self._stop_if_strict(options)
        if options.dry_run:
            return
        # No file takes its place until all are written.
        with _failing_as("output"), ExitStack() as files:
            if saves:
                with self._timing("save"):
                    files.enter_context(saving_copy(source, output))
            if exports:
                with self._timing("export"):
                    self._export(exports, choice, files)
                self._stop_if_strict(options)
            self.console.stop_if_interrupted()
        report.output, report.exports = str(output) if saves else None, list(map(str, exports))
        for written in filter(None, (report.output, *report.exports)):
            self.console.say(f'saved "{written}"')

    def _stop_if_strict(self, options: Namespace) -> None:
        if options.strict and (count := len(self._report.warnings)):
            raise _FailureError(
                "warnings", say("--strict, and {warnings}. Nothing was saved", warnings=counted(count, "warning"))
            )

    def _bake(self, options: Namespace, share: float) -> dict[str, Any]:
        """Bakes what the options choose, and returns that choice. `share` is its part of all the progress."""
        report, console = self._report, self.console
        try:
            with _failing_as("input"):
                choice = _choice_in(options)
            scene: Scene = choice["scene"]
            report.scene = scene.name
            console.say(say('baking the scene "{scene}" of "{input}"', scene=scene.name, input=report.input))
            with _failing_as("refusal"):
                summary = api.bake(**choice, progress=lambda done: console.progress(share * done))
            report.add_bake(summary, scene)
        finally:
            # A missing library may well be why a name is unknown. A blocked driver shows only once it is evaluated.
            report.warnings[:0] = input_warnings()
            for warning in report.warnings:
                console.complain("warning", warning)
        console.progress(share)
        counts = f"{counted(summary.impacts, 'impact')}, {counted(summary.keys, 'key')}"
        console.say(f"baked {quoted(summary.bodies)}: {counts}")
        return choice

    def _export(self, exports: dict[Path, str], choice: dict[str, Any], files: ExitStack) -> None:
        """Writes the exports, which take their places when `files` closes."""
        scene, start, end = choice["scene"], choice["frame_start"], choice["frame_end"]
        # The options count the frames that keys are on, which Time Stretching sets apart from the scene's.
        first = scene.frame_start if start is None else math.floor(start / time_stretch(scene))
        last = scene.frame_end if end is None else math.ceil(end / time_stretch(scene))
        work = exporting(
            exports,
            scene,
            choice["view_layer"],
            frames=(first, last),
            progress=lambda share: self.console.progress(_BAKING_SHARE + (1.0 - _BAKING_SHARE) * share),
        )
        for warning in files.enter_context(work).warnings:
            self._report.warnings.append(warning)
            self.console.complain("warning", warning)

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        """Notes in the report how long the block takes."""
        started = time.perf_counter()
        yield
        self._report.seconds[stage] = time.perf_counter() - started


def _choice_in(options: Namespace) -> dict[str, Any]:
    """Returns the arguments for `api.bake` that the options name."""
    context: Any = bpy.context
    scene = context.scene if options.scene is None else names.scene_named(options.scene)
    usual_layer = context.view_layer if scene == context.scene else scene.view_layers[0]
    return {
        "scene": scene,
        "view_layer": usual_layer if options.view_layer is None else names.view_layer_named(options.view_layer, scene),
        "bodies": names.bodies_named(options.objects, options.collections, scene) or None,
        "colliders": names.colliders_named(options.colliders, options.collider_collections, scene) or None,
        "frame_start": options.frame_start,
        "frame_end": options.frame_end,
    }


@contextmanager
def _failing_as(kind: str) -> Iterator[None]:
    """Turns a refusal inside the block into a failure of this kind."""
    try:
        yield
    except RefusalError as refusal:
        raise _FailureError(kind, str(refusal)) from None
