"""python -m benchmarks [SECTION …] measures the sections named, or all, and rewrites docs/performance.md."""

import sys
import warnings

import pyggm
from benchmarks import jobs, performance, timing

if __name__ == "__main__":
    sections = {section.__name__.replace("_", "-"): section for section in performance.SECTIONS}
    if unknown := set(sys.argv[1:]) - set(sections):
        sys.exit(f"No section is called {', '.join(unknown)}. Choose from {', '.join(sections)}.")
    warnings.simplefilter("ignore", pyggm.PyggmWarning)
    jobs.load_kernels()
    timing.unit()
    for name in sys.argv[1:] or sections:
        sections[name]()
