from dataclasses import replace

import pytest

import shiwake


@pytest.fixture(scope="module")
def compared(simple):
    """Compares models on 100 rows. Each is given as the number of them that it gets wrong."""
    words, labels = [f"w{n}" for n in range(100)], ["a", "b"] * 50
    test = [f"{word} again" for word in words], labels

    def compared(**mistakes):
        models = {
            name: simple(words, labels[1 : n + 1] + labels[n:]) for name, n in mistakes.items()
        }
        comparison = shiwake.compare(models, None, None, test=test)
        return replace(comparison, changes=[])

    return compared


CHOOSE = "Choose A. In the comparison, its accuracy is 1.000."
EITHER = "Where no lead is shown, speed or size may decide."


@pytest.mark.parametrize(
    ("mistakes", "expected"),
    [
        ({"A": 10}, ["A is the only candidate. Its accuracy is 0.900."]),
        ({"B": 30, "A": 0}, [CHOOSE, "Its lead over B is real (p below 0.05)."]),
        (
            {"A": 0, "B": 30, "C": 40},
            [CHOOSE, "Its lead over the 2 other candidates is real (p below 0.05)."],
        ),
        (
            dict.fromkeys("ABCD", 0),
            [CHOOSE, "It ties with B, C and D, and was listed first.", EITHER],
        ),
        (
            dict.fromkeys("ABCDEF", 0),
            [CHOOSE, "It ties with B, C, D and 2 other candidates, and was listed first.", EITHER],
        ),
        (
            {"A": 0, "B": 2, "C": 40},
            [
                CHOOSE,
                "Its lead over B may be chance.",
                "Its lead over C is real (p below 0.05).",
                EITHER,
            ],
        ),
        (
            {"A": 50},
            [
                "By accuracy, no candidate is worth choosing: A scores 0.500, which is no better "
                "than the baseline of giving every row one answer."
            ],
        ),
    ],
)
def test_the_terminal_and_the_page_say_which_to_choose(page, compared, mistakes, expected):
    comparison = compared(**mistakes)
    assert str(comparison).splitlines()[: len(expected)] == expected
    report = page(comparison=comparison)
    assert " ".join(report["#choice"].texts("p")).strip() == " ".join(expected)
    assert "the scores of A on all 100 rows compared" in report["#headline"].text
    assert ("flatter" in report["#headline"].text) == (len(mistakes) > 1)
