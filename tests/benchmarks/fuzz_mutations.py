"""Ways to damage a file: byte by byte, and also inside a container that is left sound."""

import copy
import gzip
import io
import json
import math
import re
import zipfile

import numpy as np

from shiwake.storage.archive import CHECKSUMS, MANIFEST, write_archive

PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r\"',;|\\[]{}<>&:-\x80\xff"),
    *(b"\xef\xbb\xbf", b"\xff\xfe", b"\x1f\x8b", b"\x1b$B", b"\xed\xa0\xbd", b"\xff\xff\xff\x7f"),
    *(b"\\ud83d", b"null", b"NaN", b"1e999", b"__label__", b"text", b"<![x]", b"<!--", b"&#0;"),
]
NUMBERS = [0, 1, -1, 2, 255, 65_536, 2**26, 2**31 - 1, 2**31, -(2**31), 2**63, 10**30]
FLOATS = [0.0, -1.0, 0.5, 1e-320, 1e30, 1e308, -1e308, math.inf, math.nan]
VALUES = [None, True, False, "", "a", "\ud83d", [], [[]], [None], {}, {"$": "tuple"}]
TYPES = ["?", "u1", "i1", ">i4", "i8", "u8", "f2", "f4", "f8", "c8", "U2", "M8[s]"]
PARTS_READ = re.compile("sheet|book|Str|xl/sty|content|document|footnotes|Content_Types")


def mutate_data(random, content):
    if content.startswith(b"PK") and random.random() < 0.8:
        members = unzip(content)
        name = random.choice([name for name in members if PARTS_READ.search(name)])
        return zipped(members | {name: mutate_bytes(random, members[name])})
    if content.startswith((b"[", b'{"c', b"{\n")) and random.random() < 0.5:
        return json.dumps(mutate_tree(random, json.loads(content))).encode()
    content = mutate_bytes(random, content)
    return gzip.compress(content, mtime=0) if random.random() < 0.03 else content


def mutate_lines(random, content):
    """JSON Lines, of which most stay sound JSON."""
    if random.random() < 0.3:
        return mutate_bytes(random, content)
    entries = mutate_tree(random, list(map(json.loads, content.splitlines())))
    return "".join(json.dumps(entry) + "\n" for entry in entries).encode()


def mutate_model(random, content):
    """One in five is damaged as raw bytes. The rest get checksums that match their damage."""
    if random.random() < 0.2:
        return mutate_bytes(random, content)
    members = unzip(content)
    del members[CHECKSUMS]
    tree = json.loads(members.pop(MANIFEST))["model"]
    if random.random() < 0.6:
        mutate_tree(random, tree)
    elif random.random() < 0.2:
        name = random.choice(list(members))
        members[name] = mutate_bytes(random, members[name])
    else:
        name = random.choice([name for name in members if name.endswith(".npy")])
        np.save(array := io.BytesIO(), mutate_array(random, np.load(io.BytesIO(members[name]))))
        members[name] = array.getvalue()
    write_archive(file := io.BytesIO(), tree, members)
    return file.getvalue()


def unzip(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()


def mutate_bytes(random, content):
    data = bytearray(content)
    for _ in range(random.choice([1, 1, 1, 2, 4, 8])):
        start = random.randrange(len(data) + 1)
        end, piece = start + random.choice([1, 2, 8, 64]), random.choice(PIECES)
        match random.randrange(10):
            case 0 | 1:
                data[start : start + 1] = random.randbytes(1)
            case 2 | 3:
                data[start : start + len(piece)] = piece
            case 4:
                data[start:start] = piece * random.choice([1, 1, 2, 200, 5_000])
            case 5:
                del data[start:end]
            case 6:
                del data[start:]
            case 7:
                data[start:start] = data[start:end] * random.choice([1, 3, 100])
            case _:
                if digits := re.compile(rb"\d+").search(bytes(data), start):
                    data[slice(*digits.span())] = b"%d" % random.choice(NUMBERS)
    return bytes(data)


def mutate_tree(random, tree):
    """Drop, repeat or replace one value, at any depth."""
    places = list(places_in(random, tree))
    holder, key = random.choice(places)
    match random.randrange(6):
        case 0:
            del holder[key]
        case 1 if isinstance(holder, list):
            holder.append(copy.deepcopy(holder[key]))
        case 1 | 2:
            other, its_key = random.choice(places)
            holder[key] = copy.deepcopy(other[its_key])
        case 3 | 4 if isinstance(holder[key], int | float):
            holder[key] = random.choice([*NUMBERS, *FLOATS, holder[key] + 1, holder[key] - 1])
        case _:
            holder[key] = random.choice([*VALUES, *NUMBERS[:3], 2**63, math.nan])
    return tree


def places_in(random, tree):
    """Only a few from each list, or nearly every mutation would be of a word."""
    if isinstance(tree, dict | list):
        keys = (
            tree if isinstance(tree, dict) else random.sample(range(len(tree)), min(len(tree), 2))
        )
        for key in keys:
            yield tree, key
            yield from places_in(random, tree[key])


@np.errstate(all="ignore")
def mutate_array(random, array):
    match random.randrange(10):
        case 0:
            return random.choice([array[:-1], array[:0], np.concatenate([array, array[:1]])])
        case 1:
            return random.choice([array[None], array.ravel(), array.T, array.sum(), array[::-1]])
        case 2:
            return array.astype(random.choice(TYPES))
    values = FLOATS if array.dtype.kind == "f" else [*NUMBERS[:-2], len(array), len(array) - 1]
    value = np.array(random.choice(values)).astype(array.dtype)
    if array.size:
        first = random.randrange(array.size)
        array.flat[first : first + random.choice([1, 1, 3, array.size])] = value
    return array
