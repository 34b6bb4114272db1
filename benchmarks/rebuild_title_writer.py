"""Export the title writer's graph: `python -m benchmarks.rebuild_title_writer`.

It needs the extra `train`. ONNX Runtime GenAI's model builder lays the network out from the model's
configuration alone. Each weight is left out, and has the name that the hub's files give it.
"""

import gzip
import importlib.util
import re
import sys
from pathlib import Path
from typing import Any

import onnx_ir as ir
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from core.toc._methods.writer.local import CONTEXT, GRAPH, MODEL

_OPTIONS = {"fuse_qkv": False, "prune_lm_head": True}


def hub_name(name: str) -> str:
    name = re.sub(r"layers\.\d+\.final_norm_layernorm", "norm", name.replace(".MatMul", ""))
    return name.replace(".attn.", ".self_attn.").replace("lm_head", "model.embed_tokens")


def graph(config: Any) -> bytes:
    # The builders import each other as top-level modules.
    package = importlib.util.find_spec("onnxruntime_genai")
    if package is None or package.origin is None:
        raise SystemExit("Install the extra `train`.")
    sys.path.insert(0, str(Path(package.origin).with_name("models")))
    config.max_position_embeddings = CONTEXT
    builder = importlib.import_module("builders").LlamaModel(
        config, ir.DataType.FLOAT, ir.DataType.FLOAT, "cpu", "", _OPTIONS
    )
    with torch.device("meta"):
        weightless = AutoModelForCausalLM.from_config(config)
    make_constant, weights = builder.make_initializer, []

    def make_initializer(tensor: Any, /, name: str, **options: Any) -> None:
        if getattr(tensor, "is_meta", False):
            weights.append(builder.make_value(name))
        else:
            make_constant(tensor, name, **options)

    builder.load_weights, builder.make_initializer = lambda _: weightless, make_initializer
    builder.make_model("")
    builder.model.graph.sort()
    for weight in weights:
        weight.name = hub_name(weight.name)
    model = ir.to_proto(builder.model)
    # With no widths in it, the tests can fill the same graph with narrow weights.
    del model.graph.value_info[:]
    model.graph.output[0].type.tensor_type.ClearField("shape")
    return gzip.compress(model.SerializeToString(), mtime=0)


if __name__ == "__main__":
    GRAPH.write_bytes(graph(AutoConfig.from_pretrained(MODEL.repository, revision=MODEL.revision)))
