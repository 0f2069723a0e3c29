"""An encoder in PyTorch: a Hugging Face backbone, mean pooling and a linear head."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn

from tamiz.encoder.fitting import best_device, mixed_precision, padded
from tamiz.encoder.pieces import Splitter
from tamiz.errors import TamizError, listed
from tamiz.text.compiled import Array
from tamiz.text.rendering import render
from tamiz.text.tokens import Tokens
from tamiz.text.windows import Windows

_PIECES_PER_BATCH = {"cpu": 2048, "cuda": 65536}


class Network(nn.Module):
    def __init__(self, backbone: nn.Module, splitter: Splitter, columns: int) -> None:
        super().__init__()
        self.backbone: transformers.PreTrainedModel = backbone  # type: ignore[assignment]
        self.splitter = splitter
        if getattr(backbone, "pooler", None) is not None:
            self.backbone.pooler = None  # type: ignore[assignment]
        if best_device().type == "cpu":  # the fused kind takes a third of a step to differentiate
            self.backbone.set_attn_implementation("eager")
        self.width: int = self.backbone.config.hidden_size
        self.head = nn.Linear(self.width, columns)
        nn.init.zeros_(self.head.weight)

    @classmethod
    def pretrained(cls, name: str, columns: int, depth: float = 1) -> "Network":
        """From a Hugging Face name or folder, with this share of its layers, the lowest."""
        try:
            with quiet_transformers():
                tokenizer = transformers.AutoTokenizer.from_pretrained(name)
                config = transformers.AutoConfig.from_pretrained(name)
                if depth < 1:
                    config.num_hidden_layers = math.ceil(depth * config.num_hidden_layers)
                    if getattr(config, "layer_types", None):
                        config.layer_types = config.layer_types[: config.num_hidden_layers]
                backbone, report = transformers.AutoModel.from_pretrained(
                    name, config=config, dtype=torch.float32, output_loading_info=True
                )
            _check_whole(backbone, report["missing_keys"], len(tokenizer))
        except (OSError, ValueError, SafetensorError) as error:
            raise TamizError(
                f"The backbone {name!r} could not be loaded. Give a Hugging Face name or a folder "
                f"that holds an encoder. The cause: {str(error).splitlines()[0].rstrip('.')}."
            ) from error
        if backbone.config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
            raise TamizError(
                f"The backbone {name!r} is not a plain encoder with a fast tokenizer. "
                "Give a BERT-like model."
            )
        longest = min(
            Splitter.longest, getattr(backbone.config, "max_position_embeddings", 512) - 2
        )
        return cls(
            backbone, Splitter(tokenizer.backend_tokenizer.to_str(), longest=longest), columns
        )

    @property
    def is_narrow(self) -> bool:
        """As MiniLM is."""
        return self.width <= 384

    def pooled(self, parts: list[list[int]]) -> Tensor:
        padding = getattr(self.backbone.config, "pad_token_id", None) or 0
        ids, mask = padded(parts, self.head.weight.device, padding)
        states = self.backbone(input_ids=ids, attention_mask=mask.long())[0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def forward(self, parts: list[list[int]]) -> Tensor:
        return self.head(self.pooled(parts)).float()

    @torch.inference_mode()
    def embed(self, parts: list[list[int]]) -> Array:
        """Each part's vector, on the best device there is."""
        device = best_device()
        self.to(device).eval()
        order = np.argsort([-len(part) for part in parts], kind="stable")
        vectors, first = np.empty((len(parts), self.width), np.float32), 0
        while first < len(order):
            size = max(1, _PIECES_PER_BATCH.get(device.type, 8192) // len(parts[order[first]]))
            rows = order[first : first + size]
            with mixed_precision(device):
                vectors[rows] = self.pooled([parts[row] for row in rows]).float().cpu().numpy()
            first += size
        return vectors

    def head_matrix(self) -> Array:
        """The head's weights, with the intercept as the last row."""
        return torch.vstack([self.head.weight.T, self.head.bias]).detach().cpu().numpy()

    def vectors(self, texts: list[str]) -> Array:
        """For texts that are already rendered."""
        parts = self.splitter.split(texts)
        return parts.average(self.embed(parts.ids))

    def margins(self, tokens: Tokens, windows: Windows) -> Array:
        head = self.head_matrix()
        texts = render(tokens, windows, folded=self.splitter.folded)
        return self.vectors(texts) @ head[:-1] + head[-1]


def _check_whole(backbone: transformers.PreTrainedModel, missing: set[str], pieces: int) -> None:
    """Where weights or a tokenizer are missing, transformers makes them up."""
    if lacking := sorted(name for name in missing if not name.startswith("pooler.")):
        raise ValueError(f"it has no weights named {listed(lacking, 2)}.")
    if pieces < getattr(backbone.config, "vocab_size", 0) / 2:
        raise ValueError("it has no tokenizer that fits its weights. Save that beside them.")


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Keep its reports of unused weights, and its progress bars, off the terminal."""
    logging = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
