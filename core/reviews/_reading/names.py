"""What people call the columns of a table of reviews."""

import re
import unicodedata
from functools import lru_cache

# For each role, the surest name comes first.
_NAMES = {
    "text": """
        text, body, content, review, comment, comments, reviews, feedback, opinion, message,
        abstract, description, response, remarks, summary, overall, texte, avis, commentaire,
        kommentar, rezension, bewertungstext, texto, reseña, opinión, comentario, comentário,
        testo, recensione, tekst, отзыв, текст, текст отзыва, комментарий, 评论, 评论内容,
        レビュー, 本文
    """,
    "pros": """
        pros, pro, advantages, positives, likes, liked, strengths, pluses, plus, positive,
        good points, good, like, favorite, favorites, favourite, best, benefits, vorteile,
        avantages, points forts, points positifs, ventajas, prós, vantagens, pregi, voordelen,
        pluspunten, zalety, плюсы, достоинства, преимущества, 优点, 良い点
    """,
    "cons": """
        cons, con, disadvantages, negatives, dislikes, disliked, weaknesses, minuses, minus,
        negative, bad points, bad, dislike, drawbacks, downsides, complaints, worst, nachteile,
        contra, kontra, inconvénients, points faibles, points négatifs, contras, desventajas,
        desvantagens, contro, difetti, nadelen, minpunten, wady, минусы, недостатки, 缺点, 悪い点
    """,
    "keyphrases": """
        keyphrases, key phrases, keyphrase, key phrase, keywords, key words, keyword, phrases,
        tags, index terms, schlagwörter, mots clés, palabras clave, ключевые слова, 关键词
    """,
    "product": """
        product, product name, product title, item, item name, business, business name, restaurant,
        restaurant name, hotel, hotel name, app, app name, model, model name, listing, movie,
        movie title, film, book, book title, game, course, software, place, place name, venue,
        vehicle, vehicle title, car, phone, drug name, company, company name, employer, firm,
        product id, item id, business id, listing id, hotel id, app id, clothing id, asin, sku,
        parent asin, store, brand, entry, produkt, produit, producto, produto, prodotto, товар,
        продукт, название, 商品, 产品
    """,
    "rating": """
        rating, overall rating, rating overall, stars, star rating, star, score, overall,
        overall score, ratings, rating value, rate, grade, bewertung, sterne, note, étoiles, nota,
        puntuación, valoración, calificación, voto, ocena, оценка, рейтинг, 评分, 評価
    """,
    "date": """
        date, date posted, posted, posted on, posted at, published, date published, published date,
        published at, created, created at, date created, submitted, submitted at, reviewed at,
        datetime, date time, timestamp, time, unix time, at, datum, fecha, дата, 日期
    """,
    "id": "id, uid, uuid, identifier, doc id, document id, comment id, response id",
    "gold": "gold, gold labels, gold label, gold properties, gold standard, properties, labels",
}
ROLES = tuple(_NAMES)
CONTENT_ROLES = ("text", "pros", "cons", "keyphrases")

_RANKS = {
    role: {" ".join(name.split()): rank for rank, name in enumerate(names.split(","))}
    for role, names in _NAMES.items()
}
_QUALIFIERS = frozenset(
    ["review", "reviews", "customer", "user", "your", "the", "full", "raw", "list", "data"]
)
_LOOSE = {
    "cons": re.compile(r"\b(cons|dislike|(not|didn t|don t) like|like least|disadvantages)\b"),
    "pros": re.compile(r"\b(pros|you like|like (best|most)|advantages)\b"),
    "rating": re.compile(r"^(rating|stars) (out of )?\d"),
}
_LOOSE_RANK = 100


@lru_cache(maxsize=4096)
def roles_named(header: str) -> dict[str, int]:
    """The roles that a column's name suggests, each with a rank: the lower, the surer."""
    if len(header) > 120:
        return {}
    said = name_words(re.sub(r"\(.*?\)|\[.*?\]", " ", unicodedata.normalize("NFKC", header)))
    bare = [word for word in said if word not in _QUALIFIERS] or said[-1:]
    spellings = [" ".join(said), " ".join(bare), re.sub("^reviews?", "", "".join(bare))]
    found = {
        role: min(ranks[spelling] for spelling in spellings if spelling in ranks)
        for role, ranks in _RANKS.items()
        if not ranks.keys().isdisjoint(spellings)
    }
    if found:
        return found
    if "." in header.strip(".") and " " not in header:  # a nested key, such as node.text
        parent, _, last = header.rpartition(".")
        for role, rank in roles_named(last).items():
            if role in CONTENT_ROLES:
                return {role: _LOOSE_RANK + rank}
        if last in ("text", "value", "label", "items"):
            return roles_named(parent)
    loose = [role for role, pattern in _LOOSE.items() if pattern.search(" ".join(said))]
    both = {"pros", "cons"} <= set(said)
    return {loose[0]: _LOOSE_RANK} if loose and not both else {}


def name_words(header: str) -> list[str]:
    """The words of a name, whatever its case and punctuation: reviewText is review and text."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return re.findall(r"[^\W_]+", spaced.lower())
