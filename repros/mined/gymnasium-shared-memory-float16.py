# /// script
# dependencies = ["pytest>=6"]
#
# [tool.repro]
# title = "create_shared_memory, and so AsyncVectorEnv, cannot hold float16 observations"
# source = "https://github.com/Farama-Foundation/Gymnasium/commit/6b56ffbb0d3392d99f99abcbb776f5f3426dfe73"
# subject = "gymnasium"
# reported = "1.3.0"
# affected = ["<1.4.0"]
# unknown = ["<0.26.1"]
# timeout = 60
#
# [tool.repro.pytest]
# repository = "https://github.com/Farama-Foundation/Gymnasium"
# commit = "6b56ffbb0d3392d99f99abcbb776f5f3426dfe73"
# tests = [
#   "tests/vector/test_async_vector_env.py::test_float16_async_vector_env_shared_memory",
#   "tests/vector/utils/test_shared_memory.py::test_shared_memory_no_array_typecode_dtypes[float16]",
#   "tests/vector/utils/test_shared_memory.py::test_shared_memory_no_array_typecode_dtypes[float128]",
# ]
# guard-imports = true
#
# [[tool.repro.symptom]]
# raises = "TypeError"
# match = "this type has no size"
# frame = "shared_memory.py"
# ///
