"""Bakes random shots, and checks the promise in each. See docs/contributing/soak.md."""

import argparse
import json
import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from soak.figures import table
from soak.plan import SOLID_SHARE
from soak.pool import run_shots


def read_options(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shots", type=int, default=10_000, help="how many to draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--solids", type=float, default=SOLID_SHARE, help="the share of the shots that have solids")
    parser.add_argument("--jobs", type=int, default=2, help="worker processes")
    parser.add_argument("--patience", type=float, default=300, help="seconds after which a shot counts as a hang")
    parser.add_argument("--replay", type=int, nargs="+", metavar="NUMBER", help="run only these, with their messages")
    parser.add_argument("--save", type=Path, metavar="BLEND", help="keep the one shot that is replayed")
    parser.add_argument("--log", default=os.devnull, type=Path, help="a file for each shot's result, as a line of JSON")
    parser.add_argument("--resume", action="store_true", help="keep the results in the log, and run the rest")
    parser.add_argument("--same-as", type=Path, metavar="LOG", help="fail if keys or events differ from that run's")
    options = parser.parse_args(arguments)
    if options.save and len(options.replay or ()) != 1:
        parser.error("--save needs --replay with one number")
    return options


def whole_lines(log):
    """A run that was killed may have left half a line."""
    return log.read_text().split("\n")[:-1] if log.exists() else []


def changed_since(log, results):
    """The numbers of the shots whose keys or events are not those in the log, to the last bit."""
    before = {result["number"]: result.get("checksum") for result in map(json.loads, whole_lines(log))}
    return [result["number"] for result in results if result.get("checksum") != before.get(result["number"])]


def main(command_line=None):
    options, began = read_options(command_line), time.monotonic()
    results = [json.loads(line) for line in whole_lines(options.log)] if options.resume else []
    done = {result["number"] for result in results}
    numbers = [number for number in options.replay or range(options.shots) if number not in done]
    arguments = [options.seed, options.patience, options.solids, *([options.save.resolve()] if options.save else [])]
    with options.log.open("w") as log:
        log.writelines(json.dumps(result) + "\n" for result in results)
        log.flush()
        for result in run_shots(numbers, options.jobs, arguments):
            results.append(result)
            print(json.dumps(result), file=log, flush=True)
            lines = [f"{kind}: {text}" for kind, text in result["failures"]]
            for line in lines + (result.get("messages", []) if options.replay else []):
                print(f"Shot {result['number']}: {line}", flush=True)
    print(*table(results, time.monotonic() - began), sep="\n")
    if changed := changed_since(options.same_as, results) if options.same_as else []:
        print(f"{len(changed)} shots differ from {options.same_as}:", *changed)
    return bool(changed) or any(result["failures"] for result in results)


if __name__ == "__main__":
    sys.exit(main())
