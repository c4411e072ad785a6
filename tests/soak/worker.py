"""A Blender that answers each shot's number with a line of JSON. Arguments: SEED SECONDS SHARE [BLEND]."""

import faulthandler
import json
import os
import sys
import time
import traceback

import bpy

import checkout
from .shot import Shot


def main(seed, patience, solid_share, blend=None):
    # Blender prints its reports, so the answers need a channel of their own.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    faulthandler.enable()
    checkout.enable()
    for line in sys.stdin:
        faulthandler.dump_traceback_later(float(patience), exit=True)
        began = time.process_time()
        try:
            shot = Shot(int(seed), int(line), solid_share=float(solid_share))
            if blend:  # in case the bake never ends
                bpy.ops.wm.save_as_mainfile(filepath=blend)
            result = shot.run()
            if blend:
                bpy.ops.wm.save_as_mainfile(filepath=blend)
        except Exception:
            result = {"number": int(line), "failures": [("traceback", traceback.format_exc())]}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(result | {"seconds": time.process_time() - began}), file=answers)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
