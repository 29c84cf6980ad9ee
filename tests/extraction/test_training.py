import random

from relation_tf import Example, Span
from relation_tf.corpora.markers import parse_marked
from relation_tf.extraction.syntax import DEFAULT_MODEL, Syntax
from relation_tf.features import spacy_models
from relation_tf.reach import Reach
from relation_tf.sentences import sentences_of
from relation_tf.training.sifting import fit_sieve
from relation_tf.training.tagging import fit_tagger, tagged_sentences


def test_one_marked_pair_in_a_sentence_does_not_teach_that_the_rest_is_no_mention(demo, demo_test):
    one_each = {each.text: each for each in random.Random(0).sample(demo, len(demo))}
    tagger = fit_tagger(*tagged_sentences([*one_each.values()], []))
    true = {(each.text, span.hull) for each in demo_test for span in (each.head, each.tail)}
    found = {
        (text, span.hull) for text, _ in true for span in tagger.find(text, sentences_of(text))
    }
    assert len(found & true) > 0.85 * len(true)
    assert len(found & true) > 0.8 * len(found)


def test_untyped_mentions_give_no_tagger(demo):
    assert tagged_sentences([each.bare() for each in demo], []) == ([], [])


def test_the_sieve_stops_pairs_of_nouns_that_the_relations_never_join():
    nouns = ["storm", "fire", "virus", "flood", "strike", "leak", "frost", "crash", "drought"]
    relations = [
        parse_marked(f"The mayor said that the <e1>{a}</e1> caused the <e2>{b}</e2> in the town.")
        for a in nouns
        for b in nouns
    ]
    sieve = fit_sieve(relations, Reach())
    text = "The farmer said that the war caused the famine in the valley."
    (parse,) = Syntax(spacy_models.find(DEFAULT_MODEL)).parses([text])
    farmer, war, famine = (
        Span(text.index(w), text.index(w) + len(w)) for w in ("farmer", "war", "famine")
    )
    assert sieve.passes(Example(text, war, famine), parse)
    assert not sieve.passes(Example(text, farmer, famine), parse)
    assert fit_sieve(relations[:10], Reach()) is None
