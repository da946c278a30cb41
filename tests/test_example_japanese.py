import math
import re
import runpy
from pathlib import Path

import pytest
from janome.tokenizer import Tokenizer

EXAMPLE = Path(__file__).parent.parent / "docs" / "examples" / "japanese.py"
CONTENT = ("名詞", "動詞", "形容詞", "副詞", "感動詞", "接頭詞")


def content_words(tokenizer, page):
    text = re.sub(r"<(style|rt)>.*?</\1>|<[^>]*>", "", page).lower()
    return [
        token.base_form
        for token in tokenizer.tokenize(text)
        if token.part_of_speech.startswith(CONTENT)
        and not re.match("名詞,代名詞|(名詞|動詞),非自立|動詞,接尾", token.part_of_speech)
    ]


def test_the_sentences_are_classified_with_the_log_scores_of_a_sum_on_paper(capsys):
    example, tokenizer = runpy.run_path(str(EXAMPLE)), Tokenizer()
    printed = capsys.readouterr().out
    assert re.findall("→ (.*)", printed) == ["Python"] * 2 + ["Ruby"] * 2 + ["機械学習"] * 2

    taught = {name: content_words(tokenizer, text) for name, text in example["PARAGRAPHS"].items()}
    vocabulary = {word for words in taught.values() for word in words}
    on_paper = [
        math.log(1 / 3)
        + sum(
            math.log((words.count(word) + 1) / (len(words) + len(vocabulary)))
            for word in content_words(tokenizer, sentence)
            if word in vocabulary
        )
        for sentence in example["SENTENCES"]
        for words in taught.values()
    ]
    scores = example["model"].decision_function(example["SENTENCES"])
    assert scores.ravel().tolist() == pytest.approx(on_paper, abs=1e-6)
    assert re.findall(r"-\d+\.\d+", printed) == [f"{score:.4f}" for score in on_paper]
