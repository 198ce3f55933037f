"""Peers that need a Python of their own, and this process's memory."""

import json
import pickle
import resource
import subprocess
import sys


def run_peer(python, code, given):
    """The code finds `given`, with arrays in it, and leaves plain data in `result`."""
    script = "\n".join(
        [
            "import json, pickle, sys, time",
            "import numpy as np",
            "given = pickle.load(sys.stdin.buffer)",
            code,
            "print(json.dumps(result))",
        ]
    )
    return json.loads(subprocess.check_output([python, "-c", script], input=pickle.dumps(given)))


def peak_mebibytes():
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
