"""Runs stackpipe-dask on real clusters, all on loopback."""
import json
import os
import random
import re
import runpy
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import urllib.parse
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["STACKPIPE"]
DRIVER = [sys.executable, PROGRAM + "-dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PIPELINE = """
vars: {out: out}
readers:
  - auto: {path: 'fleet/{service}/{host}.perf', max_unreadable: 5%}
baseline:
  - perf: {path: before.perf, labels: {service: old}}
filters: [group_by: service, min_samples: 40, max_depth: 6]
writers:
  - flamegraph: ${out}/flame.svg
  - html: {path: '${out}/page.html', timeline: false}
  - pprof: ${out}/all.pb.gz
  - top: {path: '${out}/top.csv', limit: 0, by_thread: true}
  - table: ${out}/all.csv
  - sqlite: ${out}/all.sqlite
"""


class Driver(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        samples = (ROOT / "examples/ledger.perf").read_text().split("\n\n")[:-1]
        dice = random.Random(1)
        for host in range(120):
            path = self.folder / f"fleet/service{host % 3}/host{host}.perf"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n\n".join(dice.choices(samples, k=20)) + "\n\n")
        (self.folder / "fleet/service1/broken.perf").write_text("")
        later = (ROOT / "examples/ledger-next.perf").read_text().split("\n\n")[:-1]
        # It is the one that is read in ranges: no file that may be left out is.
        (self.folder / "before.perf").write_text("\n\n".join(dice.choices(later, k=5000)) + "\n\n")
        (self.folder / "p.yaml").write_text(PIPELINE)

    def start(self, command, **options):
        process = subprocess.Popen(command, cwd=self.folder, text=True, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def run_to_end(self, *command):
        return subprocess.run(command, cwd=self.folder, text=True, capture_output=True)

    def assert_same_as_one_machine(self):
        self.assertEqual(self.run_to_end(PROGRAM, "run", "p.yaml", "--var", "out=one").returncode, 0)
        self.assertEqual(self.run_to_end("diff", "-rq", "one", "out").stdout, "")
        self.assertEqual(len(list((self.folder / "out").iterdir())), 6)

    def start_cluster(self, size=2, **environment):
        dask = [sys.executable, "-m"]
        card = self.folder / "scheduler.json"
        self.scheduler = self.start([*dask, "distributed.cli.dask_scheduler", *LOOPBACK, "--port", "0",
                                     "--scheduler-file", card], stderr=subprocess.DEVNULL,
                                    env=os.environ | environment)
        workers = [self.start([*dask, "distributed.cli.dask_worker", *LOOPBACK, "--scheduler-file", card,
                               "--no-nanny", "--nthreads", "1", "--local-directory", self.folder],
                              stderr=subprocess.PIPE) for _ in range(size)]
        for worker in workers:
            self.assertTrue(any("Registered to" in line for line in worker.stderr))
        while not (card.exists() and card.read_text().endswith("}")):
            time.sleep(0.1)
        return json.loads(card.read_text())["address"], workers

    def program_whose_tasks(self, script):
        path = self.folder / "stand-in"
        path.write_text(f'#!/bin/sh\n[ "$1" = split ] && exec {shlex.quote(PROGRAM)} "$@"\n{script}\n')
        path.chmod(0o755)
        return path

    def test_a_table_by_host_of_several_profilers(self):
        shutil.copy(ROOT / "tests/data/pprof/cpu.pb.gz", self.folder / "fleet/service0/go.perf")
        shutil.copy(ROOT / "tests/data/other/node.cpuprofile", self.folder / "fleet/service2/node.perf")
        (self.folder / "p.yaml").write_text(
            "vars: {out: out}\nreaders: [auto: {path: 'fleet/{service}/{host}.perf', max_unreadable: 5%}]\n"
            "writers: [top: {path: '${out}/hosts.json', by: host}]")
        self.assertEqual(self.run_to_end(*DRIVER, "p.yaml").returncode, 0)
        self.assertEqual(self.run_to_end(PROGRAM, "run", "p.yaml", "--var", "out=one").returncode, 0)
        self.assertEqual(self.run_to_end("diff", "-r", "one", "out").stdout, "")

    def test_it_confines_the_workers_and_the_last_run(self):
        for flags in (["--confine", "fleet"], ["--confine", ".", "--report", "../report.json"]):
            refused = self.run_to_end(*DRIVER, "p.yaml", *flags)
            self.assertEqual(refused.returncode, 2)
            self.assertIn("outside the folders of --confine", refused.stderr)
        done = self.run_to_end(*DRIVER, "p.yaml", "--confine", ".")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_same_as_one_machine()

    def test_it_passes_a_long_message_on(self):
        program = self.program_whose_tasks("seq 5000 >&2; exit 2")
        done = self.run_to_end(*DRIVER, "p.yaml", "--program", program, "--retries", "0")
        self.assertEqual(done.returncode, 2, done.stderr[-300:])
        self.assertIn("".join(f"{number}\n" for number in range(1, 5001)), done.stderr)

    def test_it_names_the_input_that_kills_workers(self):
        address, _ = self.start_cluster(1, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0")
        program = self.program_whose_tasks("kill -KILL $PPID")
        done = self.run_to_end(*DRIVER, "cpp", "before.perf", "--scheduler", address, "--program", program)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "inputs from before.perf.*workers died")

    def test_it_says_that_it_has_no_workers_and_then_no_scheduler(self):
        address, _ = self.start_cluster(0)
        driver = self.start([*DRIVER, "p.yaml", "--scheduler", address], stderr=subprocess.PIPE)
        self.assertTrue(select.select([driver.stderr], [], [], 30)[0])
        self.assertIn("the cluster has no workers", driver.stderr.readline())
        self.scheduler.kill()
        self.assertEqual(driver.wait(60), 1)
        self.assertIn("the scheduler went away", driver.stderr.read())

    def test_a_worker_dies_part_way(self):
        address, workers = self.start_cluster()
        driver = self.start([*DRIVER, "p.yaml", "--scheduler", address, "--files-per-task", "1",
                             "--piece-size", "100kB"], stderr=subprocess.PIPE)
        progress = [driver.stderr.readline() for _ in range(2)][-1].split()
        workers[0].kill()
        self.assertLess(int(progress[0]), int(progress[2]) / 2)
        self.assertIn("left out 1 unreadable file", driver.stderr.read())
        self.assertEqual(driver.wait(), 0)
        self.assert_same_as_one_machine()

    def test_keys_are_short_enough_to_name_spill_files(self):
        short = runpy.run_path(DRIVER[-1])["short"]
        self.assertEqual(short("a/b.perf"), "a/b.perf")
        self.assertLess(len(urllib.parse.quote(short("größe/" * 100), safe="")), 160)

    def test_its_own_worker_has_no_dashboard(self):
        with tempfile.TemporaryDirectory() as scratch:
            with runpy.run_path(DRIVER[-1])["connected"](None, scratch) as client:
                self.assertEqual([worker._dashboard for worker in client.cluster.workers.values()], [False])

    def test_it_starts_a_cluster_of_its_own(self):
        done = self.run_to_end(*DRIVER, "p.yaml", "--piece-size", "1MB")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_same_as_one_machine()

    def test_its_own_cluster_stays_on_loopback(self):
        done = self.run_to_end("strace", "-f", "-e", "trace=bind,connect", *DRIVER, "cpp", "before.perf")
        self.assertEqual(set(re.findall(r'(?:inet_addr\(|AF_INET6, )"(.*?)"', done.stderr)), {"127.0.0.1"})
        self.assertNotIn("htons(8787)", done.stderr)

    def test_it_passes_failures_on(self):
        for arguments, status, message in [
                (["--set", "readers.0.max_unreadable=0"], 1, "broken.perf: it is empty"),
                (["--set", "readers.0.max_unreadable=0.1%"], 1, "1 of 121 inputs"),
                (["--set", "filters=[smooth]"], 2, "smooth needs samples in time order"),
                (["-"], 2, "not standard input")]:
            done = self.run_to_end(*DRIVER, "p.yaml", *arguments)
            self.assertEqual(done.returncode, status, done.stderr)
            self.assertIn(message, done.stderr)
            self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
