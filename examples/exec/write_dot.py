"""A writer: who calls whom, and in how many samples, for Graphviz."""
import collections
import json
import sys

calls: dict[tuple[str, str], float] = collections.defaultdict(float)
for line in sys.stdin:
    record = json.loads(line)
    if "stack" in record and not record.get("gap"):
        names = [frame if isinstance(frame, str) else frame["name"] for frame in record["stack"]]
        for call in set(zip(names, names[1:])):
            calls[call] += record.get("count", 1)

print("digraph calls {")
for (caller, callee), samples in sorted(calls.items()):
    print(f"  {json.dumps(caller)} -> {json.dumps(callee)} [label={samples:.0f}];")
print("}")
