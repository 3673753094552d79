"""Time commands and their Python calls, on small and large inputs, each beside a peer or a baseline.

python benchmarks/commands.py DATA WORK_FOLDER [AREA...] [--only TEXT] [--cold]

The columns are seconds: the whole command; the same with nothing compiled yet; a Python call's first and later times;
the peer's whole process, and its call alone.
"""

import argparse
import importlib
import os
import pkgutil
import shlex
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import jobs
from measure import RUISUI, print_rows, run

AREAS = [module.name for module in pkgutil.iter_modules(jobs.__path__)]

# A quick call is repeated for a fifth of a second, and a slow one is not repeated.
TIMER = """
import sys, time
*set_up, call = sys.argv[1].strip().splitlines()
scope, call, times = {}, compile(call, "call", "exec"), []
exec("\\n".join(set_up), scope)
while not times or (times[0] < 3 and len(times) < 1000 and sum(times[1:]) < 0.2):
    start = time.perf_counter()
    exec(call, scope)
    times.append(time.perf_counter() - start)
later = sorted(times[1:] or times)
print("\\n", times[0], later[len(later) // 2], sum(times[1:]))
"""


def time_python(program: str) -> tuple[float, float, float]:
    """The seconds of a process that makes the call once, of that first call, and of a later one."""
    result = run([sys.executable, "-c", TIMER, program])
    first, later, repeats = map(float, result.output.splitlines()[-1].split())
    return result.seconds - repeats, first, later


def time_job(job: jobs.Job, cold: bool) -> dict[str, object]:
    seconds: dict[str, float] = {}
    row: dict[str, object] = {"job": job.name, "input": job.input}
    if job.command:
        command = [*RUISUI, *shlex.split(job.command)]
        result = run(command)
        if result.seconds < 1:  # so that it is warm, and steadier
            result = sorted(run(command) for _ in range(3))[1]
        seconds["command"], row["MB"] = result.seconds, round(result.peak_megabytes)
        if cold:
            with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
                seconds["first run"] = run(command).seconds
    if job.python:
        _, seconds["first call"], seconds["later call"] = time_python(job.python)
    if job.peer_python:
        seconds["peer's process"], _, seconds["peer's call"] = time_python(job.peer_python)
    return row | {name: f"{value:.3g}" for name, value in seconds.items()} | {"peer": job.peer}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the inputs, which are kept for the next run")
    parser.add_argument("areas", nargs="*", default=AREAS, help=f"some of: {', '.join(AREAS)}")
    parser.add_argument("--only", default="", help="jobs whose name or input has this text")
    parser.add_argument("--cold", action="store_true", help="also time each command's first run")
    options = parser.parse_args()

    options.work.mkdir(exist_ok=True)
    if not (options.work / "data").exists():
        (options.work / "data").symlink_to(options.data.resolve())
    os.chdir(options.work)
    for area in options.areas:
        module = importlib.import_module(f"jobs.{area}")
        module.prepare()
        rows = []
        for job in module.JOBS:
            if options.only in f"{job.name} {job.input}":
                rows.append(time_job(job, options.cold))
                print(rows[-1], file=sys.stderr)
        print_rows(rows)


if __name__ == "__main__":
    main()
