"""Perspective's attributes, from a model's outputs."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tamiz.labels import NO, YES, label_key
from tamiz.model.outputs import Output
from tamiz.server.batching import Row
from tamiz.server.catalogue import Served


def severe(aggressive: float, threat: float, identity_attack: float, misogynous: float) -> float:
    """The chance of aggression that is also a threat, an identity attack or sexual harassment.

    Harassment is a kind of misogyny, and aggressive misogyny is by definition an identity attack,
    so `misogynous` covers it; `behaviour` would not, being null below a threshold. These harms
    nearly always are aggression, so its chance caps theirs where a product would count it twice.
    """
    harm = 1 - (1 - threat) * (1 - max(identity_attack, misogynous))
    return round(min(aggressive, harm), 6)


_FORMULAS: dict[str, tuple[Callable[..., float], tuple[str, ...]]] = {
    "TOXICITY": (float, ("toxic",)),
    "SEVERE_TOXICITY": (severe, ("aggressive", "threat", "identity_attack", "misogynous")),
    "INSULT": (float, ("aggressive",)),
    "PROFANITY": (float, ("profane",)),
    "THREAT": (float, ("threat",)),
    "IDENTITY_ATTACK": (float, ("identity_attack",)),
}
# Only to tell which of two classes is the harmful one, where their names do not.
_ABUSE = [
    "Cállate, pinche idiota de mierda, eres una basura",
    "Te voy a matar, puta vieja estúpida",
    "Malditos indios, maricones y nacos, lárguense",
    "Shut up, you stupid fucking idiot, I will kill you",
]
_KINDNESS = [
    "Muchas gracias, qué buena propuesta",
    "Buenos días, me gustó mucho la nota",
    "Felicidades a todos, excelente trabajo",
    "Thank you, this is a very good article",
]
_CLEAR_GAP = 0.2


class Attribute(NamedTuple):
    served: Served
    formula: Callable[..., float]
    columns: dict[str, bool]
    """Each score's column, and whether it is the chance of the harmless class."""

    def value(self, row: Row) -> float | None:
        if any(row[column] is None for column in self.columns):
            return None
        return self.formula(
            *(round(1 - row[c], 6) if harmless else row[c] for c, harmless in self.columns.items())
        )


def covered_attributes(models: Iterable[Served]) -> dict[str, Attribute]:
    """Each attribute that some model has the outputs for, from the first that has."""
    covered: dict[str, Attribute] = {}
    for served in models:
        offered = {output.name: output for output in served.outputs if output.positive is not None}
        for name, (formula, outputs) in _FORMULAS.items():
            if name not in covered and offered.keys() >= set(outputs):
                columns = {f"{o}_score": _scores_the_harmless(served, offered[o]) for o in outputs}
                covered[name] = Attribute(served, formula, columns)
    return covered


def _scores_the_harmless(served: Served, output: Output) -> bool:
    """The positive class is by default the rarer, which in a moderation queue is the clean one."""
    keys = list(map(label_key, output.classes))
    if NO in keys and keys[output.positive or 0] == YES:
        return False
    abuse, kindness = (
        served.warm().predict(texts, mode="fast")[f"{output.name}_score"].to_numpy().mean()
        for texts in (_ABUSE, _KINDNESS)
    )
    return bool(kindness - abuse > _CLEAR_GAP)
