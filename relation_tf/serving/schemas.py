"""What the OpenAPI page says of the bodies. Records check themselves, as they do in files."""

from typing import Any

from pydantic import BaseModel, Field

from relation_tf.evaluation.explanations import Word
from relation_tf.examples import made_up_example

_TEXT, _OFFSET = {"type": "string"}, {"type": "integer", "minimum": 0}
_SPAN = {
    "type": "object",
    "description": "Offsets count code points, and end is exclusive. The type DCT has none.",
    "properties": {"start": _OFFSET, "end": _OFFSET, "type": _TEXT},
}
_RECORD = {
    "type": "object",
    "description": "Further keys, such as id, come back with the answer.",
    "required": ["text", "head", "tail"],
    "properties": {"text": _TEXT, "head": _SPAN, "tail": _SPAN},
}
_THRESHOLD = {
    **{"type": "number", "minimum": 0, "maximum": 1},
    "description": "A relation is answered only from this probability up.",
}
_MARKED = {**_TEXT, "description": "A text with <e1> and <e2> markers."}


def request_body(most: int, with_threshold: bool) -> dict[str, Any]:
    examples = {"type": "array", "maxItems": most, "items": {"anyOf": [_RECORD, _MARKED]}}
    properties = {"examples": examples, **({"threshold": _THRESHOLD} if with_threshold else {})}
    return _body(properties, {"examples": [made_up_example().to_record()]})


def text_body(most: int) -> dict[str, Any]:
    mentions = {"type": "array", "items": _SPAN, "description": "If given, no others are sought."}
    properties = {
        "text": {**_TEXT, "maxLength": most},
        "mentions": mentions,
        "threshold": _THRESHOLD,
    }
    return _body(properties, {"text": made_up_example().text})


def _body(properties: dict[str, Any], example: dict[str, Any]) -> dict[str, Any]:
    schema = {"type": "object", "required": [*example], "properties": properties}
    content = {"application/json": {"schema": schema, "example": example}}
    return {"requestBody": {"required": True, "content": content}}


class Prediction(BaseModel, extra="allow"):
    """The example's record, and the answer."""

    predicted: str
    score: float = Field(description="The calibrated probability of `predicted`.")
    scores: dict[str, float]
    directed: bool = Field(True, description="False where the label carries no direction.")


class Explanation(Prediction):
    words: list[Word]


class Versioned(BaseModel):
    version: int | None = Field(description="The number of the model's folder.")


class Predictions(Versioned):
    predictions: list[Prediction]


class Relations(Versioned):
    relations: list[Prediction] = Field(description="Each with its sentence, at `offset`.")
    mentions: list[dict[str, Any]]
    notes: list[str] = Field(description="What was passed over.")


class Explanations(Versioned):
    explanations: list[Explanation]


class Health(Versioned):
    status: str
    model: str


class Refusal(BaseModel):
    detail: str = Field(description="The cause and the remedy.")
