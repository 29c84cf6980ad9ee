"""What the temporal models read: the words around a pair, a window at each span, and tenses."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from relation_tf.features import tenses
from relation_tf.features.pairs import ParsedPair
from relation_tf.features.readings import PLACES, Reading, places


@dataclass(frozen=True)
class WindowView:
    """Its phrases are the head's window, the tail's, and with `tenses` the two governors."""

    margin_words: int
    """The words read before the first span and after the last."""
    sentence_words: int
    window: int
    """The words on each side of a span in its window; 0 gives no windows."""
    roles: bool
    """Whether the spans' words are marked as such even without `positions`."""
    positions: bool
    tenses: bool

    @property
    def marks(self) -> Sequence[str]:
        return PLACES if self.positions else PLACES[: self.roles]

    @property
    def cues(self) -> Sequence[str]:
        return tenses.CUES if self.tenses else ()

    @property
    def fields(self) -> Collection[str]:
        """None: annotated tenses and classes are missing from new text."""
        return ()

    def read(
        self, pair: ParsedPair, given: Mapping[str, str], lemma: Callable[[str], str]
    ) -> Reading:
        kept = self._kept(pair)
        cues = tenses.cues_of(pair) if self.tenses else {}
        phrases = [*self._window(pair, 0), *self._window(pair, 1)] if self.window else []
        phrases += [cues[name] for name in ("head_governor", "tail_governor") if cues]
        marks = [place[: len(self.marks)] for place in places(pair, kept)] if self.marks else []
        return Reading([pair.words[at] for at in kept], marks, phrases, cues)

    def _kept(self, pair: ParsedPair) -> Sequence[int]:
        """Of too many words, those nearest to either span, so that neither is ever cut off."""
        (first, last), reach = pair.hull, self.margin_words
        around = range(max(0, first - reach), min(len(pair.parse), last + reach + 1))
        if len(around) <= self.sentence_words:
            return around
        anchors = [lineage[0] for lineage in pair.lineages if lineage]
        nearest = sorted(around, key=lambda at: min(abs(at - anchor) for anchor in anchors))
        return sorted(nearest[: self.sentence_words])

    def _window(self, pair: ParsedPair, side: int) -> list[str]:
        """The mention as one phrase, between its neighbours. Empty words pad it."""
        span, padding = pair.spans[side], [""] * self.window
        if not span:
            return [*padding, "", *padding]
        before = [*padding, *pair.words[: span[0]]][-self.window :]
        after = [*pair.words[span[-1] + 1 :], *padding][: self.window]
        return [*before, pair.mentions[side], *after]
