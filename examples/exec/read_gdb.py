"""A reader: turns what gdb's `thread apply all bt` prints into samples, one for each backtrace."""
import json
import re
import sys

THREAD = re.compile(r"Thread \d+ .*LWP (\d+)")
FRAME = re.compile(r"#(\d+) +(?:0x[0-9a-f]+ in )?(.+?) \(")


def emit(tid: int, frames: list[str]) -> None:
    if frames:
        print(json.dumps({"thread": tid, "stack": frames[::-1]}))


def main() -> None:
    tid = 0
    frames: list[str] = []
    for line in sys.stdin:
        thread, frame = THREAD.match(line), FRAME.match(line)
        if thread or (frame and frame[1] == "0"):
            emit(tid, frames)
            frames = []
        if thread:
            tid = int(thread[1])
        elif frame:
            frames.append(frame[2])
    emit(tid, frames)


main()
