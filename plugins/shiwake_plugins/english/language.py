"""Tells English from other scripts, and from other languages in the Latin script."""

import re

from shiwake import Verdict

_SAMPLE_LENGTH = 160
# One letter of another script counts as this many Latin ones: a Chinese word has only one or two.
_OTHER_LETTER_WEIGHT = 3

_LATIN = "a-zß-öø-ɏḀ-ỿ"
_LATIN_LETTERS = re.compile(f"[{_LATIN}]+")
_OTHER_LETTERS = re.compile(rf"[^\W\d_{_LATIN}]+")
# English has borrowed too many words with é for that to count.
_ACCENTED_WORD = re.compile("[ß-èê-öø-ɏḀ-ỿ]\\S*")

# Words that other languages also use often (a, in, is, to, was, me) are no evidence.
_ENGLISH = """
    about and any are because been but can could did does don't from get had has have his how i'm
    into it it's its just my not of one our out she should some than that the their them there
    these they this very were what when where which who why with would you your
"""
# Nor are words that English text has in names (de, la, los, del, van) or as words (die, con, per).
_FOREIGN = {
    "Dutch": "dat deze een geen heb heeft het ik maar mijn naar niet ook voor wordt zijn",
    "French": "aux avec c'est ce cette dans elle est et il j'ai je les mais ne nous pas qui sont "
    "sur très une vous",
    "German": "aber auch auf das dem der ein eine einen für habe ich ist meine mit nicht noch "
    "sehr sich sie sind und wir wurde zu",
    "Indonesian": "adalah akan dari dengan ini itu saya sudah tidak untuk yang",
    "Italian": "anche che della delle di gli molto nel perché più questo sono è",
    "Nordic": "att det ei eller för har ikke inte ja jag jeg och og olen på som että är",
    "Polish": "bardzo czy dla jak jest nie oraz się że",
    "Portuguese": "ao com foi mas meu minha muito não os uma você é",
    "Spanish": "como en es esta este está lo muy más para pero por porque que quiero se su un una "
    "y",
    "Turkish": "bir bu daha değil ile için çok",
}
_ENGLISH_WORDS = frozenset(_ENGLISH.split())
_FOREIGN_WORDS = frozenset(" ".join(_FOREIGN.values()).split())


class English:
    """English: Latin letters, with English function words or no sign of another language."""

    def recognize(self, text: str) -> Verdict:
        # The middle of a long text is past its headers and links.
        start = max(0, len(text) - _SAMPLE_LENGTH) // 2
        sample = text[start : start + _SAMPLE_LENGTH].lower()
        if not _LATIN_LETTERS.search(sample):
            sample = text[:_SAMPLE_LENGTH].lower()
        if not _is_latin(sample):
            return Verdict.NO
        words = sample.split()
        english = len(_ENGLISH_WORDS.intersection(words))
        foreign = len(_FOREIGN_WORDS.intersection(words))
        if not english and not sample.isascii():
            foreign += len(set(_ACCENTED_WORD.findall(sample)))
        if foreign > 2 * english + 1:
            return Verdict.LOOKALIKE
        return Verdict.YES if english else Verdict.MAYBE


def _is_latin(sample: str) -> bool:
    if sample.isascii():
        return sample.islower()  # True if there is any letter, as the sample is in lower case.
    latin = len("".join(_LATIN_LETTERS.findall(sample)))
    return latin > 0 and latin >= _OTHER_LETTER_WEIGHT * len(
        "".join(_OTHER_LETTERS.findall(sample))
    )
