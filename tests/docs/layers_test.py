"""Holds the source tree to the layers in the table of docs/architecture.md."""
import re
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TABLE = (ROOT / "docs/architecture.md").read_text().split("\n## ")[0]
ORDER = re.findall("`(.*?)`", " ".join(re.findall(r"^\| (`.*?) \|", TABLE, re.M)))
TOPS = {name.split("/")[0] for name in ORDER}
COMPONENT_FOLDERS = {"readers", "filters", "writers", "plugins"}
# What a format's reader and writer share lies with the reader.
SHARED_WITH_WRITERS = {"readers/pprof/fields.hpp", "readers/partial/format.hpp",
                       "readers/fields/own_table.hpp", "readers/otlp/schema.hpp",
                       "readers/firefox/own_files.hpp"}
# Beside the public headers, the program has only helpers for text, errors and standard output.
FOR_THE_PROGRAM = ("cli/", "core/text/", "core/error.hpp", "core/files/file.hpp")


def sources(folder):
    return sorted((ROOT / folder).rglob("*.[ch]pp"))


def layer_of(path):
    return max((name for name in ORDER if path.startswith(name + "/")), key=len)


def may_include(own, included):
    if own == "cli":
        return included.startswith(FOR_THE_PROGRAM)
    other = layer_of(included)
    if own != other and {own, other} <= COMPONENT_FOLDERS:
        if not included.startswith(other + "/shared/") and included not in SHARED_WITH_WRITERS:
            return False
    return ORDER.index(other) <= ORDER.index(own)


class Layers(unittest.TestCase):
    def test_includes_point_one_way(self):
        wrong = []
        for top in TOPS:
            for file in sources(top):
                own = layer_of(str(file.relative_to(ROOT)))
                for included in re.findall(r'^#include "(.*pp)"', file.read_text(), re.M):
                    if (ROOT / included).exists() and not may_include(own, included):
                        wrong.append(f"{file.relative_to(ROOT)} includes {included}")
        self.assertEqual(wrong, [])

    def test_core_and_each_folder_stay_small(self):
        self.assertLessEqual(sum(len(file.read_text().splitlines()) for file in sources("core")), 12000)
        folders = Counter(file.parent for top in TOPS for file in (ROOT / top).rglob("*") if file.is_file())
        self.assertEqual([str(folder) for folder, files in folders.items() if files > 30], [])

    def test_core_names_no_format_or_component(self):
        names = set(re.findall(r"^### (\w+)$", (ROOT / "docs/reference.md").read_text(), re.M))
        self.assertLessEqual({"perf", "min_count", "flamegraph"}, names)
        # These are ordinary words too, and so count only as a whole string.
        words = {"auto", "budget", "calls", "exec", "focus", "hide", "ignore", "rename", "select",
                 "symbolize", "table", "template", "top", "partial"}
        names -= {"samples"} | set(re.findall(r"(\w+)\.yaml", " ".join(
            file.name for file in (ROOT / "filters/presets").iterdir())))
        pattern = re.compile(r'(?i)\b(%s|svg)\b|"(%s)"' % ("|".join(names - words), "|".join(words)))
        found = [f"{file.relative_to(ROOT)}: {match.group(0)}"
                 for file in sources("core") for match in pattern.finditer(file.read_text())]
        # The metric calls has the name of a reader, as samples has.
        self.assertEqual(found, ['core/model/metric.hpp: "calls"'])

    def test_core_reads_only_the_options_that_all_components_have(self):
        own = {"path", "labels", "path_labels", "max_skipped", "max_unreadable", "metric", "frequency",
               "max_gap", "measures", "per_count", "name"}  # The last is a declared format's.
        asking = re.compile(r'\b(?:text|flag|integer|number|list|records|is_given|is_declared)\("(\w+)"\)')
        asked = {name for file in sources("core") for name in asking.findall(file.read_text())}
        self.assertIn("path", asked)
        self.assertEqual(asked - own, set())


unittest.main()
