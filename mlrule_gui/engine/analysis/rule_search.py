"""Finds the rules, and the parts of rules, that fit what a user types."""

from mlrule_gui.engine.conditions import Category, Condition, FeatureTest, LabelIs, TextTest
from mlrule_gui.engine.rules import Rule
from mlrule_gui.engine.tokens import Keyword


class RuleSearch:
    """Letter case and punctuation make no difference."""

    def __init__(self, text: str) -> None:
        self._text = text.strip().casefold()
        self._words = " ".join(Keyword.parse(text).tokens)

    def __bool__(self) -> bool:
        return bool(self._text)

    def finds(self, rule: Rule) -> bool:
        """By a label, a term, a category or a keyword."""
        names = [literal.label for literal in rule.head]
        names += [test.label for test in rule.body if isinstance(test, LabelIs)]
        names += [str(test.term) for test in rule.body if isinstance(test, FeatureTest)]
        return any(map(self._is_in, names)) or any(map(self.values_found, rule.body))

    def values_found(self, test: Condition) -> list[str]:
        """The categories and keywords that hold the query, and the keywords that it holds.

        So `arr` and `it arrived late` both find `arriv*`.
        """
        if isinstance(test, TextTest):
            kind = test.kind
            return [v for v in test.values if self._is_in(v) or Keyword.parse(v, kind).is_in(self._text, kind)]
        return list(filter(self._is_in, test.values)) if isinstance(test, Category) else []

    def _is_in(self, name: str) -> bool:
        """A query without a letter or a digit, such as `/`, is looked for as it is."""
        if self._words:
            return self._words in Keyword.parse(name).pattern
        return bool(self._text) and self._text in name.casefold()
