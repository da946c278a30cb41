"""A fitted model in a notebook."""

from shiwake._util import notebook
from shiwake._util.wording import counted
from shiwake.evaluation.display import evaluation_html
from shiwake.explaining.description import describe
from shiwake.pipeline.pipeline import Pipeline


def model_html(pipeline: Pipeline) -> str:
    model = describe(pipeline, words=0)
    selectors = [model["selector"]] if model["selector"] else []
    stages = [
        ("normalizers", ", ".join(each["name"] for each in model["normalizers"]) or "none"),
        *((f"tokenizer for {code}", each["name"]) for code, each in model["tokenizers"].items()),
        *(
            (stage, f"{each['name']}, {counted(each['features'], 'feature')}")
            for stage, parts in (("vectorizer", model["vectorizers"]), ("selector", selectors))
            for each in parts
        ),
        ("classifier", model["classifier"]["name"]),
    ]
    labels = counted(len(model["labels"]), "label")
    learned = f"It learned {labels} from {counted(model['rows'], 'row')}."
    if model["validation"]:
        scores = notebook.paragraphs(["On held-out rows:"]) + evaluation_html(model["validation"])
    else:
        counts = [(str(each["label"]), each["rows"]) for each in model["labels"]]
        scores = notebook.table(("label", "rows"), counts)
    summary = notebook.paragraphs([learned, *model["notes"]])
    return summary + notebook.table(("stage", "component"), stages) + scores
