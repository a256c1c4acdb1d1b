"""Times stackpipe beside `wc -l` and whichever peers are on the path. Run it through ./dev bench."""
import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from recordings import (SHAPES, write_call_log, write_cpuprofile, write_gpu_trace, write_recording,
                        write_request_log)

FOLDERS = {"inferno": "inferno-collapse-perf", "FlameGraph": "stackcollapse-perf.pl"}
DRAWERS = {"inferno": "inferno-flamegraph", "FlameGraph": "flamegraph.pl"}
NODE_PARSE = """node -e 'JSON.parse(require("fs").readFileSync(process.argv[1], "utf8"))' {}"""
JSON_PEERS = {"Node's JSON.parse": NODE_PARSE} if shutil.which("node") else {}
TIMELINE = "--filter smooth --filter min_count --to chrome"


@dataclass
class Work:
    title: str
    source: Path
    arguments: str
    peers: dict[str, str] = field(default_factory=dict)  # Each a shell command, with {} for the source.


def seconds_for(command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return time.perf_counter() - start


def peak_megabytes(command: str, folder: Path, feed: str = "") -> float:
    # A child of Python would be charged with Python's own memory.
    figure = folder / "peak"
    seconds_for(f"{feed} env time -f %M -o {shlex.quote(str(figure))} {command}")
    return int(figure.read_text()) * 1024 / 1e6


def measure(work: Work, convert: str, rounds: int, folder: Path) -> str:
    """The commands take turns, so that each round's ratios are of one state of the machine."""
    source = shlex.quote(str(work.source))
    ours = f"{convert} {source} {work.arguments}"
    commands = {"wc": f"wc -l {source}", "ours": ours}
    for name, command in work.peers.items():
        commands[name] = command.replace("{}", source) + " 2>/dev/null"
    peak = peak_megabytes(ours, folder)
    times = [{name: seconds_for(command) for name, command in commands.items()} for _ in range(rounds)]

    def ratio(top: str, bottom: str) -> float:
        return statistics.median(one[top] / one[bottom] for one in times)

    seconds = statistics.median(one["ours"] for one in times)
    peers = "".join(f"  {ratio(name, 'ours'):.1f} x as fast as {name}" for name in work.peers)
    speed = work.source.stat().st_size / seconds / 1e6
    return (f"  {work.title:<32}{seconds:7.3f} s{speed:6.0f} MB/s{ratio('ours', 'wc'):7.1f} x wc -l"
            f"{peak:6.0f} MB{peers}")


def bench(recording: Path, convert: str, rounds: int, folder: Path) -> None:
    source = shlex.quote(str(recording))
    folded, eight = folder / "folded", folder / "eight"
    seconds_for(f"{convert} {source} > {shlex.quote(str(folded))}")
    seconds_for(f"cat {' '.join([source] * 8)} > {shlex.quote(str(eight))}; sync")
    fold = {name: tool + " {}" for name, tool in FOLDERS.items() if shutil.which(tool)}
    draw = {name: tool + " {}" for name, tool in DRAWERS.items() if shutil.which(tool)}
    both = {name: f"{fold[name]} 2>/dev/null | {DRAWERS[name]}" for name in fold if name in draw}
    four_files = " ".join("-o " + shlex.quote(str(folder / f"out.{ending}"))
                          for ending in ("folded", "svg", "pb.gz", "html"))

    print(f"{recording.name}, {recording.stat().st_size / 1e6:.0f} MB", flush=True)
    for work in [Work("to folded", recording, "", fold),
                 Work("to folded, --jobs 1", recording, "--jobs 1"),
                 Work("to SVG", recording, "--to flamegraph", both),
                 Work("eight copies to folded", eight, "", {k: v for k, v in fold.items() if k == "inferno"}),
                 Work("its folded form to SVG", folded, "--to flamegraph", draw),
                 Work("smooth, min_count, Chrome JSON", recording, TIMELINE),
                 Work("to folded, SVG, pprof and HTML", recording, four_files),
                 Work("the same, --jobs 1", recording, four_files + " --jobs 1")]:
        print(measure(work, convert, rounds, folder), flush=True)
    eight.unlink()
    bench_pprof(recording, convert, rounds, folder)
    bench_json(recording, convert, rounds, folder)

    for title, arguments in [("folded", ""), ("Chrome JSON", TIMELINE)]:
        feeds = (f"cat {' '.join([source] * copies)} |" for copies in (1, 10))
        once, tenfold = (peak_megabytes(f"{convert} {arguments}", folder, feed) for feed in feeds)
        print(f"  {'ten copies piped to ' + title:<32}{tenfold:6.0f} MB, {tenfold / once:.2f} x that of one")


def bench_binary(recording: Path, convert: str, rounds: int, folder: Path) -> None:
    """samply leaves symbols for later, and the other peers only print text."""
    def on_path(peers: dict[str, str]) -> dict[str, str]:
        return {name: command for name, command in peers.items() if shutil.which(name.split()[0])}

    samply = f"samply import -s -o {shlex.quote(str(folder / 'samply.json.gz'))} {{}}"
    print(f"{recording.name}, {recording.stat().st_size / 1e6:.1f} MB", flush=True)
    if start_of(recording).startswith(b"FLR"):
        jfr = "jfr print --events jdk.ExecutionSample --stack-depth 2048 {}"
        works = [Work("to folded", recording, "", on_path({"jfr print": jfr}))]
    else:
        works = [Work("to folded", recording, "", on_path({"perf script": "perf script -i {}"})),
                 Work("to folded, inline: false", recording, "--from 'perf={inline: false}'",
                      on_path({"samply": samply}))]
    for work in works:
        print(measure(work, convert, rounds, folder), flush=True)


def bench_document(recording: Path, convert: str, rounds: int, folder: Path) -> None:
    print(f"{recording.name}, {recording.stat().st_size / 1e6:.0f} MB", flush=True)
    print(measure(Work("to folded", recording, "", JSON_PEERS), convert, rounds, folder), flush=True)


def start_of(recording: Path) -> bytes:
    with recording.open("rb") as file:
        return file.read(8)


def bench_gpu_trace(convert: str, size: int, rounds: int, folder: Path) -> None:
    trace = folder / "kernel.trace"
    write_gpu_trace(size, trace)
    worst = "--filter max_depth=1 --to 'top={metric: wasted_bytes, limit: 10}'"
    print(f"{trace.name}, {trace.stat().st_size / 1e6:.0f} MB over 5,000 instructions", flush=True)
    for title, arguments in [("gpu_memory, the ten worst", worst), ("gpu_memory, to SVG", "--to flamegraph")]:
        print(measure(Work(title, trace, arguments), convert, rounds, folder), flush=True)
    feed = f"cat {' '.join([shlex.quote(str(trace))] * 10)} |"
    print(f"  {'ten copies piped':<32}{peak_megabytes(f'{convert} {worst}', folder, feed):6.0f} MB")
    trace.unlink()


def bench_pprof(recording: Path, convert: str, rounds: int, folder: Path) -> None:
    profile = folder / "cpu.pb.gz"
    seconds_for(f"{convert} {shlex.quote(str(recording))} -o {shlex.quote(str(profile))}")
    peers = {"go tool pprof -raw": "go tool pprof -symbolize=none -raw {}"} if shutil.which("go") else {}
    size = profile.stat().st_size / 1e6
    print(measure(Work(f"its pprof, {size:.1f} MB, to folded", profile, "", peers), convert, rounds, folder))


def bench_json(recording: Path, convert: str, rounds: int, folder: Path) -> None:
    for writer in ("chrome", "speedscope"):
        path = folder / writer
        seconds_for(f"{convert} {shlex.quote(str(recording))} --to {writer} -o {shlex.quote(str(path))}")
        title = f"its {writer}, {path.stat().st_size / 1e6:.0f} MB, to folded"
        print(measure(Work(title, path, "", JSON_PEERS), convert, rounds, folder), flush=True)
        path.unlink()


def bench_logs(convert: str, size: int, rounds: int, folder: Path) -> None:
    path = folder / "log"
    pattern = "^(?P<time>[0-9.]+) INFO (?P<stack>[^ ]+) took (?P<weight>[0-9]+) ms"
    regex = "--from " + shlex.quote(f"regex={{pattern: '{pattern}', unit: ms}}")
    print("other formats, to folded")
    for title, write, arguments in [
            ("a log of calls", lambda: write_call_log(SHAPES[0], size, path), ""),
            ("a log of requests, by regex", lambda: write_request_log(size, path), regex),
            ("a .cpuprofile", lambda: write_cpuprofile(SHAPES[0], size // 50, path), "")]:
        write()
        print(measure(Work(title, path, arguments), convert, rounds, folder), flush=True)


def bench_names(convert: str, rounds: int, folder: Path) -> None:
    path = folder / "names"
    with path.open("w") as file:
        file.writelines(f"main;serve;handler_{n % 1000};function_{n} {n % 7 + 1}\n" for n in range(10**6))
    print("a million distinct names, as folded stacks")
    for writer in ("folded", "flamegraph", "top"):
        print(measure(Work(f"to {writer}", path, f"--to {writer}"), convert, rounds, folder), flush=True)


def bench_start(program: str, folder: Path) -> None:
    """No shell is started, as that would take as long as what is measured."""
    path = folder / "tiny"
    path.write_text("main;parse 1\n")

    def milliseconds_for(*command: str) -> float:
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return 1000 * (time.perf_counter() - start)

    more = [milliseconds_for(program, "convert", "-q", str(path)) - milliseconds_for("/bin/true")
            for _ in range(100)]
    print(f"one folded line to folded\n  {statistics.median(more):.1f} ms more than /bin/true", flush=True)


def bench_fleet(convert: str, files: int, rounds: int, folder: Path) -> None:
    """Copies of one real Go CPU profile of 253 samples, so the merged result is no larger than one."""
    fleet = folder / "fleet"
    fleet.mkdir()
    for number in range(files):
        shutil.copy(Path(__file__).parents[1] / "data/pprof/cpu.pb.gz", fleet / f"{number}.pb.gz")
    inputs = shlex.quote(str(fleet))
    commands = {"ours": f"{convert} {inputs} --to pprof"}
    if shutil.which("go"):
        commands["go"] = f"cd {inputs} && go tool pprof -symbolize=none -proto *.pb.gz 2>/dev/null"
    peak = peak_megabytes(commands["ours"], folder)
    times = [{name: seconds_for(command) for name, command in commands.items()} for _ in range(rounds)]
    ratio = statistics.median(one.get("go", 0) / one["ours"] for one in times)
    print(f"{files:,} small pprof files\n  {'merged to pprof':<32}"
          f"{statistics.median(one['ours'] for one in times):7.3f} s{peak:6.0f} MB"
          + (f"  {ratio:.1f} x as fast as go tool pprof -proto" if ratio else ""))


def bench_hosts(program: str, files: int, hosts: int, rounds: int, folder: Path) -> None:
    """Copies of the same profile in a folder for each host, so the result grows with the hosts alone."""
    for number in range(files):
        host = folder / f"hosts/web-{number % hosts}"
        host.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).parents[1] / "data/pprof/cpu.pb.gz", host / f"{number}.pb.gz")
    print(f"top --by host, over {hosts:,} hosts")
    for count in (hosts, files):
        paths = sorted(folder.glob("hosts/*/*"), key=lambda path: int(path.name.split(".")[0]))[:count]
        listed = folder / "list"
        listed.write_text("".join(f"{path}\n" for path in paths))
        command = (f"{shlex.quote(program)} top -q --by host --inputs-from {shlex.quote(str(listed))} "
                   "--from 'auto={path_labels: \"{host}/*\"}'")
        seconds = statistics.median(seconds_for(command) for _ in range(rounds))
        print(f"  {f'{count:,} profiles':<32}{seconds:7.3f} s{peak_megabytes(command, folder):6.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("caller", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("recordings", nargs="*", type=Path,
                        help="perf.data, JFR, JSON or perf script text (default: made-up text)")
    parser.add_argument("--megabytes", type=int, default=200, help="the size of each made-up recording")
    parser.add_argument("--rounds", type=int, default=7)
    given = parser.parse_intermixed_args()
    convert = f"{shlex.quote(given.program)} convert --quiet"
    print(f"Medians of {given.rounds} rounds on {len(os.sched_getaffinity(0))} cores, output thrown away.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for recording in given.recordings:
            start = start_of(given.caller / recording)
            is_binary = start.startswith((b"PERFILE2", b"FLR\0"))
            own_bench = bench_binary if is_binary else bench_document if start.startswith(b"{") else bench
            own_bench(given.caller / recording, convert, given.rounds, folder)
        for shape in [] if given.recordings else SHAPES:
            recording = folder / f"{shape.name}.perf"
            write_recording(shape, given.megabytes * 10**6, recording)
            bench(recording, convert, given.rounds, folder)
            recording.unlink()
        if not given.recordings:
            bench_gpu_trace(convert, given.megabytes * 10**6, given.rounds, folder)
            bench_logs(convert, given.megabytes * 10**6, given.rounds, folder)
            bench_names(convert, min(given.rounds, 3), folder)
            bench_start(given.program, folder)
            bench_fleet(convert, 10_000, min(given.rounds, 3), folder)
            bench_hosts(given.program, 10_000, 1000, min(given.rounds, 3), folder)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"this failed: {error.cmd}\n{error.stderr.decode(errors='replace')}")
