"""Mentions that spaCy finds: noun phrases, named entities, and events with dates."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from relation_tf.examples import Span
from relation_tf.extraction.tagger import Stretch
from relation_tf.features import spacy_models
from relation_tf.features.parses import Parse, Parser, entities_in

DEFAULT_MODEL = "en_core_web_sm"

_TIMES = ("DATE", "TIME")
_AUXILIARIES = ("aux", "auxpass", "amod", "compound", "prep")
_COPULAS = {"be", "is", "are", "am", "was", "were", "been", "being", "'s", "’s"}


@dataclass
class Syntax:
    """Finds mentions in one block of text after another, and keeps the last block's parses."""

    model: spacy_models.SpacyModel
    _parses: dict[str, Parse] = field(default_factory=dict)

    def parses(self, texts: Sequence[str]) -> list[Parse]:
        known = self._parses
        if missing := [text for text in texts if text not in known]:
            known = {text: known[text] for text in texts if text in known}
            known |= Parser(self.model).parse(missing)
            self._parses = known
        return [known[text] for text in texts]

    def noun_phrases(self, text: str, sentences: Sequence[Stretch]) -> list[Span]:
        parses = self.parses([text[start:end] for start, end in sentences])
        placed = zip(sentences, parses, strict=True)
        return [span.moved(start) for (start, _), parse in placed for span in nouns_of(parse)]

    def entities(self, text: str, sentences: Sequence[Stretch]) -> list[Span]:
        found = entities_in(self.model, [text[start:end] for start, end in sentences])
        return [
            Span(start + low, start + high, kind)
            for (start, _), entities in zip(sentences, found, strict=True)
            for low, high, kind in entities
            if text[start + low : start + high].strip()
        ]

    def events(self, text: str, sentences: Sequence[Stretch]) -> list[Span]:
        """Main verbs, and the dates and times among the entities, under TimeML's types."""
        parses = self.parses([text[start:end] for start, end in sentences])
        verbs = [
            Span(start + token.start, start + token.end, "EVENT")
            for (start, _), parse in zip(sentences, parses, strict=True)
            for token in parse
            if token.tag.startswith("V") and token.relation not in _AUXILIARIES
            if text[start + token.start : start + token.end].lower() not in _COPULAS
        ]
        times = (span for span in self.entities(text, sentences) if span.type in _TIMES)
        return [*verbs, *(Span(*span.hull, "TIMEX3") for span in times)]


def nouns_of(parse: Parse) -> list[Span]:
    """Each phrase's head noun, with the nouns compounded with it, as SemEval marks them."""
    nouns = []
    for at, token in enumerate(parse):
        if token.tag.startswith("N") and token.relation != "compound":
            first = at
            while (
                first and parse[first - 1].relation == "compound" and parse[first - 1].parent <= at
            ):
                first -= 1
            nouns.append(Span(parse[first].start, token.end))
    return nouns
