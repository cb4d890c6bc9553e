# /// script
# dependencies = ["torch"]
#
# [tool.repro]
# title = "Batch-first attention without bias raises in eval mode"
# source = "https://github.com/pytorch/pytorch/issues/88669"
# subject = "torch"
# reported = "1.13.0"
# releases = ">=1.11.0,<=1.13.1"
# affected = [">=1.12.0,<1.13.1"]
#
# [[tool.repro.symptom]]
# raises = "AttributeError"
# match = "'NoneType' object has no attribute 'is_cuda'"
# frame = "activation.py"
#
# [tool.repro.controls]
# with-bias = ["--bias"]
# ///
"""MultiheadAttention(bias=False, batch_first=True) trains, then fails after eval().

Cause: 1.12 added a fast path for inference. Deciding whether to take it asks each weight and bias
for its device, and here the biases are None. This script leaves gradients on, so it covers that
decision and not the fast path itself.

Workaround: pass a copy of the input as the key, which rules the fast path out earlier.
"""

import sys

import torch

torch.manual_seed(0)
attention = torch.nn.MultiheadAttention(8, 2, bias="--bias" in sys.argv, batch_first=True)
tokens = torch.rand(3, 4, 8)
in_training, _ = attention(tokens, tokens, tokens)
in_eval, _ = attention.eval()(tokens, tokens, tokens)

assert torch.allclose(in_training, in_eval, atol=1e-5)
