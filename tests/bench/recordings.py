"""Seeded, made-up recordings, in the shapes that stress different parts of a converter."""
import json
import random
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Shape:
    name: str
    functions: int
    stacks: int
    depth: int
    threads: int
    has_callchains: bool = True
    moves_code: bool = False  # As a JIT compiler does, so that new addresses never stop coming.


SHAPES = [
    Shape("native", functions=8000, stacks=60_000, depth=30, threads=16),
    Shape("jit", functions=8000, stacks=20_000, depth=40, threads=16, moves_code=True),
    Shape("shallow", functions=8000, stacks=8000, depth=1, threads=16, has_callchains=False),
    Shape("threads", functions=2000, stacks=5000, depth=12, threads=5000),
]


def symbol(shape: Shape, number: int) -> str:
    if shape.moves_code:
        name = f"Lcom/shop/part{number % 40}/Service{number % 700};::handle{number}"
        return f"{name}+0x{number % 999:x} (/tmp/perf-4100.map)"
    name = f"shop::part{number % 40}::Table<unsigned long>::update{number}"
    return f"{name}+0x{number % 999:x} (/opt/shop/bin/server)"


def call_paths(shape: Shape, dice: random.Random) -> list[list[int]]:
    """Each path branches off an earlier one, as a program's do. Leaves come first."""
    paths: list[list[int]] = [[0]]
    while len(paths) < shape.stacks:
        base = dice.choice(paths)[:dice.randrange(shape.depth)]
        more = min(dice.randint(1, 12), shape.depth - len(base))
        paths.append(base + [dice.randrange(shape.functions) for _ in range(more)])
    return [path[::-1] for path in paths]


def write_recording(shape: Shape, size: int, path: Path) -> None:
    dice = random.Random(1)
    paths = call_paths(shape, dice)
    symbols = [symbol(shape, number) for number in range(shape.functions)]
    frames = [f"{0x401000 + 64 * number:16x} {text}\n" for number, text in enumerate(symbols)]
    microseconds = 500_000_000
    with path.open("w") as out:
        written = 0
        while written < size:
            microseconds += 50
            # A few stacks are hot, and most are rare.
            calls = paths[int(len(paths) * dice.random() ** 4)]
            if shape.moves_code:
                for moved in (calls[0], dice.choice(calls)):
                    frames[moved] = f"{0x7f0000000000 + dice.getrandbits(32):16x} {symbols[moved]}\n"
            thread = dice.randrange(shape.threads)
            comm = f"worker {thread % 8}"
            fields = f"{4101 + thread:5} {microseconds / 1e6:12.6f}: {1_000_000:10} cpu-clock: "
            if shape.has_callchains:
                record = f"{comm} {fields}\n\t" + "\t".join(frames[call] for call in calls) + "\n"
            else:
                record = f"{comm:>16} {fields} {frames[calls[0]]}"
            written += out.write(record)


def write_gpu_trace(size: int, path: Path) -> None:
    """Full warps at 48-bit addresses. Of the instructions, 60% are coalesced, 25% strided, 15% scattered."""
    dice = random.Random(1)
    kinds = [(f"{dice.choice(['LDG', 'STG'])}.E.{16 * number:05x}", dice.choice([4, 4, 8]), dice.random())
             for number in range(5000)]
    with path.open("w") as out:
        written = 0
        while written < size:
            name, width, luck = dice.choice(kinds)
            warp, base = dice.randrange(2048), 0x7f0000000000 + 256 * dice.getrandbits(24)
            step = width if luck < 0.6 else 33 * width
            offsets = [lane * step if luck < 0.85 else width * dice.getrandbits(16) for lane in range(32)]
            written += out.write("".join(f"{name} {warp} {lane} {base + offset:#x} {width}\n"
                                         for lane, offset in enumerate(offsets)))


def write_call_log(shape: Shape, size: int, path: Path) -> None:
    """One thread that goes from each call path to the next."""
    dice = random.Random(1)
    paths = [[symbol(shape, call).split("+")[0] for call in calls[::-1]] for calls in call_paths(shape, dice)]
    now = 0
    stack: list[str] = []
    with path.open("w") as out:
        written = 0
        while written < size or stack:
            wanted = paths[int(len(paths) * dice.random() ** 4)] if written < size else []
            while stack != wanted[:len(stack)]:
                now += dice.randrange(50)
                written += out.write(f"{stack.pop()} {now} e\n")
            for name in wanted[len(stack):]:
                now += dice.randrange(50)
                stack.append(name)
                written += out.write(f"{name} {now} b\n")


def write_request_log(size: int, path: Path) -> None:
    dice = random.Random(1)
    with path.open("w") as out:
        written = 0
        while written < size:
            stack = f"main;serve;route_{dice.randrange(40)};query_{dice.randrange(200)}"
            written += out.write(f"{written / 1e5:.3f} INFO {stack} took {dice.randrange(900)} ms\n")


def write_cpuprofile(shape: Shape, samples: int, path: Path) -> None:
    """As Node writes it: on one line, with a node for each call path."""
    dice = random.Random(1)
    nodes: list[dict] = [{"id": 1, "callFrame": {"functionName": "(root)"}, "hitCount": 0}]
    ids: dict[tuple[int, int], int] = {}
    leaves = []
    for calls in call_paths(shape, dice):
        caller = 1
        for call in calls[::-1]:
            if (caller, call) not in ids:
                frame = {"functionName": f"update{call}", "scriptId": str(call % 40),
                         "url": f"file:///srv/shop/part{call % 40}.js", "lineNumber": call, "columnNumber": 9}
                nodes.append({"id": len(nodes) + 1, "callFrame": frame, "hitCount": 0})
                ids[caller, call] = len(nodes)
                nodes[caller - 1].setdefault("children", []).append(len(nodes))
            caller = ids[caller, call]
        leaves.append(caller)
    deltas = [dice.randrange(1000, 1200) for _ in range(samples)]
    profile = {"nodes": nodes, "startTime": 0, "endTime": sum(deltas) + 1000, "timeDeltas": deltas,
               "samples": [leaves[int(len(leaves) * dice.random() ** 4)] for _ in range(samples)]}
    path.write_text(json.dumps(profile, separators=(",", ":")))
