import pytest
import shiwake.testing


@pytest.mark.parametrize("options", [{}, {"base_forms": False, "parts_of_speech": "all"}], ids=str)
def test_it_keeps_the_contract(options):
    shiwake.testing.check(("mecab", options))


def test_it_keeps_the_contract_with_a_user_dictionary(dictionary):
    shiwake.testing.check(("mecab", {"user_dictionary": dictionary("鬼滅の刃\n荷物が\n")}))
