"""How often a budget with default settings alarms on real recordings of service.js.

usage: gate.py PROGRAM [TRIALS]
"""
import math
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

WORKLOAD = Path(__file__).resolve().with_name("service.js")
# What each version of the program changes.
VERSIONS = {"old": [], "same": [], "faster": ["encode=0.3"], "slower": ["tokenize=1.6"], "tripled": ["all=3"]}
HEADINGS = {"same": "Same code", "faster": "Another function is faster", "slower": "60% more work",
            "tripled": "Everything takes 3 times as long"}
# How many runs of the baseline and of the profile.
SIDES = [(1, 1), (5, 1), (2, 5), (5, 5)]
MOST_RUNS = 5


def record(folder: Path, rounds: int) -> None:
    """The versions take turns, so that a slow minute hits all of them."""
    for number in range(rounds):
        for version, changes in VERSIONS.items():
            subprocess.run(["node", "--cpu-prof", "--cpu-prof-interval=100",
                            f"--cpu-prof-name={version}{number}", str(WORKLOAD), *changes],
                           cwd=folder, check=True, stdout=subprocess.DEVNULL)


def is_over(program: str, folder: Path, version: str, sides: tuple[int, int], first: int) -> bool:
    def paths(name: str, count: int) -> list[str]:
        return [f"{name}{number}" for number in range(first, first + count)]

    pipeline = f"""readers: [auto: {paths(version, sides[1])}]
baseline: [auto: {paths("old", sides[0])}]
writers: [budget: {{rules: [{{match: ^tokenize$, increase: 10%}}]}}]"""
    done = subprocess.run([program, "run", "-"], input=pipeline, cwd=folder, text=True, capture_output=True)
    if done.returncode not in (0, 3):
        sys.exit(done.stderr)
    return done.returncode == 3


def noise(program: str, folder: Path, rounds: int) -> float:
    """The standard deviation of the logarithm of the function's time, between the baseline's runs."""
    outputs = [subprocess.run([program, "convert", f"old{number}", "--filter=focus=^tokenize$"], cwd=folder,
                              text=True, capture_output=True, check=True).stdout for number in range(rounds)]
    return statistics.stdev(math.log(sum(float(line.split()[-1]) for line in output.splitlines()))
                            for output in outputs)


def main(program: str, trials: int) -> None:
    """Each trial starts one round after the one before, so trials with several runs a side share some."""
    rounds = trials + MOST_RUNS - 1
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record(folder, rounds)
        print(f"{trials} trials; runs differ by {noise(program, folder, rounds):.0%}")
        alarms = Counter((sides, version) for sides in SIDES for version in HEADINGS
                         for first in range(trials) if is_over(program, folder, version, sides, first))
    print("| Runs before and after |", " | ".join(HEADINGS.values()), "|")
    for sides in SIDES:
        counts = [str(alarms[sides, version]) for version in HEADINGS]
        print(f"| {sides[0]} and {sides[1]} |", " | ".join(counts), "|")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
