import pytest

import shiwake


@pytest.fixture(scope="module")
def reviews(simple):
    return simple(["superb film", "awful film"], ["good", "bad"])


def test_the_surest_mistakes_come_first(page, model, unseen):
    texts, labels = unseen[0], unseen[1][2:] + unseen[1][:2]
    results = model.classify_many(texts)
    wrong = [row for row, each in enumerate(results) if each.label not in (labels[row], None)]
    surest = sorted(wrong, key=lambda row: -results[row].confidence)[:20]
    cards = page(model, texts, labels).all("article")
    assert len(wrong) > 20
    assert [[card[".place"].text, *card.texts("b"), card["p"].text] for card in cards] == [
        [f"Position {row}", labels[row], results[row].label, texts[row]] for row in surest
    ]


def test_a_dataset_brings_its_labels_and_row_numbers(page, reviews, tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text('text,label\n"awful\nfilm",bad\nno label,\nsuperb superb awful,bad\n')
    [card] = page(reviews, shiwake.read(path)).all("article")
    assert card[".place"].text == "Row 4"
    assert card[".origin"].text == str(path)
    assert (card.texts(".for"), card.texts(".against")) == (["superb", "superb"], ["awful"])


@pytest.mark.parametrize(("before", "after"), [(0, 900), (900, 900), (900, 0)])
def test_a_long_text_is_cut_to_the_telling_part(page, reviews, before, after):
    text = "film " * before + "superb" + " film" * after
    shown = page(reviews, [text], ["bad"])["article"]["p"].text
    assert 400 < len(shown) < 600
    assert set(shown.split()) == {"…", "film", "superb"}
    assert (shown[0] == "…", shown[-1] == "…") == (before > 0, after > 0)


def test_texts_of_which_nothing_is_known_are_no_label_errors(page, reviews):
    report = page(reviews, ["", "zzz"], ["good", "bad"])
    assert report[".big"].text == "50.0%"
    assert not report.all("article")


def test_a_model_that_is_not_linear_is_explained_too(page, simple):
    model = simple(["superb film", "awful film"], ["good", "bad"], classifier="knn")
    report = page(model, ["a superb film"], ["bad"])
    assert "superb" in report["article"].texts(".for")
    assert not report.all("#words")


@pytest.mark.parametrize("text", ["", "hello"])
def test_only_the_fields_that_the_model_uses_are_shown(page, text):
    rows = [{"text": text, "plan": plan, "email": "secret"} for plan in ["<free>", "paid"] * 10]
    model = shiwake.TextClassifier(fields=["plan"], classifier="logistic-regression")
    model.fit(rows, ["leaves", "stays"] * 10)
    report = page(model, rows[:2], ["stays", "stays"])
    [card] = report.all("article")
    assert card.texts("li") == ["plan: <free>"]
    assert "<free>" in card.texts(".for")
    assert "secret" not in report.text
