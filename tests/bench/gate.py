"""How often a budget alarms on real recordings: of the same code, and of a function with 60% more work.

usage: gate.py PROGRAM [TRIALS]
"""
import math
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

WORKLOAD = Path(__file__).resolve().parents[2] / "examples/teams/search/indexer.js"
PASSES = {"old": 5, "same": 5, "slower": 8}
RUNS = 5
# How to compare, and how many runs of the baseline and of the profile.
GATES = [("sum", 1, 1), ("sum", 5, 5), ("runs", 5, 5), ("runs", 5, 1), ("share", 5, 5)]


def record(folder: Path) -> None:
    """The sides take turns, so that a slow minute hits all of them."""
    for run in range(RUNS):
        for side, passes in PASSES.items():
            subprocess.run(["node", "--cpu-prof", f"--cpu-prof-name={side}{run}", str(WORKLOAD), str(passes)],
                           cwd=folder, check=True, stdout=subprocess.DEVNULL)


def verdict(program: str, folder: Path, side: str, gate: tuple[str, int, int]) -> str:
    compare, before, after = gate
    pipeline = f"""readers: [auto: '{side}[0-{after - 1}]']
baseline: [auto: 'old[0-{before - 1}]']
writers: [budget: {{compare: {compare}, rules: [{{match: ^tokenize$, increase: 10%, required: true}}]}}]"""
    done = subprocess.run([program, "run", "-"], input=pipeline, cwd=folder, text=True, capture_output=True)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    return done.stdout.split()[0]


def noise(program: str, folder: Path) -> float:
    """The variance of the logarithm of the function's time, between the baseline's runs."""
    outputs = [subprocess.run([program, "convert", f"old{run}", "--filter=focus=^tokenize$"], cwd=folder,
                              text=True, capture_output=True, check=True).stdout for run in range(RUNS)]
    return statistics.variance(math.log(sum(float(line.split()[-1]) for line in output.splitlines()))
                               for output in outputs)


def main(program: str, trials: int) -> None:
    counts: Counter[tuple[tuple[str, int, int], str, str]] = Counter()
    variances = []
    for _ in range(trials):
        with tempfile.TemporaryDirectory() as name:
            record(Path(name))
            variances.append(noise(program, Path(name)))
            counts.update((gate, side, verdict(program, Path(name), side, gate))
                          for gate in GATES for side in ("same", "slower"))
    print(f"{trials} trials; runs differ by {math.sqrt(statistics.mean(variances)):.0%}")
    print("| `compare` | Runs | Same code: over | Slower: over | Slower: unsure |")
    for gate in GATES:
        print(f"| `{gate[0]}` | {gate[1]} and {gate[2]} | {counts[gate, 'same', 'OVER']} | "
              f"{counts[gate, 'slower', 'OVER']} | {counts[gate, 'slower', 'unsure']} |")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
