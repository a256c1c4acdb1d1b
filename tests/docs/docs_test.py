"""Runs every pipeline and command in the README, docs/ and examples/, and holds the schema against them."""
import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["STACKPIPE"])
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = sorted(path.relative_to(ROOT) for path in ROOT.glob("examples/**/*.yaml"))
OVER_BUDGET = 3

# What stands in for a reader's own files and tools. ./dev's commands are what CI itself runs.
STAND_INS = r"""
mkdir bin
printf '#!/bin/sh\n[ "$1" != script ] || cat "%s/examples/ledger.perf"\n' "$PWD" > bin/perf
printf '#!/bin/sh\ngrep -q "^  $1) " "%s/dev"\n' "$ROOT" > dev
chmod +x bin/perf dev
cp examples/ledger.perf perf.data
gzip -dc "$ROOT/tests/data/recordings/jdk25.jfr.gz" > app.jfr
for name in app cpu before after; do cp examples/ledger.perf $name.perf; done
zstd -q app.perf -o huge.perf.zst
cp examples/ledger.yaml pipeline.yaml
for host in cart/a cart/b pay/a; do
  mkdir -p "profiles/${host%/*}" && cp "$ROOT/tests/data/pprof/cpu.pb.gz" "profiles/$host.pb.gz"
done
cp "$ROOT"/tests/data/pprof/heap.* .
"""


def blocks_in(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)


