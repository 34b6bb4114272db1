"""Chinese: words and their parts of speech come from jieba's dictionary."""

from types import MappingProxyType

from core.text.lang import Language
from core.text.tokens import Token
from core.toc._methods.default.text.languages.base import Grammar, Tokens

_CLASSES = {
    **dict.fromkeys(["n", "vn", "an", "l", "j", "nz", "nr", "nrt", "nrfg", "ns", "nt"], "N"),
    **{"eng": "P", "a": "J", "b": "J", "v": "G"},
}


class Chinese(Grammar):
    conjunction, comma = "和", "、"
    noun_phrase = r"J?[NP]{1,3}"
    # A verb of two characters names an action, as in 火山的形成 and 安装软件包.
    longer_phrases = MappingProxyType(
        {"@O@": "of", "@OG(?![GJNP])": "of", "@C@": "and", "G@(?!O)": "verb"}
    )
    closed_classes = MappingProxyType(
        {
            "O": "的",
            "C": "和 与 與 及",
            "X": """东西 事情 时候 情况 例子 方面 部分 地方 大家 有关 相关 不同 可以 可能 需要
            应该 能够 进行 成为 具有 包含 包括 没有 作为 认为 知道 看到 称为
            属于 位于 来自 如下 是否""",
        }
    )

    def __init__(self, language: Language) -> None:
        super().__init__(language)
        self._tags: dict[str, str] = {}

    def tokenize(self, run: str) -> list[Token]:
        import rjieba

        tokens, end = [], 0
        for word, tag in rjieba.tag(run):
            self._tags[word] = tag
            tokens.append(Token(word, end, end := end + len(word)))
        return tokens

    def classes(self, tokens: Tokens) -> str:
        return "".join(self.closed_class(token) or self._word_class(token) for token in tokens)

    def _word_class(self, token: str) -> str:
        letter = _CLASSES.get(self._tags.get(token, "eng"), "X")
        is_weak = len(token) == 1 or token in self.language.stop_words
        return "X" if is_weak else letter
