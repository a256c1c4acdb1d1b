"""How fast the declared formats that ship are read, and in how much memory, on made-up files.

usage: declared.py PROGRAM [MEGABYTES]
"""
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

dice = random.Random(1)
NAMES = [f"shop::Cart<std::vector<int> >::step_{number}" for number in range(5000)]
STACKS = [[dice.choice(NAMES) for _ in range(dice.randint(4, 24))] for _ in range(5000)]


def address() -> str:
    return f"0x{dice.getrandbits(47):016x}"


def bcc(stack: list[str]) -> str:
    return "".join(f"    {name}\n" for name in stack) + f"    -{' ' * 16}app (7)\n{dice.randint(1, 9):9}\n\n"


def gdb(stack: list[str]) -> str:
    return '\nThread 2 (Thread 0x7f10 (LWP 812) "pool"):\n' + "".join(
        f"#{level:<2} {address()} in {name} (this={address()}, count={dice.randrange(999)}) at cart.cpp:88\n"
        for level, name in enumerate(stack))


def eu_stack(stack: list[str]) -> str:
    return "TID 812:\n" + "".join(
        f"#{level:<2} {address()} {name}(int)\n" for level, name in enumerate(stack))


def py_spy(stack: list[str]) -> str:
    return 'Thread 812 (idle): "pool"\n' + "".join(
        f"    {name[-9:]} (cart.py:{dice.randrange(5)})\n" for name in stack)


def macos(stack: list[str]) -> str:
    return "    99 Thread_812\n" + "".join(
        f"    + {'  ' * level}{99 - level} {name}  (in app) + {dice.randrange(999)}  [{address()}]\n"
        for level, name in enumerate(stack))


FORMATS: dict[str, Callable[[list[str]], str]] = {
    "bcc_profile": bcc, "bcc_offcputime": bcc, "gdb": gdb, "eu_stack": eu_stack, "py_spy_dump": py_spy,
    "macos_sample": macos}


def measure(command: list[str]) -> tuple[float, int]:
    """The least seconds of three runs, and the peak memory in MB."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", *command], check=True, text=True, capture_output=True)
        runs.append((time.perf_counter() - start, int(done.stderr.split()[-1]) // 1024))
    return min(runs)


def main(program: str, megabytes: int) -> None:
    print("| Reader | MB/s | Times `wc -l` | Peak MB |")
    for name, record in FORMATS.items():
        # Far more distinct lines than a parser remembers, where the format has addresses or values in them.
        block = "".join(record(dice.choice(STACKS)) for _ in range(40_000))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / name
            with path.open("w") as file:
                file.writelines([block] * max(1, megabytes * 10**6 // len(block)))
            seconds, peak = measure([program, "convert", "--from", name, str(path), "-o", "/dev/null"])
            counting, _ = measure(["wc", "-l", str(path)])
            speed = path.stat().st_size / seconds / 1e6
            print(f"| `{name}` | {speed:.0f} | {seconds / counting:.0f} | {peak} |")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 300)
