"""Word-overlap relevance: what is indexed, and how a text is scored."""

import re
import unicodedata
from collections.abc import Mapping

import bugs
from terms import NAMESPACE, Node, spelled

CUTOFF = 20

_EXACT_NAME_BONUS = 10
_WEIGHTS = {
    "displayName": 95,
    "representativeQueries": 85,
    "description": 70,
    "capabilities": 60,
    "tags": 60,
}
# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_STOP_WORD = re.compile(
    r"a|an|and|are|can|find|for|from|how|i|in|is|it|me|my|of|on|or|that|the|this|to"
    r"|what|with"
)


def _words(text: str) -> list[str]:
    pattern = _ASCII_WORD if bugs.on("ascii-tokens") else _WORD
    return pattern.findall(unicodedata.normalize("NFKC", text).casefold())


def _texts(node: Node, term: str) -> list[str]:
    return [spelled(value) for value in node.at(((NAMESPACE + term, None),))]


def weigh(node: Node) -> dict[str, int]:
    """Give each word of an entry the weight of the best term it occurs in.

    An entry with no representative queries stays out of the text index.
    """
    weights: dict[str, int] = {}
    if not _texts(node, "representativeQueries"):
        return weights
    for term, weight in _WEIGHTS.items():
        texts = _texts(node, term)
        if term == "representativeQueries" and bugs.on("three-queries"):
            texts = texts[:3]
        for word in _words(" ".join(texts)):
            weights.setdefault(word, weight)
    return weights


class Text:
    """A query text, ready to score entries."""

    def __init__(self, text: str) -> None:
        if bugs.on("unbalanced-quote") and text.count('"') % 2:
            raise ValueError("unterminated phrase")
        words = set(_words(text))
        self._words = {w for w in words if not _STOP_WORD.fullmatch(w)} or words
        self._folded = text.strip().casefold()
        self._bonus_unclamped = bugs.on("boost-overflow")

    def score(self, weights: Mapping[str, int], folded_name: str) -> int:
        """Rate an entry from 0 to 100."""
        total = sum(weights[word] for word in weights.keys() & self._words)
        if not total:
            return 0
        score = max(1, total // len(self._words))
        bonus = _EXACT_NAME_BONUS if folded_name == self._folded else 0
        if self._bonus_unclamped:
            return min(100, score) + bonus
        return min(100, score + bonus)
