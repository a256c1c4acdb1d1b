"""Shows how time and memory grow when one thing about a job is ten times as large. See ./dev growth."""
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

WRITERS = ["folded", "flamegraph", "flamegraph={layout: chart}", "flamegraph={reverse: true}", "html",
           "chrome", "perfetto", "speedscope", "pprof", "samples", "top"]
FILTERS = ["smooth", "min_count", "min_samples=2", "hide=7$", "focus=7$", "collapse_recursion", "demangle",
           "rename={match: f, to: g}", "group_by=thread", "max_depth=50"]


def ways(writers: list[str], filters: list[str]) -> list[list[str]]:
    return [["--to", name] for name in writers] + [["--filter", name, "--to", "top"] for name in filters]


EVERYTHING = ways(WRITERS, FILTERS)
WITHOUT_LABELS = ways(["folded", "flamegraph", "top"], ["hide=7$", "group_by=route"])
# The other writers spell out each stack, so for a recursion their output grows with the square of its depth.
OF_SPANS = ways(["flamegraph", "flamegraph={layout: chart}", "chrome", "perfetto", "top"],
                ["hide=7$", "collapse_recursion", "max_depth=50"])


def perf_text(samples: int, depth: int = 20, name_length: int = 1, threads: int = 4) -> str:
    dice = random.Random(1)
    frames = [f"\t{n + 1:x} {'f' * name_length}{n} (/app)\n" for n in range(2000)]
    stacks = [[dice.choice(frames) for _ in range(depth)] for _ in range(min(threads, 50))]
    records = []
    for number in range(samples):
        thread = number % threads
        stack = stacks[thread % len(stacks)]
        stack[int(depth * dice.random() ** 3)] = dice.choice(frames)
        time = 1 + number // threads / 1000
        records.append(f"app {1000 + thread} {time:.6f}: 1000000 cpu-clock:\n{''.join(stack)}\n")
    return "".join(records)


def call_log(depth: int) -> str:
    down = (f"f{n % 100} {n} b\n" for n in range(depth))
    return "".join([*down, *(f"f{n % 100} {2 * depth - n} e\n" for n in reversed(range(depth)))])


def cpuprofile(depth: int) -> str:
    nodes = [{"id": n, "callFrame": {"functionName": f"f{n % 100}"}, "children": [n + 1]}
             for n in range(depth)]
    return json.dumps({"nodes": nodes, "samples": list(range(depth)), "timeDeltas": [1] * depth})


def speedscope(depth: int) -> str:
    events = [{"type": "O", "frame": n % 100, "at": n} for n in range(depth)]
    events += [{"type": "C", "frame": n % 100, "at": 2 * depth - n} for n in reversed(range(depth))]
    return json.dumps({"shared": {"frames": [{"name": f"f{n}"} for n in range(100)]},
                       "profiles": [{"type": "evented", "unit": "microseconds", "events": events}]})


def distinct_names(count: int) -> str:
    return "".join(f"main;ns::Type<int>::run{n}<long> 1\n" for n in range(count))


def distinct_labels(count: int) -> str:
    return "".join(f'{{"stack": ["m", "f{n % 100}"], "labels": {{"span": "s{n}"}}}}\n' for n in range(count))


Job = tuple[list[str], list[list[str]]]  # The inputs' texts, and each way to convert them.


def windows(size: int) -> list[list[str]]:
    return [["--filter", f"{name}={size}", "--to", "chrome"] for name in ["smooth", "min_count"]]


DIMENSIONS: dict[str, tuple[int, Callable[[int], Job]]] = {
    "frames in a stack": (100, lambda n: ([perf_text(3000, depth=n)], EVERYTHING)),
    "levels of recursion, call log": (20_000, lambda n: ([call_log(n)], OF_SPANS)),
    "levels of recursion, cpuprofile": (20_000, lambda n: ([cpuprofile(n)], OF_SPANS)),
    "levels of recursion, speedscope": (20_000, lambda n: ([speedscope(n)], OF_SPANS)),
    "bytes in a name": (100, lambda n: ([perf_text(4000, name_length=n)], EVERYTHING)),
    "distinct functions": (20_000, lambda n: ([distinct_names(n)], EVERYTHING)),
    "distinct labels that nothing uses": (100_000, lambda n: ([distinct_labels(n)], WITHOUT_LABELS)),
    "threads": (2000, lambda n: ([perf_text(5 * n, threads=n)], EVERYTHING)),
    "inputs": (200, lambda n: ([perf_text(20)] * n, EVERYTHING)),
    "samples in a filter's window": (100, lambda n: ([perf_text(100_000)], windows(n))),
}


def costs(program: str, job: Job) -> Iterator[tuple[float, float]]:
    """For each way, the least processor time of two runs, and the peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "in").mkdir()
        for number, text in enumerate(job[0]):
            (Path(folder) / "in" / str(number)).write_text(text)
        for arguments in job[1]:
            # The shell's timer is finer, and a child of Python would be charged with Python's own memory.
            command = ["bash", "-c", 'TIMEFORMAT="%3U %3S"; time env time -f %M "$@" >/dev/null', "",
                       program, "convert", "-q", "in", *arguments]
            runs = [subprocess.run(command, cwd=folder, check=True, capture_output=True).stderr.split()[-3:]
                    for _ in range(2)]
            yield min(float(user) + float(system) for _, user, system in runs), float(runs[0][0])


def main(program: str, wanted: list[str]) -> None:
    print("At ten times the size, the median and the worst growth over writers and filters:")
    for title, (usual, make) in DIMENSIONS.items():
        if wanted and not any(word in title for word in wanted):
            continue
        small, large = make(usual), make(10 * usual)
        pairs = list(zip(costs(program, small), costs(program, large)))
        print(f"{usual:,} {title}: {sum(map(len, large[0])) / sum(map(len, small[0])):.1f} x the input")
        for index, what in enumerate(["time", "memory"]):
            growth = sorted((b[index] / a[index], " ".join(way)) for (a, b), way in zip(pairs, large[1]))
            (median, _), (worst, way) = growth[len(growth) // 2], growth[-1]
            print(f"  {what:<8}{median:5.1f} x{worst:7.1f} x, for {way}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
