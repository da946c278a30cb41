"""Read tables that start in ASCII and go on in another encoding. Writes benchmarks.md."""

import random
from collections import Counter
from importlib.metadata import version
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import report
from cells import table, verdict

import shiwake

ASCII_ROWS = (0, 10, 100, 500, 1000, 5000)
OTHER_ROWS = (1, 3, 10, 50)
SEEDS = range(5)
MOST_FAILURES = 25

# These are model-written. A table in Latin letters has one of the four languages.
RUSSIAN = [
    "Посылка до сих пор не пришла",
    "В счёте указана неверная сумма",
    "Не могу войти в личный кабинет",
    "Верните деньги за заказ",
    "Курьер опоздал на два часа",
    "Как сменить пароль?",
]
LATIN = [
    ["Le colis est arrivé abîmé", "Où est ma commande ?", "J’ai été débité deux fois", "Déçu"],
    ["Die Größe passt nicht", "Bitte das Konto löschen", "Gebühr von 5 € zu hoch", "Zu spät"],
    ["¿Dónde está mi pedido?", "Olvidé mi contraseña", "Quiero una devolución", "Llegó roto"],
    ["A encomenda não chegou", "O preço está errado", "Cartão recusado", "Você pode ajudar?"],
]


def tables(english, languages):
    """The texts of 120 tables."""
    for ascii_rows, other_rows, seed in product(ASCII_ROWS, OTHER_ROWS, SEEDS):
        chance = random.Random(f"{ascii_rows} {other_rows} {seed}")
        others = chance.choices(chance.choice(languages), k=other_rows)
        yield chance.choices(english, k=ascii_rows) + others


def outcome(texts, encoding, path):
    path.write_bytes("".join(["text,label\n", *(f"{x},a\n" for x in texts)]).encode(encoding))
    try:
        return "Right" if shiwake.read(path).texts == texts else "Misread"
    except shiwake.DataError:
        return "Refused"


def usable(corpus, *encodings):
    """The texts that need no quotes in CSV, and that each encoding can hold."""
    return [
        text
        for text in corpus.read("train").texts[:5000]
        if not set(text) & set(',"\r\n')
        and all(text.encode(name, "replace").decode(name) == text for name in encodings)
    ]


def mixed(corpora):
    english, japanese, chinese = corpora
    english = usable(english, "ascii")
    scripts = {
        "Japanese": ([usable(japanese, "cp932", "euc-jp")], ["utf-8", "cp932", "euc-jp"]),
        "Russian": ([RUSSIAN], ["utf-8", "cp1251"]),
        "Chinese": ([usable(chinese, "gb18030")], ["utf-8", "gb18030"]),
        "Accented Latin": (LATIN, ["utf-8", "cp1252"]),
    }
    kinds, rows, total = ["Right", "Misread", "Refused"], [], Counter()
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for script, (languages, encodings) in scripts.items():
            for encoding in encodings:
                counts = Counter(outcome(x, encoding, path) for x in tables(english, languages))
                rows.append([script, encoding, *(str(counts[kind]) for kind in kinds)])
                total += counts
    rows.append(["All", "", *(f"{total[kind]:,}" for kind in kinds)])
    yield table(["Last rows", "Encoding", *kinds], rows)
    failures = total["Misread"] + total["Refused"]
    yield verdict(f"At most {MOST_FAILURES} misread or refused", failures <= MOST_FAILURES) + "."
    yield f"<sub>chardetng-py {version('chardetng-py')}, chardet {version('chardet')}.</sub>"


SECTIONS = {"mixed": (mixed, ["banking77", "massive-ja", "thucnews-titles"])}

if __name__ == "__main__":
    report.run("encodings", SECTIONS, report.command_line(__doc__, SECTIONS).parse_args())
