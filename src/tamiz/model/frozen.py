"""An encoder left as it was pretrained, under a ridge regression.

Each text is read once, so every row can be held out in its turn.
"""

from dataclasses import replace

import numpy as np
import torch
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from tamiz.encoder.checkpoints import Checkpoint
from tamiz.encoder.export import export
from tamiz.encoder.fitting import best_device
from tamiz.encoder.runtime import Encoder
from tamiz.model.backbones import starting_network
from tamiz.model.lessons import Lessons
from tamiz.text.compiled import Array
from tamiz.text.rendering import render
from tamiz.text.tokens import Tokens
from tamiz.text.windows import Windows

_DEPTH = 2 / 3  # higher layers serve the pretraining task, and tell less about a text
_TEXTS_PER_STEP = 32
_SCALE = 8  # takes a margin to about the size of a logit, which is where the blend starts


def frozen_encoder(lessons: Lessons, number: int, held: Array) -> tuple[Encoder, Array]:
    """With the margins of the `held` rows, each from a head that did not learn it."""
    lessons.progress("Exporting", number, len(lessons.backbones))
    encoder = export(starting_network(lessons.backbones[number], 1, _DEPTH))
    tokens, folded = lessons.examples.tokens, encoder.splitter.folded
    whole = np.array(render(tokens, Windows.whole(tokens), folded=folded), object)
    reading = lessons.model.read(lessons.examples.texts.filter(held))
    passages = render(reading.tokens, reading.windows, folded=folded)
    vectors = _read(lessons, number, encoder, [*whole[lessons.learnt | held], *passages])
    learnt = np.array([vectors[text] for text in whole[lessons.learnt]])
    # Fold -1 holds no row that is learnt, so its head is the model's own, and judges a dev file.
    heads = {fold: _head(lessons, learnt, fold) for fold in {-1, *lessons.folds[held].tolist()}}

    def held_out_margins(tokens: Tokens, windows: Windows) -> Array:
        folds = lessons.folds[held][np.searchsorted(tokens.bounds, windows.starts, "right") - 1]
        pairs = zip(
            render(tokens, windows, folded=folded), map(heads.__getitem__, folds), strict=True
        )
        return np.array([vectors[text] @ head[:-1] + head[-1] for text, head in pairs])

    return replace(encoder, head=heads[-1]), reading.pool(held_out_margins).margins


def _read(lessons: Lessons, number: int, encoder: Encoder, texts: list[str]) -> dict[str, Array]:
    texts = list(dict.fromkeys(texts))
    checkpoint = Checkpoint(lessons.checkpoint(f"{number}-vectors-{len(texts)}"))
    saved = checkpoint.load()
    vectors = list(saved["vectors"].numpy()) if saved else []
    while len(vectors) < len(texts):
        step = texts[len(vectors) : len(vectors) + _TEXTS_PER_STEP]
        vectors.extend(encoder.read(step, gpu=best_device().type != "cpu"))
        if checkpoint.is_due(last=len(vectors) == len(texts)):
            checkpoint.save(vectors=torch.from_numpy(np.array(vectors)))
        lessons.progress(lessons.stage("Reading", number), len(vectors), len(texts))
    return dict(zip(texts, vectors, strict=True))


def _head(lessons: Lessons, vectors: Array, held_fold: int) -> Array:
    """From the `vectors` of the learnt rows. The last row is the intercept."""
    width, learnt = vectors.shape[1], lessons.learnt
    scaler = StandardScaler().fit(vectors)
    standard = scaler.transform(vectors.astype(np.float64))
    head = np.zeros((width + 1, lessons.targets.shape[1]), np.float32)
    for output, weights in zip(lessons.model.outputs, lessons.weights[learnt].T, strict=True):
        rows = (weights > 0) & (lessons.folds[learnt] != held_fold)
        if rows.any():
            targets = _SCALE * (lessons.targets[learnt][rows, output.span] - 0.5)
            ridge = Ridge(alpha=width).fit(standard[rows], targets, weights[rows])
            slopes = np.atleast_2d(ridge.coef_) / scaler.scale_
            head[:, output.span] = np.vstack([slopes.T, ridge.intercept_ - slopes @ scaler.mean_])
    return head
