"""Time and peak memory of reading one mbox, as the number of its messages grows.

Each size is read through `read_batches` in a new process. Three in four messages are replies that
name only their parent, and a third each are plain, ISO-2022-JP and base64 HTML.
"""

import argparse
import base64
import random
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from meter import measure

import shiwake
from shiwake.cli.demo import SAMPLE

THREAD_LENGTH = 4
SENTENCES = 12


def write_mbox(path, count):
    texts, chance = shiwake.read(SAMPLE).texts, random.Random(0)
    with path.open("wb") as file:
        for number in range(count):
            text = "\n".join(chance.sample(texts, SENTENCES))
            kind, encoding, body = "plain; charset=utf-8", "8bit", text.encode()
            if number % 3 == 1:
                kind, body = "plain; charset=iso-2022-jp", text.encode("iso-2022-jp", "replace")
            elif number % 3 == 2:
                kind, encoding = "html; charset=utf-8", "base64"
                body = base64.encodebytes(b"<p>" + body.replace(b"\n", b"<br>"))
            parent = f"In-Reply-To: <{number - 1}@example.com>\n" if number % THREAD_LENGTH else ""
            headers = (
                "From a@example.com Wed Apr  1 09:30:00 2026\nFrom: a@example.com\n"
                f"Date: Wed, 1 Apr 2026 09:30:00 +0900\nSubject: Ticket {number}\n"
                f"Message-ID: <{number}@example.com>\n{parent}"
                f"Content-Type: text/{kind}\nContent-Transfer-Encoding: {encoding}\n\n"
            )
            file.write(headers.encode() + body + b"\n\n")


def report(path):
    cost, rows = measure(lambda: sum(map(len, shiwake.read_batches(path, labelled=False))))
    print(
        f"| {rows:,} | {path.stat().st_size / 1e6:.0f} | {cost.cpu:.0f} | {cost.peak / 1e6:.0f} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, nargs="+", default=[50_000, 100_000, 200_000])
    parser.add_argument("--read", type=Path, help="Measure this mbox instead.")
    arguments = parser.parse_args()
    if arguments.read:
        report(arguments.read)
        sys.exit()
    print("| Messages | File, MB | CPU seconds | Peak memory, MB |\n|---|---|---|---|", flush=True)
    with TemporaryDirectory() as folder:
        for count in arguments.messages:
            write_mbox(path := Path(folder, "inbox.mbox"), count)
            subprocess.run([sys.executable, __file__, "--read", path], check=True)
