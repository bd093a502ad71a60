"""What a column's name says that it holds."""

import re
import unicodedata
from typing import NamedTuple


class Meaning(NamedTuple):
    role: str
    rank: int  # lower is surer
    noun: str = ""


def plain(name: str) -> str:
    """A name without case, accents, punctuation, units or RecBole's type."""
    name = re.sub(r":(token|float)(_seq)?\s*$|(?<=\S)\s*[(\[].*", "", name[:200].casefold())
    return "".join(letter for letter in unicodedata.normalize("NFKD", name) if letter.isalnum())


def _ranked(*tiers: str) -> dict[str, int]:
    return {plain(word): rank for rank, tier in enumerate(tiers) for word in tier.split()}


NOUNS = {
    "user": _ranked(
        "user usr uid",
        "customer cust client member reviewer visitor viewer listener reader buyer shopper rater player student "
        "subscriber consumer critic guest learner person benutzer nutzer kunde kunden utilisateur usuario cliente "
        "utente gebruiker klant пользователь 用户 用戶 ユーザー ユーザ 사용자",
        "account profile session author email",
        "u source src from",
    ),
    "item": _ranked(
        "item iid",
        "product prod movie film book isbn asin parentasin sku stockcode article song track artist album game app "
        "anime joke business restaurant hotel venue place poi recipe video content course beer wine news show listing "
        "artikel produkt produit producto produto articulo prodotto pelicula livre buch товар фильм 商品 物品 电影 "
        "アイテム 상품",
        "title page url post location object work",
        "i target dst to",
    ),
}
WORDS = {
    "rating": _ranked(
        "rating ratings userrating",
        "stars star starrating overall bewertung sterne valoracion calificacion puntuacion avaliacao valutazione "
        "beoordeling оценка рейтинг 评分 評分 評価 평점",
        "score userscore myscore grade vote",
        "rate r note nota voto preference",
    ),
    "count": _ranked(
        "count counts playcount plays listens listencount clicks views purchases visits interactions",
        "weight quantity qty frequency freq cnt n anzahl menge",
    ),
    "value": _ranked("value val label y feedback wert"),
    "time": _ranked(
        "timestamp unixtimestamp unixtime unixreviewtime zeitstempel",
        "datetime ts epoch",
        "date datum fecha дата 日期 日時",
        "time t zeit 时间",
    ),
}
GUESS = 5  # the rank of a name that only ends like a known one
_ENDINGS = {
    "rating": re.compile(
        r"(?!.*(avg|average|mean|num|total|count|pred|imdb|content))(.*(rating|stars|overall)|reviews?score)$"
    ),
    "count": re.compile(
        r"(num|n|total)?(play|click|view|listen|purchase|visit|watch|interaction|event)s?(count|cnt)?$"
    ),
    "time": re.compile(r"(?!.*(birth|release|publi|signup|regist))(.*(time|date|stamp|edat|edon)|(time|date).*)$"),
}
_IDS = ("id", "ids", "idx", "index", "key", "code", "no", "nr", "num", "number", "nummer", "uuid", "hash")
# What may follow a noun, and what it adds to the rank: an id is surer than the bare noun, and a name much less sure.
_SUFFIXES = {"": 1, "s": 1, "name": 6, "title": 6} | dict.fromkeys(_IDS, 0)


def meaning(name: str) -> Meaning | None:
    word = plain(name)
    for role, ranks in WORDS.items():
        if word in ranks:
            return Meaning(role, ranks[word])
    nouns = [(word.removesuffix(suffix), extra) for suffix, extra in _SUFFIXES.items() if word.endswith(suffix)]
    for noun, extra in [*nouns, (word.removeprefix("id"), 0)]:
        for role, ranks in NOUNS.items():
            if noun in ranks and (len(noun) > 2 or noun == word):
                return Meaning(role, 4 * ranks[noun] + extra, noun)
    return next((Meaning(role, GUESS) for role, ending in _ENDINGS.items() if ending.match(word)), None)


def is_row_number(name: str) -> bool:
    return bool(re.fullmatch(r"|id|idx|index|row|rowid|no|nr|unnamed\d*|indexlevel\d+|level\d+", plain(name)))


def is_identifier(name: str) -> bool:
    """Whether a column holds row numbers or the ids of something, rather than a measure."""
    return bool(is_row_number(name) or re.search(r"([\W_](?i:id|no|nr|code|key)|[a-z](Id|ID))(:token)?\s*$", name))
