"""`/v1/classify` and `/v1/models`."""

import asyncio
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from tamiz.server.batching import Batcher, Question
from tamiz.server.bodies import JsonRoute
from tamiz.server.catalogue import Catalogue
from tamiz.server.replies import Refusal, rows_reply
from tamiz.server.settings import Limits, Mode, Settings

_MOST_ROWS_ON_THE_LOOP = 16


class ClassifyRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        json_schema_extra={"examples": [{"text": "Cállate, idiota", "explain": True}]},
    )

    text: str | None = Field(None, description="One post. Give this or `texts`.")
    texts: list[str | None] | None = Field(None, fail_fast=True, description="A batch of posts.")
    model: str | None = Field(None, description="A name from `/v1/models`. Default: the first.")
    mode: Mode | None = Field(None, description="Default: the service's own.")
    explain: bool = Field(False, description="Add `X_words`, the words that drove each score.")
    probabilities: bool = Field(False, description="Add `X_p_<class>` for every class.")
    thresholds: dict[str, float] | None = Field(
        None, description="The score from which a yes/no output says yes, by output."
    )


class ClassifyReply(BaseModel):
    model: str
    mode: Mode
    results: list[dict[str, Any]] = Field(
        description="One per text, in order, with `X_pred` and `X_score` for each output `X`."
    )


class OutputDescription(BaseModel):
    name: str
    classes: list[Any]
    positive: Any = Field(description="The class that `X_score` is for. Null with many classes.")
    threshold: float | None
    requires: str | None = Field(description="Answered only where this output is positive.")
    fewest_words: int = Field(description="A shorter text is not answered.")


class ModelDescription(BaseModel):
    name: str
    has_encoder: bool
    outputs: list[OutputDescription]
    card: dict[str, Any]


def add_classify(
    router: APIRouter, catalogue: Catalogue, batcher: Batcher, settings: Settings
) -> None:
    async def classify(body: ClassifyRequest) -> dict[str, Any] | Response:
        """Score one post or a batch. A post with no text gets nulls."""
        texts = _texts(body, settings.limits)
        served, mode = catalogue.find(body.model), body.mode or settings.mode
        thresholds = tuple(sorted(body.thresholds.items())) if body.thresholds else ()
        question = Question(
            await served.model(), mode, body.explain, body.probabilities, thresholds
        )
        fields, rows = {"model": served.name, "mode": mode}, await batcher.score(question, texts)
        if len(rows) > _MOST_ROWS_ON_THE_LOOP:
            return await asyncio.to_thread(rows_reply, fields, "results", rows)
        return {**fields, "results": rows}

    router.add_api_route(
        "/v1/classify",
        classify,
        methods=["POST"],
        response_model=ClassifyReply,
        route_class_override=JsonRoute,
        tags=["Classify"],
    )

    @router.get("/v1/models", response_model=list[ModelDescription], tags=["Classify"])
    async def models() -> list[dict[str, Any]]:
        """The models on offer. The first is the default."""
        return [served.description() for served in catalogue.models.values()]


def _texts(body: ClassifyRequest, limits: Limits) -> list[str]:
    if (body.text is None) == (body.texts is None):
        raise Refusal(400, 'Give either "text", one post, or "texts", a list of them.')
    given = [body.text] if body.texts is None else body.texts
    if len(given) > limits.batch:
        raise Refusal(
            413, f"There are {len(given):,} texts, and the limit is {limits.batch:,}. Send fewer."
        )
    texts = [text or "" for text in given]
    for number, text in enumerate(texts, 1):
        if (size := len(text.encode("utf-8", "replace"))) > limits.text_bytes:
            raise Refusal(
                413,
                f"Text {number} has {size:,} bytes, and the limit is {limits.text_bytes:,}. "
                "Split it into parts.",
            )
    return texts
