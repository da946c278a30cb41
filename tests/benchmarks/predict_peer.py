"""CSV to CSV by a plain script around fastText. The arguments are MODEL INPUT OUTPUT."""

import csv
import sys
from pathlib import Path

import fasttext
from contenders import FASTTEXT_LABEL, FastText


def predict(model_file, source, output):
    model = fasttext.load_model(model_file)
    with Path(source).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    column = header.index("text")
    labels, confidences = model.predict(
        FastText("bigram", "en")._prepare([row[column] for row in rows])
    )
    with Path(output).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*header, "predicted", "confidence"])
        writer.writerows(
            [*row, label.removeprefix(FASTTEXT_LABEL), confidence]
            for row, [label], [confidence] in zip(rows, labels, confidences, strict=True)
        )


if __name__ == "__main__":
    predict(*sys.argv[1:])
