"""Each folder includes only from those that come before it in the table of docs/architecture.md."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Layers(unittest.TestCase):
    def test_includes_point_one_way(self):
        table = (ROOT / "docs/architecture.md").read_text().split("\n## ")[0]
        order = re.findall("`(.*?)`", " ".join(re.findall(r"^\| (`.*?) \|", table, re.M)))

        def layer_of(path):
            return max((name for name in order if path.startswith(name + "/")), key=len)

        wrong = []
        for top in {name.split("/")[0] for name in order}:
            for file in (ROOT / top).rglob("*.[ch]pp"):
                own = layer_of(str(file.relative_to(ROOT)))
                for included in re.findall(r'^#include "(.*pp)"', file.read_text(), re.M):
                    if not (ROOT / included).exists():
                        continue
                    other = layer_of(included)
                    are_peers = own != other and {own, other} <= {"readers", "filters", "writers", "plugins"}
                    if are_peers or order.index(other) > order.index(own):
                        wrong.append(f"{file.relative_to(ROOT)} includes {included}")
        self.assertEqual(wrong, [])


unittest.main()