class InFolder(unittest.TestCase):
    def enter_new_folder(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        self.run_ok(STAND_INS)

    def shell(self, script):
        path = f"{self.folder}/bin:{PROGRAM.parent}:{os.environ['PATH']}"
        return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder, text=True,
                              env={**os.environ, "PATH": path, "ROOT": str(ROOT)},
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def run_ok(self, script, statuses=(0,)):
        result = self.shell(script)
        self.assertIn(result.returncode, statuses, f"{script}\n{result.stdout}")
        return result.stdout


class Manual(InFolder):
    def test_every_block(self):
        for page in PAGES:
            self.enter_new_folder()
            for language, text in blocks_in(page):
                with self.subTest(page=page.name, block=text[:60]):
                    self.run_block(language, text)

    def run_block(self, language, text):
        if language == "sh":
            self.run_ok(text)
        elif language == "yaml":
            name = (re.match(r"# (\S+\.yaml)\n", text) or [0, "block.yaml"])[1]
            (self.folder / name).write_text(text)
            self.run_ok(f"stackpipe run {name}", (0, OVER_BUDGET))
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                self.assertIn(shown, self.shell(command).stdout if shown else self.run_ok(command))
        elif language == "python" and "import stackpipe" in text:
            (self.folder / "block.py").write_text(text)
            self.run_ok(f"{sys.executable} -B block.py")
        elif language == "sql":
            with contextlib.closing(sqlite3.connect(self.folder / "fleet.sqlite")) as database:
                self.assertTrue(database.execute(text).fetchall())
        elif language == "python":
            (self.folder / "block.py").write_text(text)
            self.run_ok("stackpipe convert app.perf --allow-exec --filter 'exec=[python3, block.py]'")
        elif language == "json":
            sample = '{"ts": 9, "stack": []}'  # A header alone is no profile.
            self.run_ok(f"stackpipe convert --strict <<'END'\n{text}{sample}\nEND")
        elif "STACKPIPE_PLUGIN" in text:
            (self.folder / "block.cpp").write_text(text)
            self.run_ok("c++ -std=c++20 -shared -fPIC -I $ROOT/plugins/include block.cpp -o block.so\n"
                        "stackpipe plugin check block.so")
        else:
            self.assertNotRegex(text, r"(?m)^(\$ |stackpipe \w+ [^A-Z[])", "a command that nothing runs")

    def test_every_row_of_the_migration_page(self):
        self.enter_new_folder()
        commands = []
        for section in (ROOT / "docs/migration.md").read_text().split("\n## ")[1:]:
            base = re.search(r"```sh\n(.*)", section)[1]
            for added in re.findall(r"^\| [^|]* \| `([^`]*)` \|", section, re.M):
                commands.append(added if added.startswith("stackpipe") else f"{base} {added}")
        self.assertGreater(len(commands), 35)
        for command in commands:
            with self.subTest(command=command):
                self.run_ok(command)

    def test_every_link(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(page=page.name, link=target + "#" + anchor):
                    linked = page.parent / (target or page.name)
                    self.assertTrue(linked.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings])


class Examples(InFolder):
    def test_every_pipeline_runs_and_prints_to_the_same(self):
        for example in EXAMPLES:
            with self.subTest(example=example):
                self.enter_new_folder()
                given = "--var service=x --set profile.path=examples/teams/search/new/1.cpuprofile.gz"
                given = given if "platform" in example.parts else ""
                given += " --baseline examples/teams/search/old" if example.name == "gated.yaml" else ""
                status = [OVER_BUDGET if {"gate.yaml", "gated.yaml", "search"} & set(example.parts) else 0]
                self.run_ok(f"stackpipe check {example} {given} --print > printed.yaml")
                self.run_ok(f"stackpipe run --allow-exec {example} {given} > first", status)
                self.run_ok("mv out out-first")
                self.run_ok("stackpipe run --allow-exec printed.yaml > second", status)
                self.run_ok("diff -r out out-first && diff first second")

    def test_the_ci_job(self):
        self.enter_new_folder()
        job = yaml.safe_load((ROOT / "examples/teams/ci.yml").read_text())["jobs"]["pipelines"]
        for step in job["steps"]:
            self.run_ok(f"cd {job['defaults']['run']['working-directory']}\nGITHUB_STEP_SUMMARY=out/summary\n"
                        + step.get("run", ""), [OVER_BUDGET if step.get("name") == "The gate" else 0])
        out = self.folder / "examples/teams/out"
        self.assertTrue((out / "checkout/ledger-next.svg").exists())
        self.assertRegex((out / "summary").read_text(), r"OVER.*tokenize")
        self.assertIn("<failure", (out / "search/junit.xml").read_text())


class Schema(InFolder):
    GOOD = ["filters: [smooth, min_count: 3, hide: x, {id: a, enabled: no, smooth: }]",
            "filters: [min_count: '${n}']\nvars: {n: 2}\nx-anchors: [1]",
            "filters: [hide: {match: a, optional: true, locked: no}]\nadd: {writers: [top: a.md]}",
            "baseline: [gpu_memory: {path: [a, b], interleaved: true, max_skipped: 10%}]"]
    BAD = ["filter: []", "filters: smooth", "filters: [smoth]", "filters: [chrome]", "filters: [hide]",
           "filters: [smooth: {windw: 2}]", "filters: [min_count: 0]", "filters: [min_count: 2.5]",
           "filters: [min_samples: {by: name}]", "filters: [{smooth: 1, min_count: 2}]", "filters: [id: a]",
           "filters: [smooth: {replace: maybe}]", "filters: [smooth: {filters: []}]", "version: 2",
           "baseline: [gpu_memory: {buffer: 0}]", "baseline: [perf: {max_skipped: 7}]", "vars: {a: [1]}",
           "requires: new", "tests: [expect: a]", "tests: [{input: a, expected: a}]", "change: [a]",
           "add: [a]", "add: {writers: [smooth]}", "add: {writer: [top]}",
           "baseline: [auto: {optional: true}]"]

    def setUp(self):
        self.enter_new_folder()
        schema = json.loads(self.run_ok("stackpipe schema"))
        jsonschema.Draft7Validator.check_schema(schema)
        self.validator = jsonschema.Draft7Validator(schema)

    def test_takes_every_pipeline_that_ships(self):
        texts = [(ROOT / path).read_text() for path in [*ROOT.glob("filters/presets/*"), *EXAMPLES]]
        texts += [text for page in PAGES for language, text in blocks_in(page) if language == "yaml"]
        texts += [self.run_ok("stackpipe init app.perf"), self.run_ok("stackpipe check --print java")]
        for text in texts:
            with self.subTest(text=text[:80]):
                self.validator.validate(yaml.safe_load(text))

    def test_agrees_with_check(self):
        for text in self.GOOD + self.BAD:
            with self.subTest(text=text):
                (self.folder / "p.yaml").write_text(text + "\nreaders: [auto]\nwriters: [folded]\n")
                self.assertEqual(self.validator.is_valid(yaml.safe_load(text)), text in self.GOOD)
                self.run_ok("stackpipe check p.yaml", [0 if text in self.GOOD else 2])


if __name__ == "__main__":
    unittest.main()
