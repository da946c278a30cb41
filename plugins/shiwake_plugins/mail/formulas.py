"""The set phrases of English and Japanese mail. Every repeat is bounded or possessive."""

import re

_NAME = r"(?:[ ]{1,2}(?:[A-Z][\w'’.-]{0,20}+|&)){0,4}"
_READERS = "there|all|everyone|folks|team|support|customer|service|care|help ?desk|sir|madam|or|and"
_PLEASE = (
    "(?:何卒|どうぞ|今後とも|引き続き|以上|"
    "ご?(?:確認|対応|回答|検討|返信|教示)(?:の(?:ほど|程))?){0,3}"
    "(?:よろしく|宜しく)お(?:願|ねが)い(?:(?:いた|致)?します|申し上げます)"
)
_REGARDS = r"(?:Best|Kind|Kindest|Warm|Warmest|With (?:best|kind)) (?:[Rr]egards|[Ww]ishes)"
_DEVICE = r"Sent from (?:my [\w ]{2,30}|(?:Mail|Outlook|Yahoo)[\w ]{0,20})|Get Outlook for \w{2,9}"

GREETING = re.compile(
    rf"(?i:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening|day))"
    rf"(?:[ /](?i:{_READERS})\b){{0,4}}{_NAME}(?: (?i:{_READERS})){{0,3}}"
    r"|(?i:to whom it may concern|(?:i )?hope (?:you are|you're|all is) (?:doing )?well"
    r"|(?:i )?hope this (?:e-?mail |message )?finds you well"
    r"|fyi|(?:please )?see below|fwd?|re|m[rs]s?|dr)"
    r"|[^\sぁ-ん]{1,20}(?<![仕模同多異])様|[^\s]{0,20}(?:御中|各位|と申します)"
    r"|[^\s]{0,12}(?:株式|有限|合同)会社[^\sをがはに]{1,20}(?:です|でございます)"
    r"|(?:いつも|平素より|大変){0,2}お世話にな(?:っております|っています|ります)"
    r"|お疲れ(?:様|さま)です|こんにちは|はじめまして|拝啓|転送(?:いた)?します"
)
CLOSING = re.compile(
    rf"(?:{_REGARDS}|(?i:(?:many |with )?thanks?(?: you)?(?: (?:so|very) much| a lot| again)?"
    r"(?: in advance)?(?: (?:and|&) regards| for your (?:help|time|assistance|support))?"
    r"|(?:best |kind |warm )?regards|(?:all the )?best|cheers|(?:yours )?sincerely(?: yours)?"
    rf"|yours(?: faithfully| truly)?|respectfully)){_NAME}|{_DEVICE}"
    rf"|{_PLEASE}|以上(?:です|となります)?|敬具|草々|[^\sぁ-ん]{{2,12}}から送信"
)
RUN_ON_CLOSING = re.compile(rf"{_REGARDS}|Regards|Sincerely|Cheers|Thanks|{_DEVICE}|{_PLEASE}")
"""One that is known even where it runs on from the sentence before it."""

_REST = r"(?:[^.。\n]|\n(?!\s{0,3}\n)|\.(?=\w))"
_LEGAL = (
    r"confidential|privileged|intended (?:only |solely )?(?:for the|recipient)"
    r"|originated (?:from )?outside|scanned for virus|機密|秘密情報|送信専用|宛先の?方?のみ"
)
DISCLAIMER = re.compile(
    r"(?:(?:CONFIDENTIALITY NOTICE|DISCLAIMER|Disclaimer|NOTICE|CAUTION): )?"
    r"(?:(?:This (?:e-?mail|E-?mail|message|communication|transmission)"
    r"|The (?:information|contents?) (?:contained )?(?:in|of) this"
    r"|本メール|この(?:電子|[EＥ])?メール)"
    rf"{_REST}{{0,160}}?(?:{_LEGAL})"
    r"|If you (?:are not the (?:intended|named)"
    r"|(?:have )?received this [\w-]{4,14} (?:in error|by mis))"
    r"|Any (?:unauthori[sz]ed )?(?:review|use|disclosure|dissemination|distribution|copying)"
    rf"{_REST}{{0,160}}?prohibited|Please consider the environment"
    r"|(?:万一|万が一)?、?(?:お心当たり(?:の|が)ない|誤って(?:本メールを)?受信された))"
    rf"{_REST}{{0,300}}+[.。]?"
)
DISCLAIMER_HINT = re.compile("This |The |If you|Any |Please con|メール|心当たり|誤って")
SIGNATURE = re.compile(
    r"\n--(?: \r?\n|\r?\n(?![^\n]{20,200}[.!?。！？]\s*+(?:\n|\Z)))"
    r"(?:[^\n]{0,100}+\n){0,9}+[^\n]{0,100}+\s{0,9}+\Z"
)
