"""Cuts text into an encoder's word pieces, and finds the pieces that a span covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from tokenizers import Tokenizer

from relation_tf.features.passages import Passage, Ranges

Stretch = tuple[int, int]

OPENING: Stretch = (0, 1)
"""The piece before the text. It stands for a span outside the text, the creation time."""


@dataclass(frozen=True, slots=True)
class Pieces:
    """A passage's pieces between the encoder's opening and closing ones, and its two spans."""

    numbers: tuple[int, ...]
    head: Stretch
    tail: Stretch

    def within(self, limit: int) -> Pieces:
        """Of too many pieces, those nearest to the spans' edges: a window around each span."""
        count = len(self.numbers)
        if count <= limit:
            return self
        edges = [at for start, end in (self.head, self.tail) for at in (start, end - 1) if at]
        nearest = sorted(
            range(1, count - 1), key=lambda at: min((abs(at - edge) for edge in edges), default=0)
        )
        kept = [0, *sorted(nearest[: limit - 2]), count - 1]
        head, tail = (
            (kept.index(start), kept.index(end - 1) + 1) for start, end in (self.head, self.tail)
        )
        return Pieces(tuple(self.numbers[at] for at in kept), head, tail)

    def marked(self, markers: Sequence[int]) -> Pieces:
        """With markers put in, which a span then includes.

        They are the head's opener and the tail's, and then their closers. Later ones may be absent.
        """
        if not markers:
            return self
        spans, inserted = [self.head, self.tail], []
        for side, (start, end) in enumerate(spans):
            if (start, end) != OPENING:
                # At one place, spans close before others open, and an inner one stays inside.
                inserted += [(start, 1, -end, side, side), (end, 0, -start, -side, 2 + side)]
        numbers, places = list(self.numbers), [0, 0, 1, 1]
        for at, *_, which in sorted(inserted):
            at += len(numbers) - len(self.numbers)
            numbers[at:at] = marker = markers[which : which + 1]
            places[which] = at + len(marker) * (which >= 2)
        if len(markers) == 2 and markers[0] == numbers[-1] and max(places) < len(numbers):
            numbers.pop()  # The markers are closing pieces, and one more would only cost time.
        return Pieces(tuple(numbers), (places[0], places[2]), (places[1], places[3]))


class Cutter:
    """The pieces of a text never depend on the pair, so that pairs can share them."""

    def __init__(self, description: str) -> None:
        self.description = description
        tokenizer = Tokenizer.from_str(description)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self.opening, self.closing = self._tokenizer.encode("").ids
        self.size = self._tokenizer.get_vocab_size()
        unknown = map(self._tokenizer.token_to_id, ("[UNK]", "<unk>"))
        self.unknown = next((number for number in unknown if number is not None), None)
        # XLM-R's own vocabulary holds these two, so they are spelt out where a text has them.
        self._spelt = {
            number: self._tokenizer.encode(" ".join(name), add_special_tokens=False).ids
            for number in (self.opening, self.closing)
            if (name := self._tokenizer.id_to_token(number))
        }

    def numbers(self, text: str) -> tuple[int, ...]:
        """A marker such as [SEP] or <s> in a user's text is cut like any other word."""
        _, *inner, _ = self._tokenizer.encode(text, encode_special_tokens=True).ids
        if not self._spelt.keys().isdisjoint(inner):
            inner = [number for each in inner for number in self._spelt.get(each, [each])]
        return self.opening, *inner, self.closing

    def markers(self) -> list[int]:
        """The two openers, which get learnt vectors added, and the two closers.

        BERT's separator does better than brackets where texts have their own, as in chemistry.
        """
        if self._tokenizer.id_to_token(self.closing) == "[SEP]":
            return [self.closing] * 4
        return [self.numbers(f"a {bracket}")[-2] for bracket in "[{]}"]

    def cut(self, passages: Sequence[Passage]) -> list[Pieces]:
        numbers = cache(self.numbers)

        @cache
        def before(text: str, offset: int) -> tuple[int, int]:
            """How many pieces end by `offset`, and how many start before it.

            The library gives no offsets, so the text's start is cut alone and compared.
            """
            whole, start = numbers(text), numbers(text[:offset].rstrip(" "))[:-1]
            same = min(len(start), len(whole) - 1)
            while start[:same] != whole[:same]:
                same -= 1
            if same == len(start):
                return same, same
            # The offset is inside a piece, or the word is cut another way when it goes on.
            word_end = len(numbers(text[:offset] + text[offset:].partition(" ")[0])) - 1
            return same, max(same + 1, min(len(start), word_end))

        def stretch(text: str, ranges: Ranges) -> Stretch:
            if not ranges:
                return OPENING
            last = len(numbers(text)) - 1
            start, end = before(text, ranges[0][0])[0], before(text, max(e for _, e in ranges))[1]
            return start, min(max(end, start + 1), last + 1)  # The tokenizer may drop a character.

        return [
            Pieces(numbers(each.text), stretch(each.text, each.head), stretch(each.text, each.tail))
            for each in passages
        ]
