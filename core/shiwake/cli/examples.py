"""The examples that end each command's help."""

EXAMPLES = {
    "discover": ["inbox.mbox", "inbox.mbox -o groups.csv --names names.xlsx"],
    "label": ["inbox.mbox", "tickets.xlsx --categories categories.txt"],
    "train": [
        "tickets.csv -o model.shiwake",
        "tickets.csv -o model.shiwake --precision 0.95",
        "tickets.csv -o model.shiwake --classifier 'linear-svm(C=2)'",
    ],
    "predict": ["model.shiwake new.xlsx -o sorted.xlsx", 'model.shiwake --text "Where is my box?"'],
    "serve": ["model.shiwake --port 8000"],
    "drift": ["model.shiwake this-month.mbox -o to-check.xlsx"],
    "evaluate": ["model.shiwake test.csv --report report.html"],
    "explain": ['model.shiwake --text "I was charged twice"'],
    "info": ["model.shiwake"],
    "compare": [
        "tickets.csv --preset default --preset fast",
        "test.csv --model old.shiwake --model new.shiwake",
    ],
    "audit": ["tickets.csv -o doubts.xlsx"],
    "suggest": ["model.shiwake inbox.csv -n 50 -o to-label.xlsx"],
    "tune": [
        "tickets.csv -o best.shiwake",
        "tickets.csv -o best.shiwake --set 'classifier.C=[0.1, 1]'",
    ],
    "update": ["model.shiwake new-rows.csv"],
    "demo": ["--save-sample tickets.csv"],
    "plugins": ["list"],
    "plugins list": [""],
    "plugins new": ["my-splitter --kind tokenizer"],
    "plugins check": ["my-splitter"],
}
"""The arguments that follow each command's name."""


def format_examples(command: str) -> str:
    """As an epilog. \\b keeps click from wrapping the lines."""
    lines = [f"  shiwake {command} {arguments}".rstrip() for arguments in EXAMPLES[command]]
    return "\n".join(["\b", "Examples:" if lines[1:] else "Example:", *lines])
