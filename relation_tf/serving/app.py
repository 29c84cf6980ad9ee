"""The routes, and the limits on a request."""

import codecs
from importlib.metadata import version
from pathlib import Path
from typing import Any

import prometheus_client
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic_core import from_json, to_json

from relation_tf.bundles import versions
from relation_tf.bundles.bundle import Bundle
from relation_tf.bundles.predictor import Predictor
from relation_tf.bundles.threshold import checked_threshold
from relation_tf.corpora.markers import parse_marked
from relation_tf.corpora.whole_documents import document_in
from relation_tf.errors import RelationError, Unavailable, located
from relation_tf.evaluation import explanations
from relation_tf.examples import Example
from relation_tf.serving import schemas
from relation_tf.serving.batcher import Batcher, Work
from relation_tf.serving.extractors import Extractors
from relation_tf.serving.gate import Gate
from relation_tf.serving.live import LiveModel
from relation_tf.serving.metrics import Metrics

MAX_BODY_BYTES = 4 * 2**20
MAX_EXAMPLES = 1000
MAX_EXPLAINED = 10
MAX_CHARACTERS = 100_000
MAX_WAITING = 4000
"""In examples. One to explain counts as 100, and so many bytes of a body count as one more:"""
_BYTES_FOR_AN_EXAMPLE = 2**14

_CHARACTERS_FOR_AN_EXAMPLE = 100
_EXAMPLES_FORM = 'Send {"examples": [record, ...]}'

_PAGE = Path(__file__).with_name("page")
_POLICY = {"Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Refusal, "description": meaning}
    for status, meaning in {
        400: "The body is not JSON.",
        401: "The token is missing or wrong.",
        403: "The server has no token, and was asked under another name than localhost.",
        413: "The body is too large, or holds too many examples or too long a text.",
        422: "An example is not sound.",
        429: "Too many examples wait.",
        503: "TF Serving does not answer.",
    }.items()
}


def application(live: LiveModel, token: str | None) -> Gate:
    app: FastAPI = FastAPIOffline(
        title="relation-tf",
        version=version("relation-tf"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # It would call another host.
        exception_handlers={RelationError: _refused, Exception: _failed},
    )
    metrics = Metrics()
    batcher, extractors = Batcher(live, metrics.batches.observe), Extractors()
    metrics.queue.set_function(lambda: batcher.load)
    metrics.version.set_function(lambda: versions.number(live.predictor.bundle.folder) or 0)
    # The gate checks the token. This only lets the OpenAPI page ask for it.
    bearer = [Depends(HTTPBearer(auto_error=False))] if token else []

    def route(path: str, summary: str, work: Work, most: int, key: str, schema: type) -> None:
        async def answer(request: Request) -> Response:
            _check_room(batcher)
            body = await _body(request)
            content = _content(body, _EXAMPLES_FORM)
            examples = [_example(*each) for each in enumerate(_records(content, most), start=1)]
            _check_room(batcher)
            load = len(examples) * MAX_EXAMPLES // most + len(body) // _BYTES_FOR_AN_EXAMPLE
            answers, bundle = await batcher.answer(work, examples, max(load, 1))
            if work is Predictor.predict:
                answers = [*map(bundle.manifest.decider(content.get("threshold")), answers)]
            return _answered({key: [each.to_record() for each in answers]}, bundle)

        app.post(
            path,
            summary=summary,
            operation_id=key,
            dependencies=bearer,
            responses={200: {"model": schema}, **_REFUSALS},
            openapi_extra=schemas.request_body(most, with_threshold=work is Predictor.predict),
        )(answer)

    route(
        "/v1/predict",
        "Say how the two spans of each example are related",
        *(Predictor.predict, MAX_EXAMPLES, "predictions", schemas.Predictions),
    )
    route(
        "/v1/explain",
        "Say which words decided each answer",
        *(explanations.explain, MAX_EXPLAINED, "explanations", schemas.Explanations),
    )

    @app.post(
        "/v1/extract",
        summary="Find the mentions in a text, and the relations between them",
        operation_id="relations",
        dependencies=bearer,
        responses={200: {"model": schemas.Relations}, **_REFUSALS},
        openapi_extra=schemas.text_body(MAX_CHARACTERS),
    )
    async def extract(request: Request) -> Response:
        _check_room(batcher)
        content = _content(await _body(request), 'Send {"text": "..."}')
        document = document_in(content)
        if len(document.text) > MAX_CHARACTERS:
            detail = f"The text is longer than {MAX_CHARACTERS:,} characters. Send it in parts."
            raise HTTPException(413, detail)
        _check_room(batcher)
        load = 1 + len(document.text) // _CHARACTERS_FOR_AN_EXAMPLE + len(document.mentions)
        work = extractors.work(checked_threshold(content.get("threshold")))
        (found,), bundle = await batcher.answer(work, [document], load)
        return _answered(found.to_record(), bundle)

    @app.get("/healthz", summary="Say which version is live")
    async def health() -> schemas.Health:
        bundle = live.predictor.bundle
        number = versions.number(bundle.folder)
        return schemas.Health(status="ok", model=bundle.manifest.model, version=number)

    @app.get("/metrics", include_in_schema=False)
    async def counts() -> Response:
        content = prometheus_client.generate_latest(metrics.registry)
        return Response(content, media_type=prometheus_client.CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_POLICY)

    app.mount("/page", StaticFiles(directory=_PAGE))
    return Gate(app, token, metrics, {"/healthz", "/v1/predict", "/v1/explain", "/v1/extract"})


def _check_room(batcher: Batcher) -> None:
    if batcher.load >= MAX_WAITING:
        detail = f"{MAX_WAITING} examples are waiting already. Try again in a moment."
        raise HTTPException(429, detail, {"Retry-After": "1"})


async def _body(request: Request) -> bytes:
    body, stated = bytearray(), int(request.headers.get("content-length", 0))
    if stated <= MAX_BODY_BYTES:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                break
    if max(stated, len(body)) > MAX_BODY_BYTES:
        limit = MAX_BODY_BYTES >> 20
        raise HTTPException(413, f"The body is larger than {limit} MiB. Send it in several parts.")
    return bytes(body)


def _content(body: bytes, form: str) -> dict[str, Any]:
    try:
        content = from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        raise HTTPException(400, f"The body is not JSON ({error}). {form}, in UTF-8.") from None
    if not isinstance(content, dict):
        raise RelationError(f"The body is not an object. {form}.")
    return content


def _records(content: dict[str, Any], most: int) -> list[Any]:
    if not isinstance(records := content.get("examples"), list):
        raise RelationError(f"The body has no list of examples. {_EXAMPLES_FORM}.")
    if len(records) > most:
        detail = f"The body has {len(records)} examples. Send at most {most} in a request."
        raise HTTPException(413, detail)
    return records


def _answered(content: dict[str, Any], bundle: Bundle) -> Response:
    whole = {**content, "version": versions.number(bundle.folder)}
    return Response(to_json(whole, inf_nan_mode="null"), media_type="application/json")


def _example(position: int, record: object) -> Example:
    with located(f"example {position}"):
        return parse_marked(record) if isinstance(record, str) else Example.from_record(record)


async def _refused(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": str(error)}, 503 if isinstance(error, Unavailable) else 422)


async def _failed(request: Request, error: Exception) -> Response:
    return JSONResponse({"detail": "The server failed. Its log says where."}, 500)
