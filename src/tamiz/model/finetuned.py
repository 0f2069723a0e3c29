"""An encoder fine-tuned on the user's labels."""

import numpy as np

from tamiz.encoder.export import export
from tamiz.encoder.finetuning import finetune
from tamiz.encoder.fitting import Schedule
from tamiz.encoder.network import Network
from tamiz.encoder.runtime import Encoder
from tamiz.model.backbones import starting_network
from tamiz.model.lessons import FOLDS, Lessons
from tamiz.text.compiled import Array
from tamiz.text.rendering import render
from tamiz.text.windows import Windows

_MOST_ADVERSARIAL_LAYERS = 6  # it doubles the time, which a larger encoder cannot spare


def one_fold(codes: Array, folds: Array) -> Array:
    """Groups make folds uneven: this is the one with the most classes, and nearest its share."""

    def merit(rows: Array) -> tuple[int, float]:
        classes = sum(len(np.unique(column[column >= 0])) for column in codes[rows].T)
        return classes, -round(abs(rows.sum() / (folds >= 0).sum() - 1 / FOLDS), 2)

    return max((folds == fold for fold in range(FOLDS)), key=merit)


def finetuned_encoder(lessons: Lessons, number: int, held: Array) -> tuple[Encoder, Array]:
    """With the margins of the `held` rows, from before it learnt them."""
    network, schedule = _trained(lessons, number, lessons.learnt & ~held, "Fine-tuning")
    margins = lessons.model.read(lessons.examples.texts.filter(held)).pool(network.margins).margins
    if (lessons.learnt & held).any():
        # On another schedule its margins would have another scale than the blend has learnt.
        network, _ = _trained(lessons, number, lessons.learnt, "Fine-tuning on all rows", schedule)
    lessons.progress("Exporting", number, len(lessons.backbones))
    return export(network), margins


def _trained(
    lessons: Lessons, number: int, rows: Array, doing: str, schedule: Schedule | None = None
) -> tuple[Network, Schedule]:
    network = starting_network(lessons.backbones[number], lessons.targets.shape[1])
    tokens, layers = lessons.examples.tokens, network.backbone.config.num_hidden_layers
    whole = Windows.whole(tokens)
    windows = Windows(whole.starts[rows], whole.ends[rows], whole.bounds)
    schedule = finetune(
        network,
        render(tokens, windows, folded=network.splitter.folded),
        lessons.targets[rows],
        lessons.weights[rows],
        [output.span for output in lessons.model.outputs],
        schedule=schedule,
        adversarial=network.is_narrow and layers <= _MOST_ADVERSARIAL_LAYERS,
        seed=lessons.model.card["seed"] + number,
        checkpoint=lessons.checkpoint(f"{number}-{rows.sum()}"),
        progress=lessons.progress,
        stage=lessons.stage(doing, number),
    )
    return network, schedule
