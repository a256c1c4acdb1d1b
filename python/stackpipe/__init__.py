"""Load a profile once, then filter, rank, compare and write it.

Readers, filters and writers have the names and options of `stackpipe explain`. A long call releases the GIL,
and Ctrl-C stops it.
"""
from __future__ import annotations

import html
import io
import json
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from . import _native

if TYPE_CHECKING:
    import pandas

__all__ = ["Error", "Metric", "Profile", "ProfileWarning", "Result", "Rows", "UsageError", "load", "run"]

Path = Union[str, "os.PathLike[str]"]
Paths = Union[Path, Iterable[Path]]


class Error(Exception):
    """An input could not be read, or an output written. No output file has changed."""


class UsageError(Error, ValueError):
    """A component's name or option, or a pipeline, is wrong."""


class ProfileWarning(UserWarning):
    """Something was skipped or lost, or the result may mislead."""


class Metric(NamedTuple):
    name: str
    unit: str
    total: float
    baseline_total: float
    is_default: bool


class Result(NamedTuple):
    samples: float
    skipped_lines: int
    is_over_budget: bool
    summary: str
    report: dict[str, Any]  # What --report writes.


class Rows(list[dict[str, Any]]):
    """The functions of `top`, with the keys of its JSON. `facts` has the rest, such as the total and unit."""

    def __init__(self, table: dict[str, Any]) -> None:
        super().__init__(table.pop("functions"))
        self.facts = table

    def to_pandas(self) -> pandas.DataFrame:
        """With `by`, each value gets the columns `self VALUE` and `total VALUE`."""
        import pandas
        return pandas.DataFrame([
            {**{key: value for key, value in row.items() if key != "by"},
             **{f"{part} {value}": amount
                for value, cell in row.get("by", {}).items() for part, amount in cell.items()}}
            for row in self])


class Profile:
    """Samples that have been read. A profile never changes: `filter` and `diff` return a new one."""

    def __init__(self, native: _native.Profile) -> None:
        self._native = native

    def filter(self, name: str, value: object = None, /, **options: object) -> Profile:
        """`filter("focus", "^parse")`, or `filter("select", label="service", value="^cart$")`."""
        if value is not None and options:
            raise UsageError("give a filter one value, or options by name, and not both")
        return Profile(self._native.filter(_component(name, options if value is None else value)))

    def diff(self, baseline: Profile) -> Profile:
        """A comparison of this profile with an earlier one, for `top` and the writers that compare."""
        return Profile(self._native.compared_with(baseline._native))

    def top(self, limit: int = 20, **options: object) -> Rows:
        """The functions that cost or changed most. It takes the options of the writer, such as `by`."""
        return Rows(json.loads(self.render("top", format="json", limit=limit, **options)))

    def write(self, path: Path, writer: str = "", *, force: bool = False, **options: object) -> Result:
        """Writes a file, whole or not at all. Without `writer`, the path's ending picks it."""
        if options and not writer:
            raise UsageError("name the writer that the options are for")
        return _result(self._native.write(os.fsencode(path), _component(writer, options), force))

    def render(self, writer: str, /, **options: object) -> bytes:
        """What a writer would put in a file."""
        return self._native.render(_component(writer, options))

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each stack, thread and set of labels, as the writer `table` makes it."""
        import pandas
        table = self.render("table")
        # Otherwise a function called `null` would be missing, and version 1.10 would be 1.1.
        texts = {name: str for name in pandas.read_csv(io.BytesIO(table), nrows=0).columns
                 if name in ("stack", "function", "thread") or name.startswith("label_")}
        return pandas.read_csv(io.BytesIO(table), dtype={**texts, "pid": "Int64", "tid": "Int64"},
                               keep_default_na=False, na_values=[""])

    @property
    def metrics(self) -> list[Metric]:
        """The totals are those after the filters."""
        return [Metric(_text(name), _text(unit), total, before, is_default)
                for name, unit, total, before, is_default in self._native.metrics()]

    @property
    def summary(self) -> str:
        """What was read, skipped and left out, as the program prints it."""
        return self._native.summary()

    def _repr_html_(self) -> str:
        page = html.escape(self.render("html").decode())
        return (f'<iframe sandbox="allow-scripts" title="Profile" srcdoc="{page}" '
                'style="border: 0; height: 900px; width: 100%"></iframe>')


def load(*paths: Path, reader: str = "auto", keep_times: bool = True, plugins: Paths = (),
         limits: Mapping[str, int] | None = None, symbol_path: Paths = (), debuginfod: bool = False,
         jobs: int = 0, strict: bool = False, allow_exec: bool = False, **options: object) -> Profile:
    """Reads and merges files, folders, globs and templates such as `profiles/{service}/*.pb.gz`.

    Further options are the reader's. Without `keep_times`, equal samples are added up while they are read,
    which is faster and leaves nothing for a timeline.
    """
    if not paths:
        raise UsageError("load needs a path")
    settings = [f"limits.{name}={most}" for name, most in (limits or {}).items()]
    profile = Profile(_native.load(_paths(paths), _component(reader, options), keep_times, _paths(plugins),
                                   settings, _paths(symbol_path), debuginfod, jobs, strict, allow_exec))
    for text in re.findall(r"^(?:warning +|(?=skipped ))(.*(?:\n .*)*)", profile.summary, re.M):
        warnings.warn(" ".join(text.split()), ProfileWarning, stacklevel=2)
    return profile


def run(pipeline: Path, *inputs: Path, baseline: Paths = (), settings: Mapping[str, object] | None = None,
        vars: Mapping[str, object] | None = None, plugins: Paths = (), allow_path: Paths = (),
        allow_env: Iterable[str] = (), jobs: int = 0, strict: bool = False,
        allow_exec: bool = False) -> Result:
    """Runs a pipeline file, as `stackpipe run` does. A broken budget is no error: see `is_over_budget`."""
    return _result(_native.run(os.fsencode(pipeline), _paths(inputs), _paths(baseline), _pairs(settings),
                               _pairs(vars), _paths(plugins), _paths(allow_path), list(allow_env), jobs,
                               strict, allow_exec))


def _component(name: str, value: object) -> str:
    """Spells a component as the command line does. JSON is YAML too."""
    return name if value == {} else f"{name}={json.dumps(value, ensure_ascii=False, default=os.fspath)}"


def _paths(paths: Paths) -> list[bytes]:
    return [os.fsencode(paths)] if isinstance(paths, (str, os.PathLike)) else [*map(os.fsencode, paths)]


def _pairs(values: Mapping[str, object] | None) -> list[str]:
    return [f"{name}={value}" for name, value in (values or {}).items()]


def _text(name: bytes) -> str:
    return name.decode(errors="backslashreplace")


def _result(native: tuple[float, int, bool, str, str]) -> Result:
    return Result(*native[:4], json.loads(native[4]))
