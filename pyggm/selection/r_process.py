"""The program of a worker process: it embeds R, and answers pickled calls until its input closes.

It is run by path, not imported, so that it starts without NumPy and never re-runs the user's script.
"""

import os
import pickle
import shutil
import signal
import sys
from array import array
from importlib import import_module
from pathlib import Path


def serve(driver_file: str) -> None:
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What R prints must not mix with the answers.

    rinterface = import_module("rpy2.rinterface")
    rinterface.embedded.set_initoptions(("pyggm", "--quiet", "--no-save", "--no-restore"))
    rinterface.initr()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the caller, who then ends this process.
    rinterface.baseenv["loadNamespace"]("lars")
    driver = rinterface.evalr(Path(driver_file).read_text())

    answer = b""  # The first one says that R is ready.
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        if not calls.peek():
            return
        *vectors, kind = pickle.load(calls)
        doubles = (rinterface.FloatSexpVector.from_memoryview(memoryview(array("d", v))) for v in vectors)
        answer = driver(*doubles, kind).memoryview().tobytes()


if __name__ == "__main__":
    serve(sys.argv[1])
    shutil.rmtree(sys.argv[2], ignore_errors=True)  # The caller is gone, and has left this process's folder.
