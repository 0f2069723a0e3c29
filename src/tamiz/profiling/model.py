"""A trained model of authors' traits."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from tamiz.authors import author_names
from tamiz.errors import TamizError, TamizWarning
from tamiz.files import as_frame, text_of
from tamiz.files.atomic import PathLike
from tamiz.files.columns import unused_name
from tamiz.model.examples import Names
from tamiz.model.outputs import Output, probabilities, with_thresholds
from tamiz.model.results import Answer, as_table
from tamiz.profiling.timelines import Timelines, row_numbers
from tamiz.profiling.trust import Trust
from tamiz.profiling.vision import Pooling, Vision
from tamiz.profiling.writing import Evidence, Reader
from tamiz.progress import Progress, silent
from tamiz.text.compiled import Array

IMAGES = "images"
"""The key of the calibration that an output has only if images were found to help it."""


@dataclass(frozen=True)
class ImageModel:
    vision: Vision
    pooling: Pooling
    weights: Array


def fused(output: Output, logits: Array, margins: Array, pictured: Array) -> Array:
    """The text's logits, revised by the images' margins for the authors who have any."""
    if IMAGES not in output.calibrations:
        return logits
    return np.where(
        pictured[:, None], output.calibrations[IMAGES].logits([logits, margins]), logits
    )


@dataclass(frozen=True, eq=False)
class AuthorModel:
    """Get one from `tamiz.train(..., author=)` or `tamiz.load`. Threads can share it."""

    name: str
    outputs: tuple[Output, ...]
    card: dict[str, Any]
    reader: Reader
    trusts: dict[str, Trust]
    image_model: ImageModel | None = None
    held_out: pl.DataFrame | None = None
    """Each training author's labels and cross-validated answers. It is never saved."""

    def __repr__(self) -> str:
        return f"AuthorModel({self.name!r}, outputs={[output.name for output in self.outputs]})"

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"held_out": None}

    def save(self, path: PathLike) -> None:
        from tamiz.profiling.saving import save

        save(self, path)

    def predict(
        self,
        posts: Any,
        *,
        author: str | None = None,
        text: Names | None = None,
        images: PathLike | None = None,
        threads: int | None = None,
        probabilities: bool = False,
        thresholds: Mapping[str, float] | None = None,
        progress: Progress = silent,
    ) -> pl.DataFrame:
        """A row per author: the name, `posts`, and `X_pred` and `X_score` for each trait `X`.

        `posts` is a table or a path. Its `author` column is by default named as in training.
        """
        return self.profile(
            Timelines.read(as_frame(posts), author or self.card["author"], text),
            images=images,
            threads=threads,
            probabilities=probabilities,
            thresholds=thresholds,
            progress=progress,
        )

    def profile(
        self,
        authors: Timelines,
        *,
        images: PathLike | None,
        threads: int | None,
        probabilities: bool,
        thresholds: Mapping[str, float] | None,
        progress: Progress,
    ) -> pl.DataFrame:
        """`predict`, for posts that are already gathered by author."""
        outputs = with_thresholds(self.name, self.outputs, thresholds or {})
        heading = authors.heading()
        margins, counts = self._look(authors, images, threads, progress)
        if images is not None and self.image_model:
            heading = heading.hstack([pl.Series(unused_name("images", heading.columns), counts)])
        evidence = self.reader.read(authors, threads, progress)
        answers = []
        for output in outputs:
            chances = self.chances(output, evidence, margins, counts > 0)
            answered = (evidence.words > 0) | (counts > 0) & (IMAGES in output.calibrations)
            answers.append(Answer(output, chances, output.decide(chances), answered))
        return heading.hstack(as_table(answers, probabilities=probabilities))

    def predict_rows(
        self, posts: Any, *, author: str | None = None, text: Names | None = None
    ) -> pl.DataFrame:
        """A row per post, with its author's results. With no `author`, each post stands alone."""
        posts = as_frame(posts)
        names = author_names(posts, author) if author else pl.int_range(posts.height, eager=True)
        table = pl.DataFrame({"author": names, "text": text_of(posts, text)})
        found = self.predict(table, author="author")
        return found[row_numbers(found["author"], names), 2:]

    def chances(self, output: Output, evidence: Evidence, margins: Array, pictured: Array) -> Array:
        logits = self.trusts[output.name].logits(evidence.margins[..., output.span], evidence.words)
        return probabilities(fused(output, logits, margins[:, output.span], pictured)).round(6)

    def _look(
        self, authors: Timelines, images: PathLike | None, threads: int | None, progress: Progress
    ) -> tuple[Array, Array]:
        """The images' margins, and how many images each author has."""
        if images is not None and self.image_model:
            from tamiz.profiling.albums import find_albums, no_albums

            albums = find_albums(images, authors.names)
            if not any(albums):
                _note(no_albums(images, authors.names))
            seen = self.image_model.vision.look(albums, threads, progress)
            return self.image_model.pooling.vectors(seen) @ self.image_model.weights, seen.counts
        if self.image_model:
            _note(f"The model {self.name!r} does better with the authors' images (--images).")
        elif images is not None and not self.card["started_from"]:
            raise TamizError(
                f"The model {self.name!r} was trained without images. "
                "Leave --images out, or train it again with them."
            )
        elif images is not None:
            _note(f"Images did not help {self.name!r} in training, so it reads only the posts.")
        return np.zeros((len(authors), self.outputs[-1].span.stop)), np.zeros(
            len(authors), np.int64
        )


def _note(message: str) -> None:
    warnings.warn(message, TamizWarning, stacklevel=5)
