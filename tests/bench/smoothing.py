"""How many true spans come back exactly when 5% of the samples are cut short, for each choice of filters.

usage: smoothing.py PROGRAM
"""
import json
import random
import subprocess
import sys

Span = tuple[str, int, int, int]


def run_calls(dice: random.Random, stack: list[str], samples: list[list[str]]) -> None:
    """A call does some work of its own before, between and after its callees."""
    samples += [stack] * dice.randint(1, 6)
    for _ in range(dice.randint(0, 3) if len(stack) < 5 else 0):
        run_calls(dice, stack + [f"f{dice.randrange(4)}"], samples)
        samples += [stack] * dice.randint(1, 6)


def spans_of(program: str, samples: list[list[str]], filters: list[str]) -> tuple[set[Span], float]:
    lines = "".join(json.dumps({"ts": ts, "stack": stack}) + "\n" for ts, stack in enumerate(samples + [[]]))
    command = [program, "convert", "-q", "--to", "chrome={events: begin-end}", "--report", "/dev/stderr"]
    done = subprocess.run(command + [f"--filter={one}" for one in filters], input=lines, text=True,
                          capture_output=True, check=True)
    starts: list[int] = []
    spans: set[Span] = set()
    for event in json.loads(done.stdout)["traceEvents"]:
        if event["ph"] == "B":
            starts.append(event["ts"])
        elif event["ph"] == "E":
            spans.add((event["name"], len(starts), starts.pop(), event["ts"]))
    return spans, sum(one["moved_share"] for one in json.loads(done.stderr)["filters"])


def main(program: str) -> None:
    dice = random.Random(1)
    truth: list[list[str]] = []
    while len(truth) < 200_000:
        run_calls(dice, [f"job{len(truth)}"], truth)
    seen = [stack[:dice.randrange(len(stack))] if dice.random() < 0.05 else stack for stack in truth]
    true_spans, _ = spans_of(program, truth, [])
    print("| Filters | True spans that come back exactly | Spans shown that are true | Samples rewritten |")
    for filters in [[], ["smooth=1"], ["smooth=2"], ["smooth=4"], ["min_count=2"],
                    ["smooth=1", "min_count=2"], ["smooth=2", "min_count=2"], ["smooth=2", "min_count=3"]]:
        spans, moved = spans_of(program, seen, filters)
        right = len(spans & true_spans)
        name = ", ".join(f"`{one.replace('=', ': ')}`" for one in filters) or "none"
        print(f"| {name} | {right / len(true_spans):.0%} | {right / len(spans):.0%} | {moved:.1%} |")


if __name__ == "__main__":
    main(sys.argv[1])
