"""Time the text normalizers on texts that are made to be slow, at two lengths."""

import time

import report
from cells import table

import shiwake

SHORT, LONG, LONGEST = 100_000, 1_000_000, 10_000_000
PIECES = {
    "mail": [
        *[*" \na-.>@様あ", "a ", "a\n", "a@", "> a\n", "> a\nb\n", "From: ", "On 1 ", "2026/1/1 "],
        *["This email ", "\n-- \n", "Thanks ", "a: b@c\n", "何卒", "Dear A ", "On 1 a wrote: b "],
        *["1 ", "1:11 wrote:\n", "[a]"],
    ],
    "mask": ["1", "1 ", "1.", "1-(", "a@", "@a.", "a.", "a", "ab12 ", "１\u200b", "あ@", '"@', " "],
    "fold": ["ß", "İ", "e\u0301", "\u0301", "بَ", "\u200b"],
    "html": ["<div>a", "<span>a</i>", "<li><ul>", "<script/", "?a", "<a.b", "&"],
}


def seconds(name, piece, length):
    normalizer = shiwake.Registry().find("normalizer", name).factory()
    text, start = f"1234567@a:{piece * (length // len(piece))}:@>1234567", time.process_time()
    normalizer.normalize_text(text)
    return time.process_time() - start


def worst(_corpora):
    rows = []
    for name, pieces in PIECES.items():
        seconds(name, pieces[0], SHORT)
        times = {piece: [seconds(name, piece, n) for n in (SHORT, LONG)] for piece in pieces}
        piece = max(times, key=lambda piece: times[piece][1])
        cells = [f"{each:.2f}" for each in (*times[piece], seconds(name, piece, LONGEST))]
        rows.append([f"`{name}`", str(len(pieces)), f"`{piece!a}`", *cells])
    yield table(
        ["Normalizer", "Pieces", "Slowest", *map("{:,}".format, (SHORT, LONG, LONGEST))], rows
    )


SECTIONS = {"worst": (worst, ["none"])}

if __name__ == "__main__":
    report.run("long_texts", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
