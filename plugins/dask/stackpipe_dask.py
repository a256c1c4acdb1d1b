#!/usr/bin/env python3
"""Runs a stackpipe pipeline on a Dask cluster whose workers see the inputs under the same paths."""
from __future__ import annotations

import argparse
import contextlib
import json
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Piece = dict[str, Any]

SYSTEM_PYTHON = "/usr/bin/python3"
MERGED_AT_ONCE = 8
PATIENCE_SECONDS = 3


class Failure(Exception):
    """An error whose arguments are the message to print and the exit status."""

    def __str__(self) -> str:
        # Dask replaces the arguments of an error whose text is past its max-error-length.
        return str(self.args[0])[:500]


@dataclass(frozen=True)
class Job:
    """Everything a worker needs except its pieces. It is pickled with its code, so workers need no copy."""

    program: str
    folder: str
    pipeline: str
    flags: tuple[str, ...]

    def read(self, pieces: list[Piece]) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            return self.make_partial(pieces, Path(scratch))

    def merge(self, reader: int, *partials: bytes) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            pieces = stored([(reader, data) for data in partials], Path(scratch))
            return self.make_partial(pieces, Path(scratch))

    def make_partial(self, pieces: list[Piece], scratch: Path) -> bytes:
        pipeline, result = scratch / "pipeline.yaml", scratch / "result.partial.zst"
        pipeline.write_text(self.pipeline, encoding="utf-8")
        program = shutil.which(self.program) or shutil.which("stackpipe")
        if program is None or not os.path.isdir(self.folder):
            raise Failure(f"stackpipe-dask: a worker has no {self.folder if program else self.program}\n", 1)
        output_of([program, "run", str(pipeline), "--pieces", listed(pieces, scratch), "--jobs", "1",
                   "--partial", str(result), "--keep-paths", *with_scratch(self.flags, scratch)],
                  self.folder, subprocess.DEVNULL)
        return result.read_bytes()


def output_of(command: list[str], folder: str, stdin: int | None = None) -> str:
    done = subprocess.run(command, cwd=folder, stdin=stdin, capture_output=True, encoding="utf-8")
    if done.returncode < 0:
        raise Failure(f"stackpipe-dask: stackpipe was killed by signal {-done.returncode}\n", 1)
    if done.returncode != 0:
        raise Failure(done.stderr, done.returncode)
    return done.stdout


def with_scratch(flags: Sequence[str], scratch: Path) -> list[str]:
    """Adds the scratch folder to a confined run's flags, so that the run can reach the partial results."""
    is_confined = any(flag.startswith("--confine=") for flag in flags)
    return [f"--confine={scratch}", *flags] if is_confined else list(flags)


def stored(partials: list[tuple[int, bytes]], scratch: Path) -> list[Piece]:
    paths = [scratch / f"{number}.partial.zst" for number in range(len(partials))]
    for path, (_, data) in zip(paths, partials):
        path.write_bytes(data)
    return [{"reader": reader, "path": str(path)} for path, (reader, _) in zip(paths, partials)]


def listed(pieces: list[Piece], scratch: Path) -> str:
    path = scratch / "pieces.jsonl"
    path.write_text("".join(json.dumps(piece) + "\n" for piece in pieces))
    return str(path)


def batches(pieces: list[Piece], most_files: int) -> Iterator[list[Piece]]:
    """Small files share a task, as starting one costs more than reading them."""
    batch: list[Piece] = []
    size = 0
    for piece in pieces:
        if batch and (len(batch) == most_files or size + piece["bytes"] > 64 << 20 or "start" in piece):
            yield batch
            batch, size = [], 0
        batch.append(piece)
        size += piece["bytes"]
    yield batch


def watched(client: Any, tasks: Any) -> Iterator[Any]:
    """Yields tasks as they end, and warns if there are no workers: Dask would wait forever in silence."""
    has_workers, last_news = True, time.monotonic()
    while not tasks.is_empty():
        if tasks.has_ready():
            yield next(tasks)
            has_workers, last_news = True, time.monotonic()
        elif time.monotonic() < last_news + PATIENCE_SECONDS:
            time.sleep(0.05)
        else:
            had_workers, has_workers, last_news = has_workers, bool(client.nthreads()), time.monotonic()
            if had_workers and not has_workers:
                print("warning  the cluster has no workers; waiting for one", file=sys.stderr, flush=True)


