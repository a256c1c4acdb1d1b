"""A filter: replaces each run of digits in a frame's name, so that worker_1 and worker_2 merge."""
import json
import re
import sys

for line in sys.stdin:
    record = json.loads(line)
    # The first record is a header, without a stack. A frame is a name, or an object that has one.
    for depth, frame in enumerate(record.get("stack", [])):
        if isinstance(frame, str):
            record["stack"][depth] = re.sub(r"\d+", "N", frame)
        else:
            frame["name"] = re.sub(r"\d+", "N", frame["name"])
    print(json.dumps(record))
