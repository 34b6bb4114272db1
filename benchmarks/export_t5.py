"""Export each T5's two graphs: `python -m benchmarks.export_t5`.

It needs the extra `train`. The graphs are traced from transformers' own T5. Each weight is left
out, and has the name that the hub's files give it.
"""

import gzip
import io
from typing import Any

import onnx
import torch
from transformers import DynamicCache, EncoderDecoderCache, T5Config, T5ForConditionalGeneration
from transformers.modeling_outputs import BaseModelOutput

from core.text.t5 import FineTuned
from core.text.t5_graph import HEAD_WIDTH
from core.toc._methods.writer import local


class Encoder(torch.nn.Module):  # type: ignore[misc]
    """From a text's tokens to the keys and values that each layer of the decoder attends to."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Any) -> list[Any]:
        hidden = self.model.encoder(tokens).last_hidden_state
        attentions = (block.layer[1].EncDecAttention for block in self.model.decoder.block)
        projected = (part(hidden) for each in attentions for part in (each.k, each.v))
        return [each.view(1, tokens.shape[1], -1, HEAD_WIDTH).transpose(1, 2) for each in projected]


class Decoder(torch.nn.Module):  # type: ignore[misc]
    """From each beam's last token to the next one's log probabilities, and its keys and values."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Any, *states: Any) -> list[Any]:
        pairs = list(zip(states[::2], states[1::2], strict=True))
        layers = len(pairs) // 2
        past, text = DynamicCache(pairs[:layers]), DynamicCache(pairs[layers:])
        for layer, pair in zip(text.layers, pairs[layers:], strict=True):
            layer.keys, layer.values = pair  # or the graph would copy them at every step
        no_mask = torch.zeros(1, 1, 1, 1)
        logits = self.model(
            encoder_outputs=BaseModelOutput(no_mask[0]),  # unread, as the cache has its projections
            attention_mask=no_mask,
            decoder_input_ids=tokens,
            decoder_attention_mask=no_mask,
            cache=EncoderDecoderCache(past, text),
        ).logits
        present = (each for layer in past.layers for each in (layer.keys, layer.values))
        return [logits[:, 0].log_softmax(1), *present]


def graph(module: Any, inputs: dict[str, Any], outputs: list[str]) -> bytes:
    traced = io.BytesIO()
    torch.onnx.export(
        module.eval(),
        tuple(inputs.values()),
        traced,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes={
            name: {axis: f"{name}.{axis}" for axis in range(each.ndim)}
            for name, each in inputs.items()
        },
        opset_version=20,
        export_params=False,
        do_constant_folding=False,
        dynamo=False,
    )
    model = onnx.load_from_string(traced.getvalue())
    weights = {each.name: hub_name(each.name) for each in model.graph.input[len(inputs) :]}
    del model.graph.input[len(inputs) :]
    for node in list(model.graph.node):
        node.input[:] = [weights.get(name, name) for name in node.input]
        # The product that takes a matrix's place reads it as the hub stores it.
        if node.op_type == "Transpose" and node.input[0] in weights.values():
            weights[node.output[0]] = node.input[0]
            model.graph.node.remove(node)
    # With no widths in it, a graph traced from a narrow model serves the real one and the tests'.
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return gzip.compress(model.SerializeToString(), mtime=0)


def hub_name(name: str) -> str:
    return "shared.weight" if "embed_tokens" in name else name.removeprefix("model.")


def export(writer: FineTuned) -> None:
    config = T5Config(
        vocab_size=64,
        d_model=32,
        d_ff=48,
        num_heads=writer.heads,
        num_layers=writer.layers,
        feed_forward_proj="gated-gelu",
        tie_word_embeddings=False,
        attn_implementation="eager",
    )
    model = T5ForConditionalGeneration(config)
    model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.clone())  # apart, as on the hub
    for weight in model.parameters():
        torch.nn.init.normal_(weight)  # the exporter would merge equal ones
    past, text, present = (
        [f"{name}.{place}" for place in range(2 * writer.layers)]
        for name in ("past", "text", "present")
    )
    tokens = {"tokens": torch.ones(1, 7, dtype=torch.long)}
    writer.graphs["encoder"].write_bytes(graph(Encoder(model), tokens, text))
    inputs = {"tokens": torch.ones(3, 1, dtype=torch.long)}
    inputs |= {name: torch.ones(3, writer.heads, 5, HEAD_WIDTH) for name in past}
    inputs |= {name: torch.ones(1, writer.heads, 7, HEAD_WIDTH) for name in text}
    writer.graphs["decoder"].write_bytes(
        graph(Decoder(model), inputs, ["log_probabilities", *present])
    )


if __name__ == "__main__":
    export(local.WRITER)
