# /// script
# requires-python = ">=3.6"
# dependencies = ["numpy"]
#
# [tool.repro]
# title = "numpy.prod silently overflows at 32 bits on Windows"
# source = "https://github.com/numpy/numpy/issues/21219"
# subject = "numpy"
# reported = "1.22.3"
# releases = ">=1.22,<2.2"
# affected = [{releases = "<2.0.0", platform = "windows"}]
#
# [[tool.repro.symptom]]
# raises = "AssertionError"
# match = "the product is -579076096"
#
# [tool.repro.controls]
# int64 = ["int64"]
# ///
"""The product of the even numbers up to 20 comes out negative, with no warning.

Cause: before numpy 2 the default integer is C's long, which has 32 bits on 64-bit Windows and 64
bits on Linux and macOS.

Workaround: pass dtype="int64", as the control does, or use math.prod.
"""

import sys

import numpy as np

dtype = sys.argv[1] if len(sys.argv) > 1 else None
product = int(np.prod(list(range(2, 21, 2)), dtype=dtype))
assert product == 3715891200, f"the product is {product}"
