"""`shiwake demo`"""

from email.message import EmailMessage
from pathlib import Path

import click

import shiwake
from shiwake._util.files import atomic_write
from shiwake.cli.options import OUTPUT
from shiwake.cli.predict import PredictionJob
from shiwake.cli.results import ResultWriter, overwrite_option
from shiwake.cli.terminal import progress, say
from shiwake.cli.train import report_training
from shiwake.writing.destination import check_destination
from shiwake.writing.formats import write_table
from shiwake.writing.overwriting import refuse_to_replace_work
from shiwake.writing.table import ResultTable

SAMPLE = Path(__file__).with_name("sample.csv")
"""Support-desk messages in English and Japanese. They and their labels are model-written."""

NEW_MESSAGES = [
    "You billed my card twice this month.",
    "The courier still hasn't brought my parcel.",
    "I can't sign in with my new password.",
    "The screen stopped working after a day.",
    "請求書の金額が間違っています。",
    "配達が遅れていて、まだ届きません。",
    "ログイン用のパスワードを変更したいです。",
    "電源を入れても動かないので修理してください。",
]


@click.command()
@click.option(
    "--save-sample",
    type=OUTPUT,
    help="Also save the sample, as .csv, .jsonl or .xlsx, or without its labels as .mbox.",
)
@overwrite_option
def demo(save_sample: Path | None, overwrite: bool) -> None:
    """The sample is 200 model-written support-desk messages, in English and Japanese."""
    data = shiwake.read(SAMPLE)
    as_mail = save_sample is not None and save_sample.suffix.lower() == ".mbox"
    if save_sample and as_mail:
        _save_as_mail(data.texts, save_sample, overwrite=overwrite)
    elif save_sample:
        ResultWriter.choose(save_sample, None, [SAMPLE], overwrite=overwrite)
        write_table(ResultTable(data.columns, data.rows), save_sample)
    with progress("Training"):
        model = shiwake.TextClassifier().fit(data.texts, data.labels)
    say("The sample is model-written support-desk messages, in English and Japanese.")
    report_training(model)
    say("\nNew messages:")
    PredictionJob(model, ResultWriter("table")).run_on_texts(NEW_MESSAGES)
    if as_mail:
        say(f"\nSaved the sample as mail with no labels. Next: shiwake label {save_sample}")
    elif save_sample:
        say(f"\nSaved the sample. Next: shiwake train {save_sample} -o support.shiwake")
    else:
        say("\nTo try `shiwake train` on this sample: shiwake demo --save-sample sample.csv")


def _save_as_mail(texts: list[str], path: Path, *, overwrite: bool) -> None:
    check_destination(path, [SAMPLE])
    if not overwrite:
        refuse_to_replace_work(path)
    with atomic_write(path) as file:
        for number, text in enumerate(texts, 1):
            message = EmailMessage()
            message.set_unixfrom("From customer@example.com Wed Apr  1 09:00:00 2026")
            message["From"] = "customer@example.com"
            message["Message-ID"] = f"<{number}@example.com>"
            message.set_content(text, cte="base64")  # So that no line can start with "From ".
            file.write(message.as_bytes(unixfrom=True) + b"\n")
