"""The Python package, against the program."""
import html
import json
import os
import signal
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

import stackpipe

ROOT = Path(__file__).resolve().parents[2]
LEDGER = ROOT / "examples/ledger.perf"


def program(*arguments):
    return subprocess.run([os.environ["STACKPIPE"], *arguments, "-q"], check=True, capture_output=True).stdout


class Package(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_it_gives_what_the_program_gives(self):
        profile = stackpipe.load(LEDGER).filter("hide", "^std::").filter("max_depth", 4)
        filters = ["--filter", "hide=^std::", "--filter", "max_depth=4"]
        top = json.loads(program("top", LEDGER, "--format", "json", "--sort", "total", *filters))
        rows = profile.top(sort="total")
        self.assertEqual((rows, rows.facts["total"]), (top["functions"], top["total"]))
        self.assertEqual([metric.total for metric in profile.metrics if metric.is_default], [top["total"]])
        self.assertEqual(profile.write(self.folder / "out.folded").samples, 163)
        self.assertEqual((self.folder / "out.folded").read_bytes(), program("convert", LEDGER, *filters))

    def test_a_diff_has_both_sides(self):
        after = ROOT / "examples/ledger-next.perf"
        top = json.loads(program("diff", LEDGER, after, "--to", "top={format: json}"))
        self.assertEqual(stackpipe.load(after).diff(stackpipe.load(LEDGER)).top(), top["functions"])

    def test_data_frames_keep_texts_as_texts(self):
        for version, count in (("1.9", 2), ("1.10", 5)):
            (self.folder / f"{version}.folded").write_text(f"main;null {count}\n")
        profile = stackpipe.load(self.folder / "{version}.folded", measures="cpu", per_count="1us")
        columns = ["function", "label_version", "cpu (nanoseconds)"]
        self.assertEqual(profile.to_pandas()[columns].values.tolist(),
                         [["null", "1.10", 5000], ["null", "1.9", 2000]])
        frame = profile.top(by="version").to_pandas().set_index("name")
        self.assertEqual(frame.loc["null", ["self 1.9", "self 1.10"]].tolist(), [2000, 5000])

    def test_errors_are_exceptions_and_losses_are_warnings(self):
        with self.assertRaisesRegex(stackpipe.Error, "absent"):
            stackpipe.load(self.folder / "absent")
        with self.assertRaisesRegex(stackpipe.UsageError, "focus"):
            stackpipe.load(LEDGER).filter("focuss", "x")
        (self.folder / "bad").write_text("a;b 1\n" * 30 + "a;b x\n")
        with self.assertWarnsRegex(stackpipe.ProfileWarning, "skipped 1 line.*bad:31"):
            stackpipe.load(self.folder / "bad")

    def test_it_runs_a_pipeline(self):
        (self.folder / "gate.yaml").write_text(
            "readers: [auto]\nwriters: [budget: {path: '${here}/out', rules: [{match: ., total: 1ms}]}]")
        result = stackpipe.run(self.folder / "gate.yaml", LEDGER, allow_path=self.folder)
        self.assertTrue(result.is_over_budget)
        self.assertEqual(result.report["default_metric"], "cpu-clock")

    def test_a_notebook_gets_the_page_as_text(self):
        profile = stackpipe.load(LEDGER)
        source = profile._repr_html_().split('srcdoc="')[1].split('"')[0]
        self.assertEqual(html.unescape(source), profile.render("html").decode())

    def test_other_threads_run_and_ctrl_c_stops_an_endless_load(self):
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)

        def feed():
            try:
                with pipe.open("w") as file:
                    file.write("main;work 1\n" * 200_000)
                    os.kill(os.getpid(), signal.SIGINT)
                    while True:
                        file.write("main;work 1\n" * 1000)
            except BrokenPipeError:
                pass

        threading.Thread(target=feed, daemon=True).start()
        self.assertRaises(KeyboardInterrupt, stackpipe.load, pipe, keep_times=False)


unittest.main()
