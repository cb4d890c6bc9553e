# /// script
# dependencies = ["torch"]
#
# [tool.repro]
# title = "A transformer encoder layer rejects its attention mask at inference"
# source = "https://github.com/pytorch/pytorch/issues/81129"
# subject = "torch"
# reported = "1.12.0"
# releases = ">=1.11.0,<=1.13.1"
# affected = [">=1.12.0,<1.12.1"]
#
# [[tool.repro.symptom]]
# raises = "RuntimeError"
# match = 'Expected attn_mask->sizes\(\)\[0\] == batch_size'
#
# [tool.repro.controls]
# with-gradients = ["--gradients"]
# ///
"""TransformerEncoderLayer with a causal mask trains, then fails under no_grad() on the CPU.

Cause: 1.12 added a fast path for inference, which takes any two-dimensional mask for a padding
mask of shape (batch, length). An attention mask is (length, length).

Workaround: leave gradients on, which rules the fast path out.
"""

import sys

import torch

torch.manual_seed(0)
layer = torch.nn.TransformerEncoderLayer(8, 2, dim_feedforward=16, batch_first=True).eval()
tokens = torch.rand(3, 5, 8)
future = torch.ones(5, 5, dtype=torch.bool).triu(1)

expected = layer(tokens, src_mask=future)
with torch.set_grad_enabled("--gradients" in sys.argv):
    masked = layer(tokens, src_mask=future)

assert torch.allclose(masked, expected, atol=1e-5)
assert not torch.allclose(masked, layer(tokens), atol=1e-5), "the mask had no effect"
