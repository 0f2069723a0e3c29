"""tamiz's own two models, so that they can be compared like any other."""

from typing import Any

import tamiz
from tamiz.systems.system import HYBRID, TORCH, System


class Tamiz(System):
    name = "tamiz"
    paper = "this project: tamiz train"
    parts = "hashed word and character n-grams; calibrated linear model"
    uses = ("author", "images", "vision")

    def build(self) -> Any:
        if author := self.resources.author:
            from tamiz.systems.parts.profiler import Profiler

            return Profiler(author, self.resources.images, self.resources.vision)
        return tamiz.Classifier(positive=self.positive_, seed=self.seed)


class TamizNeural(System):
    name = "tamiz-neural"
    paper = "this project: tamiz train --neural"
    parts = "an encoder blended with the n-gram model"
    family = HYBRID
    modules = (*TORCH, "onnx")
    extra = "neural"
    uses = ("backbone",)

    def build(self) -> Any:
        backbone = self.resources.backbone
        return tamiz.Classifier(
            neural=True, backbone=backbone, positive=self.positive_, seed=self.seed
        )
