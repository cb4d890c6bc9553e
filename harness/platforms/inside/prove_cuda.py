"""Fails unless it sees exactly COUNT GPUs and can use each, and the environment's libraries can too.

usage: prove_cuda.py COUNT [CODE...]
"""

import ctypes
import sys

driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")


def call(name, *args):
    # type: (str, object) -> None
    status = getattr(driver, name)(*args)
    if status:
        sys.exit("%s failed with CUDA error %d" % (name, status))


count, size = ctypes.c_int(), ctypes.c_size_t(1)
call("cuInit", 0)
call("cuDeviceGetCount", ctypes.byref(count))
if count.value != int(sys.argv[1]):
    sys.exit("it sees %d GPUs, not %s" % (count.value, sys.argv[1]))
for device in range(count.value):
    context, memory, byte = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_ubyte()
    call("cuCtxCreate_v2", ctypes.byref(context), 0, device)
    call("cuMemAlloc_v2", ctypes.byref(memory), size)
    call("cuMemsetD8_v2", memory, 42, size)
    call("cuMemcpyDtoH_v2", ctypes.byref(byte), memory, size)
    call("cuCtxDestroy_v2", context)
    if byte.value != 42:
        sys.exit("a GPU did not give back what was written to it")
for code in sys.argv[2:]:
    exec(code, {})
