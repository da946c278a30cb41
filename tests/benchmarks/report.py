"""Runs a benchmark's sections, prints their tables, and writes them into the docs."""

import argparse
import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from corpora import FOLDER, ROOT
from shapes import Shape

PAGE = ROOT / "docs" / "reference" / "benchmarks.md"
LIBRARIES = ("shiwake", "numba", "scikit-learn", "fasttext-numpy2", "nltk", "janome")


class Chart(NamedTuple):
    file: str
    description: str
    svg: str

    def __str__(self):
        return f"![{self.description}]({self.file})"


def progress(message):
    print(f"  {message}", file=sys.stderr, flush=True)


def cores():
    return len(os.sched_getaffinity(0))


def command_line(description, sections):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", help=f"all if left out: {', '.join(sections)}")
    quick = parser.add_argument_group("a quick look, which leaves the docs alone")
    quick.add_argument("--corpora", nargs="+", metavar="NAME", help="only these corpora")
    quick.add_argument("--rows", type=int, metavar="N", help="only the first N rows of each split")
    return parser


def run(benchmark, sections, arguments, **options):
    """Run the chosen sections. Each is a function that yields Markdown, and its corpora's names."""
    _check(arguments.sections, sections, "section")
    _check(arguments.corpora or (), {n for _, names in sections.values() for n in names}, "corpus")
    if not FOLDER.is_dir():
        sys.exit(f"No corpora in {FOLDER}. Set SHIWAKE_DATA to their folder.")
    for title in arguments.sections or sections:
        section, names = sections[title]
        corpora = [Shape(n, arguments.rows) for n in names if n in (arguments.corpora or names)]
        if not corpora:
            continue
        print(f"## {title}\n", flush=True)
        parts = [*section(corpora, **options), _conditions()]
        text = "\n\n".join(map(str, parts))
        print(text, end="\n\n", flush=True)
        if not (arguments.corpora or arguments.rows):
            _write(f"{benchmark} {title}", text, [p for p in parts if isinstance(p, Chart)])


def _check(given, known, kind):
    for name in given:
        if name not in known:
            sys.exit(f"There is no {kind} {name!r}. The choices are: {', '.join(sorted(known))}.")


def _conditions():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    versions = ", ".join(f"{library} {version(library)}" for library in LIBRARIES)
    return (
        f"<sub>{processor[1] if processor else platform.machine()}, {cores()} cores, "
        f"{memory / 2**30:.0f} GiB. Python {platform.python_version()}, {versions}.</sub>"
    )


def _write(marker, text, charts):
    opening, closing = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    before, rest = PAGE.read_text(encoding="utf-8").split(opening)
    _, after = rest.split(closing)
    PAGE.write_text(f"{before}{opening}\n\n{text}\n\n{closing}{after}", encoding="utf-8")
    for chart in charts:
        PAGE.with_name(chart.file).write_text(chart.svg, encoding="utf-8")
