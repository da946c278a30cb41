"""The usual names of columns. TEXT and LABEL are tiers of them, the most likely first."""

import re
import unicodedata


def normalize_name(name: str) -> str:
    """Drop differences of case, width, spacing and punctuation, and a remark in brackets."""
    lowered = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"[\W_]+", "", re.sub(r"(?<=.)\([^()]*\)$", "", lowered)) or lowered


def _names(names: str) -> frozenset[str]:
    return frozenset(map(normalize_name, names.split()))


NAMED_TEXT = _names("text texts テキスト")
MAIN_BODY = _names("body 本文")
BODY = _names(
    """
    content contents message messages description document documents doc article review reviews
    comment comments sentence sentences utterance question query inquiry enquiry feedback tweet
    post abstract email_body email_text message_body message_text review_body review_text
    comment_text tweet_text ticket_text ticket_description full_text body_text
    内容 文章 文 文書 記事 記事本文 メール本文 メッセージ コメント レビュー レビュー本文 口コミ
    クチコミ 感想 意見 ご意見 質問 質問内容 質問文 発話 投稿 投稿内容 詳細 説明 自由記述 相談内容
    問い合わせ お問い合わせ 問合せ お問合せ 問い合わせ内容 お問い合わせ内容 問合せ内容 お問合せ内容
    問合わせ内容 お問合わせ内容
    """
)
HEADING = _names(
    """
    subject title headline summary email_subject ticket_subject review_title
    件名 タイトル 題名 表題 見出し 概要
    """
)
TEXT = (NAMED_TEXT, MAIN_BODY | BODY, HEADING)

LABEL = (
    _names("label labels ラベル 正解ラベル"),
    _names(
        """
        category categories class classes classification target intent topic topics sentiment
        polarity tag tags genre emotion label_name label_text class_name category_name
        カテゴリ カテゴリー カテゴリ名 分類 分類名 クラス 正解 タグ ジャンル トピック 意図 感情 極性
        問い合わせ種別 お問い合わせ種別 問合せ種別 問い合わせ区分 問い合わせ分類
        """
    ),
    _names("type kind ticket_type 種別 種類 区分"),
)

# These match any part of a normalized name, and so count only beside what the column holds.
BODY_WORD = re.compile(
    "body|text|content|message|description|detail|inquiry|enquiry|question|request|complaint"
    "|narrative|issue|problem|review|feedback"
    "|本文|内容|詳細|問い?合|質問|相談|要望|依頼|申し?出|苦情|症状|事象|の声"
)
REPLY_WORD = re.compile(
    "repl(y|ie)|respons|answer|resol|solution|agent|staff|operator|internal|clos(e|ing|ure)"
    "|actions?taken|cause|outcome"
    "|回答|返信|返答|対応|応対|対処|対策|処置|処理|解決|原因|結果|担当|オペレータ|社内"
)
"""What is written after a text has been sorted, and would give its label away."""
REMARK_WORD = re.compile("comment|note|memo|remark|コメント|備考|メモ")
"""The text itself in some tables, and an agent's remark on it in others."""
CONTACT = re.compile(r".*(name|address|company|[^件題]名|名前|住所|所在地)")

_LEVEL = (
    "sub|main|parent|child|major|minor|primary|secondary|coarse|fine|top|[大中小細親子主副]|サブ"
)
_RANK = rf"(?:{_LEVEL}|(?:level|lv|l|tier|第)?\d+)*"
_LABEL_WORD = "|".join(sorted(frozenset().union(*LABEL) | {"項目"}))
RANKED_LABEL = re.compile(f"{_RANK}({_LABEL_WORD}){_RANK}")
"""One of a set, such as "Tag 2" or "小分類". The group is the word that the set shares."""
TAGS = _names("tag tags タグ")

OWN_OUTPUT = re.compile(
    r"(predicted(level)?|confidence|top|bestguess|reviewreason|suggested|doubt(reason)?"
    r"|(source)?(row|file|sheet)|auditedlabel|correction|chosenby)\d*"
)
"""The columns that shiwake adds, with the number that they get if their name was taken."""
AUDIT_SHEET = frozenset({"suggested", "doubt", "doubt_reason"})
NAMELESS = re.compile(r"(column|unnamed)?\d+")
METADATA = re.compile(
    rf"(ticket|user|doc|row|uu)?id|no|number|index|idx|row|{NAMELESS.pattern}|url|file(name)?|path"
    r"|date(time)?|time(stamp)?|(created|updated)(at)?|.*(番号|日付|日時|日)|\W*|.*[^ -~]id"
)
"""Columns that are neither the text nor the label, even when nothing else is left."""


def has_role(column: str) -> bool:
    """Whether its name already says what it holds: text, labels, results or metadata."""
    name = normalize_name(column)
    is_usual = any(name in tier for tier in (*TEXT, *LABEL))
    return is_usual or bool(OWN_OUTPUT.fullmatch(name) or METADATA.fullmatch(name))