def show_progress(tasks: Any, total: int, quiet: bool) -> None:
    """Prints progress, and raises the error of the first task that has used up its retries."""
    for count, task in enumerate(tasks, 1):
        if task.status in ("error", "cancelled"):
            task.result()
        if not quiet and sys.stderr.isatty():
            wipe = "\r\x1b[K" if count == total else ""
            print(f"\r{count:,} of {total:,} tasks done", end=wipe, file=sys.stderr)
        elif not quiet and 10 * count // total > 10 * (count - 1) // total:
            print(f"{count:,} of {total:,} tasks done", file=sys.stderr, flush=True)


def short(path: str) -> str:
    """Shortens a path for a task's key, which Dask quotes into a spill file name of at most 255 bytes."""
    plain = re.sub(r"[^A-Za-z0-9_./-]", "_", path)
    return plain if len(plain) <= 50 else "..." + plain[-47:]


def compute(client: Any, job: Job, pieces: list[Piece], given: argparse.Namespace) -> list[tuple[int, bytes]]:
    """Returns one partial result for each reader, merged in the order of the inputs."""
    from distributed import as_completed

    tasks = as_completed()

    def submit(kind: str, subject: str, function: Any, *arguments: Any) -> Any:
        # Dask reports a task that kills its workers only by its key. The key must be unique across runs.
        key = f"{kind}-{uuid.uuid4().hex} ({subject})"
        task = client.submit(function, *arguments, key=key, retries=given.retries)
        tasks.add(task)
        return task

    roots, total = {}, 0
    for reader in sorted({piece["reader"] for piece in pieces}):
        own = [piece for piece in pieces if piece["reader"] == reader]
        # The batch is bound in a lambda, because Dask searches plain arguments for nested tasks.
        level = [submit("read", "inputs from " + short(batch[0]["path"]), lambda batch=batch: job.read(batch))
                 for batch in batches(own, given.files_per_task)]
        total += len(level)
        while len(level) > 1:
            starts = range(0, len(level), MERGED_AT_ONCE)
            level = [submit("merge", f"reader {reader}", job.merge, reader,
                            *level[start:start + MERGED_AT_ONCE]) for start in starts]
            total += len(level)
        roots[reader] = level[0]
    show_progress(watched(client, tasks), total, given.quiet)
    return [(reader, root.result()) for reader, root in roots.items()]


