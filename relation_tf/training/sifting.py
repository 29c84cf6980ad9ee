"""Makes negatives from the unmarked nouns of the training sentences, and fits the sieve to them."""

import logging
import random
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from relation_tf.errors import RelationError
from relation_tf.examples import Example, Span
from relation_tf.extraction.sieve import Sieve, features
from relation_tf.extraction.syntax import DEFAULT_MODEL, nouns_of
from relation_tf.features import spacy_models
from relation_tf.features.parses import Parser
from relation_tf.features.passages import passage_of
from relation_tf.reach import Reach

logger = logging.getLogger(__name__)

_MOST_RELATIONS = 4000
_NEGATIVES_IN_A_SENTENCE = 6
_FEWEST = 50
_KEPT = 0.85
"""The least share of held-out relations that pass."""


def fit_sieve(relations: Sequence[Example], reach: Reach) -> Sieve | None:
    """None with too few relations or negatives to learn from."""
    chance = random.Random(0)
    within = [each for each in relations if each.head.ranges and each.tail.ranges]
    passages = [*map(passage_of, chance.sample(within, min(len(within), _MOST_RELATIONS)))]
    if len(passages) < _FEWEST:
        return None
    try:
        parser = Parser(spacy_models.find(DEFAULT_MODEL), cached=True)
    except RelationError as error:
        logger.warning("The model will have no sieve, so extract will find too much. %s", error)
        return None
    parses = parser.parse(each.text for each in passages)
    rows, truths, held = [], [], []
    for number, passage in enumerate(passages):
        text, parse = passage.text, parses[passage.text]
        marked, nouns = (Span.over(passage.head), Span.over(passage.tail)), nouns_of(parse)
        # The noun that a marked span touches, so that both kinds of pair look alike.
        ends = [next((n for n in nouns if _touch(n, span)), span) for span in marked]
        pairs = ((nouns[one], nouns[other]) for one, other in reach.pairs(text, nouns))
        others = [
            pair for pair in pairs if not any(_both(pair, each) for each in (marked, marked[::-1]))
        ]
        others = chance.sample(others, min(len(others), _NEGATIVES_IN_A_SENTENCE))
        for at, (head, tail) in enumerate([(ends[0], ends[1]), *others]):
            rows.append(dict.fromkeys(features(Example(text, head, tail), parse), 1))
            truths.append(at == 0)
            held.append(number % 5 == 0)
    related, is_held = np.array(truths), np.array(held)
    if (~related).sum() < _FEWEST:
        return None
    numbering = DictVectorizer()
    table = numbering.fit_transform(rows)
    fitted = LogisticRegression(max_iter=300).fit(table[~is_held], related[~is_held])
    weights = fitted.coef_[0].round(3)
    sums = table @ weights
    least = float(min(np.quantile(sums[is_held & related], 1 - _KEPT), -fitted.intercept_[0]))
    logger.info(
        "Made %d negatives for extract; its sieve stops %.0f%% of such pairs",
        *((~related).sum(), 100 * (sums[is_held & ~related] < least).mean()),
    )
    named = zip(numbering.feature_names_, weights.tolist(), strict=True)
    return Sieve({key: weight for key, weight in named if weight}, least)


def _touch(one: Span, other: Span) -> bool:
    return one.hull[0] < other.hull[1] and other.hull[0] < one.hull[1]


def _both(pair: Sequence[Span], other: Sequence[Span]) -> bool:
    return all(map(_touch, pair, other, strict=True))
