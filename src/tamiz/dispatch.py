"""`train`, `load` and `classify`, which serve both models of posts and models of authors."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tamiz.errors import TamizError
from tamiz.files.atomic import PathLike
from tamiz.model import loading
from tamiz.progress import Progress, silent

if TYPE_CHECKING:
    from tamiz.batch import Summary
    from tamiz.model.model import Model
    from tamiz.profiling.model import AuthorModel

_NEEDS_AUTHOR = "Images belong to authors. Name their column with --author (in Python, author=)."


def train(
    data: Any,
    *,
    label: str | Sequence[str],
    text: str | Sequence[str] | None = None,
    positive: object = None,
    group: str | None = None,
    seed: int = 0,
    neural: bool = False,
    backbone: str | Sequence[str] | None = None,
    frozen: bool = False,
    dev: Any = None,
    checkpoints: PathLike | None = None,
    author: str | None = None,
    images: PathLike | None = None,
    progress: Progress = silent,
) -> "Model | AuthorModel":
    """Learn each label column of `data`, a table or a file's path.

    Args:
        group: A column, such as the source, each of whose values stays within one fold.
        neural: Add an encoder, or one for each `backbone`.
        frozen: Leave those encoders as they were pretrained, and learn only a layer above them.
        dev: The table on which those encoders are blended.
        checkpoints: A folder from which an interrupted run resumes.
        author: Learn the labels as traits of the authors in this column.
        images: A folder per author. `backbone` then names the vision encoder.
    """
    shared: dict[str, Any] = {"label": label, "text": text, "positive": positive, "group": group}
    shared |= {"seed": seed, "backbone": backbone, "progress": progress}
    if author is None:
        from tamiz.model.training import train as train_posts

        if images is not None:
            raise TamizError(_NEEDS_AUTHOR)
        return train_posts(
            data, neural=neural, frozen=frozen, dev=dev, checkpoints=checkpoints, **shared
        )
    if neural or frozen or dev is not None:
        raise TamizError(
            "--neural, --frozen and --dev are for labels of posts. Leave them out or, to keep each "
            "author's posts in one fold, write --group in place of --author."
        )
    from tamiz.profiling.training import train as train_authors

    return train_authors(data, author=author, images=images, **shared)


def load(name: PathLike = "abuse") -> "Model | AuthorModel":
    """A bundled model by name, or a saved one by its path."""
    if not _is_of_authors(name):
        return loading.load(name)
    from tamiz.profiling.saving import load as load_authors

    return load_authors(name)


def classify(
    data: Any,
    output: Any = None,
    *,
    model: Any = "abuse",
    author: str | None = None,
    images: PathLike | None = None,
    **options: Any,
) -> "Summary":
    """Answer for every post or, given `author` or a model of authors, for every author.

    `images` holds a folder per author. The rest is as in `tamiz.batch.classify`.
    """
    given = model if isinstance(model, Sequence) and not isinstance(model, str) else [model]
    if author is None and not any(map(_is_of_authors, given)):
        from tamiz.batch import classify as classify_posts

        if images is not None:
            raise TamizError(_NEEDS_AUTHOR)
        return classify_posts(data, output, model=model, **options)
    from tamiz.profiling.classification import classify as classify_authors

    models = [load(m) if isinstance(m, str | os.PathLike) else m for m in dict.fromkeys(given)]
    return classify_authors(data, output, models=models, author=author, images=images, **options)


def _is_of_authors(model: Any) -> bool:
    if not isinstance(model, str | os.PathLike):
        return hasattr(model, "predict_rows")
    if model in loading.BUNDLED or not Path(model).is_file():
        return False
    from tamiz.model.archive import open_archive

    with open_archive(Path(model), kind="") as archive:
        return archive.manifest["kind"] == "authors"