@contextlib.contextmanager
def connected(scheduler: str | None, scratch: str) -> Iterator[Any]:
    from distributed import Client, LocalCluster, Worker

    class PlainWorker(Worker):  # type: ignore[misc]
        """LocalCluster switches a worker's dashboard on whenever its HTTP port is given an address."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "dashboard": False})

    with contextlib.ExitStack() as stack:
        # Left to itself, Dask looks for a route to a public host, and serves a dashboard on port 8787. Even
        # without one it has HTTP ports, so those are put on loopback too. Child processes do the work.
        cluster = scheduler or stack.enter_context(LocalCluster(
            host="127.0.0.1", protocol="tcp://", processes=False, n_workers=1,
            threads_per_worker=len(os.sched_getaffinity(0)), local_directory=scratch,
            dashboard_address="127.0.0.1:0", worker_dashboard_address="127.0.0.1:0", worker_class=PlainWorker,
            scheduler_kwargs={"dashboard": False}, silence_logs=logging.CRITICAL))
        yield stack.enter_context(Client(cluster))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="stackpipe-dask", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("pipeline", metavar="PIPELINE")
    add("inputs", metavar="INPUT", nargs="*", default=[], help="in place of the first reader's path")
    add("--scheduler", metavar="ADDRESS", help="of a running cluster (default: start one on this machine)")
    add("--program", default=str(Path(__file__).resolve().with_name("stackpipe")), metavar="PATH",
        help="of stackpipe; a worker that lacks it takes the one on its PATH (default: beside this)")
    add("--piece-size", default="256MB", metavar="SIZE", help="of a large file's ranges (default: 256MB)")
    add("--files-per-task", type=int, default=500, metavar="N", help="at most (default: 500)")
    add("--retries", type=int, default=2, metavar="N", help="of a task that fails (default: 2)")
    for flag in ("--inputs-from", "--baseline", "--var", "--set", "--plugin", "--report", "--partial",
                 "--confine", "--allow-path", "--allow-env", "--symbol-path"):
        add(flag, action="append", default=[], metavar="X", help="as for stackpipe run")
    for flags in (["--strict"], ["--allow-exec"], ["--force"], ["--debuginfod"], ["-q", "--quiet"]):
        add(*flags, action="store_true", help="as for stackpipe run")
    given = parser.parse_intermixed_args()
    # Only the last step sees these paths, so they are checked here, before the work is done.
    for path in given.report + given.partial if given.confine else []:
        if path != "-" and not any(Path(path).resolve().is_relative_to(Path(folder).resolve())
                                   for folder in given.confine):
            parser.error(f"{path} is outside the folders of --confine")
    if given.files_per_task < 1 or given.retries < 0 or given.pipeline == "-":
        parser.error("--files-per-task is from 1 up, --retries from 0 up, and the pipeline is a file")
    return given


def flags_from(given: argparse.Namespace, *names: str) -> list[str]:
    flags = []
    for name in names:
        value = getattr(given, name.replace("-", "_"))
        flags += [f"--{name}={item}" for item in value] if isinstance(value, list) else [f"--{name}"] * value
    return flags


def run(given: argparse.Namespace) -> int:
    shared = flags_from(given, "plugin", "allow-exec", "confine", "allow-path", "allow-env", "force",
                        "symbol-path", "debuginfod")
    pipeline = [*flags_from(given, "baseline", "var", "set"), *shared, "--", given.pipeline, *given.inputs]
    whole = ["--all-labels"] if given.partial else []
    lines = output_of([given.program, "split", f"--piece-size={given.piece_size}",
                       *flags_from(given, "inputs-from"), *pipeline], ".").split("\n")
    header, *pieces = (json.loads(line) for line in lines if line)
    for warning in header["warnings"]:
        print("warning  " + warning, file=sys.stderr)
    flags = [*shared, *flags_from(given, "strict"), *whole]
    job = Job(given.program, os.getcwd(), header["pipeline"], tuple(flags))
    with tempfile.TemporaryDirectory() as scratch:
        with connected(given.scheduler, scratch) as client:
            merged = listed(stored(compute(client, job, pieces, given), Path(scratch)), Path(scratch))
        status = subprocess.call([given.program, "run", "--pieces", merged, *whole,
                                  *flags_from(given, "report", "partial", "strict", "quiet"),
                                  *with_scratch(pipeline, Path(scratch))])
    return status if status >= 0 else 1


def require_dask() -> None:
    try:
        import distributed  # noqa: F401
    except ImportError:
        # Debian's package is for Debian's Python, which need not be the first on the path.
        if os.path.exists(SYSTEM_PYTHON) and not os.path.samefile(sys.executable, SYSTEM_PYTHON):
            os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
        raise Failure("stackpipe-dask: this needs Dask's distributed: Debian's python3-distributed, or "
                      "conda-forge's distributed\n", 2) from None


def main() -> int:
    try:
        given = parse_arguments()
        require_dask()
        return run(given)
    except Failure as failure:
        sys.stderr.write(failure.args[0])
        return int(failure.args[1])
    except KeyboardInterrupt:
        return 130
    except CancelledError:
        print("stackpipe-dask: the scheduler went away, or the tasks were cancelled there", file=sys.stderr)
        return 1
    except Exception as error:  # Dask's errors, such as an unreachable scheduler or dead workers.
        print(f"stackpipe-dask: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
