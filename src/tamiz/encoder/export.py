"""From PyTorch to int8 ONNX, and back."""

import copy
import io
import logging
import warnings
from contextlib import redirect_stderr
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from torch import Tensor, nn

from tamiz.encoder.network import Network, quiet_transformers
from tamiz.encoder.runtime import Encoder
from tamiz.errors import TamizError

# Seven bits: with eight, processors without VNNI overflow their 16-bit partial sums.
_LEVELS = 63
_BLOCK = 64


class _Quantised(nn.Module):
    """A weight matrix as int8 `codes`, and a scale for each of its rows."""

    codes: Tensor
    scales: Tensor

    def __init__(self, weight: Tensor, levels: int = _LEVELS) -> None:
        super().__init__()
        scales = weight.detach().abs().amax(1).clamp_min(1e-8) / levels
        self.register_buffer("codes", (weight.detach() / scales[:, None]).round().to(torch.int8))
        self.register_buffer("scales", scales)


class _Linear(_Quantised):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.weight)
        self.codes, self.bias = self.codes.T.contiguous(), layer.bias

    def forward(self, values: Tensor) -> Tensor:
        inputs = (values, self.codes, self.scales, None, self.bias)
        shape = (*values.shape[:-1], len(self.scales))
        return _operator("DynamicQuantizeMatMul", inputs, shape)


class _BlockLinear(_Quantised):
    """Half the speed, but inputs are scaled in small blocks, as a wide encoder's outliers need."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.weight, levels=127)
        self.codes = (self.codes.int() + 128).to(torch.uint8).unflatten(1, (-1, _BLOCK))
        self.scales, self.bias = self.scales[:, None].repeat(1, self.codes.shape[1]), layer.bias

    def forward(self, values: Tensor) -> Tensor:
        outputs, blocks, _ = self.codes.shape
        inputs = (values, self.codes, self.scales, None, None, self.bias)
        sizes = {"K": blocks * _BLOCK, "N": outputs, "block_size": _BLOCK}
        shape = (*values.shape[:-1], outputs)
        return _operator("MatMulNBits", inputs, shape, bits=8, accuracy_level=4, **sizes)


class _Embedding(_Quantised):
    def __init__(self, weight: Tensor) -> None:
        super().__init__(weight)
        self.scales = self.scales[:, None].clone()

    def forward(self, ids: Tensor) -> Tensor:
        codes, scales = (torch.embedding(table, ids) for table in (self.codes, self.scales))
        return codes.float() * scales


class _Pooled(nn.Module):
    def __init__(self, backbone: nn.Module) -> None:
        super().__init__()
        self.backbone = backbone

    def forward(self, ids: Tensor) -> Tensor:
        return self.backbone(input_ids=ids)[0].mean(1)


def _operator(name: str, inputs: Any, shape: Any, **attributes: Any) -> Tensor:
    return torch.onnx.ops.symbolic(
        f"com.microsoft::{name}", inputs, attributes, dtype=torch.float32, shape=shape, version=1
    )


def _fused_attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, mask: None, **options: Any
) -> tuple[Tensor, None]:
    heads = query.shape[1]
    inputs = [states.transpose(1, 2).flatten(2) for states in (query, key, value)]
    scale = float(options["scaling"])
    return _operator(
        "MultiHeadAttention", inputs, inputs[0].shape, num_heads=heads, scale=scale
    ), None


transformers.AttentionInterface.register("tamiz_onnx", _fused_attention)
# Where attention is the plain kind, with no window or bias, and so can be one operator.
_PLAIN_ATTENTION = {"bert", "roberta", "xlm-roberta", "camembert", "electra", "distilbert"}


def export(network: Network) -> Encoder:
    backbone = copy.deepcopy(network.backbone).cpu().eval()
    config = backbone.config.to_dict() | {"_name_or_path": ""}
    plain = config["model_type"] in _PLAIN_ATTENTION
    backbone.config._attn_implementation = "tamiz_onnx" if plain else "eager"
    backbone.set_input_embeddings(_Embedding(backbone.get_input_embeddings().weight))
    for name, layer in list(backbone.named_modules()):
        if isinstance(layer, nn.Linear):
            blocked = not network.is_narrow and layer.in_features % _BLOCK == 0
            backbone.set_submodule(name, (_BlockLinear if blocked else _Linear)(layer))
    pooled = _Pooled(backbone).eval()
    pieces = torch.export.Dim("pieces", min=1, max=network.splitter.longest)
    graph = to_onnx(pooled, torch.full((1, 7), 3), "ids", {1: pieces})
    named = {tensor.name for tensor in graph.graph.initializer}
    leftovers = {k: v.numpy() for k, v in pooled.state_dict().items() if k not in named}
    head = network.head_matrix()
    return Encoder(graph.SerializeToString(), network.splitter, head, config, leftovers)


def check_exportable(network: Network) -> None:
    """Only a trial tells whether an unusual architecture can be written as ONNX."""
    kind = network.backbone.config.model_type
    if kind in _PLAIN_ATTENTION:
        return
    try:
        with redirect_stderr(io.StringIO()):  # where PyTorch prints the graph that it gave up on
            export(network).read(["hola"])
    except (torch.onnx.OnnxExporterError, TamizError) as error:
        raise TamizError(
            f"A backbone of the kind {kind!r} cannot be exported to ONNX, which a model file "
            "needs. Give another, such as a BERT, RoBERTa, DeBERTa or ModernBERT."
        ) from error


def to_onnx(module: nn.Module, example: Tensor, name: str, varying: Any = None) -> onnx.ModelProto:
    """A module with one input, called `name`, whose `varying` dimensions stay open."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), quiet_transformers():
        program = torch.onnx.export(
            module,
            (example,),
            input_names=[name],
            dynamic_shapes=(varying,),
            opset_version=20,
            verbose=False,
        )
    logger.setLevel(level)
    assert program is not None
    proto = program.model_proto
    graph = proto.graph
    # The exporter notes stack traces, with the paths of the machine that ran it.
    for item in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        item.ClearField("metadata_props")
    return proto


def restore(encoder: Encoder) -> Network:
    """The encoder in PyTorch again, with its weights as they were rounded."""
    initializers = onnx.load_from_string(encoder.graph).graph.initializer
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in initializers}
    stored |= encoder.leftovers
    config = transformers.AutoConfig.for_model(**encoder.config)
    backbone = transformers.AutoModel.from_config(config, dtype=torch.float32)
    network = Network(backbone, encoder.splitter, encoder.head.shape[1])
    stored |= {"head.weight": encoder.head[:-1].T, "head.bias": encoder.head[-1]}
    for name, layer in network.named_modules():
        if f"{name}.codes" in stored:
            codes = stored[f"{name}.codes"]
            if codes.dtype == np.uint8:
                codes = codes.reshape(len(codes), -1).astype(np.int16) - 128
            elif isinstance(layer, nn.Linear):
                codes = codes.T
            scales = stored[f"{name}.scales"].reshape(len(codes), -1)[:, :1]
            stored[f"{name}.weight"] = codes * scales
    network.load_state_dict({k: torch.tensor(np.array(stored[k])) for k in network.state_dict()})
    return network.eval()
