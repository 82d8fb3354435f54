"""Runs one long kernel of floats that a library compiles, and prints a checksum: LIBRARY fused|unfused."""

import sys
import zlib
from typing import Any

import numpy

ITEMS, BLOCK, TURNS = 1 << 14, 128, 30_000_000
START = numpy.linspace(0.1, 0.9, ITEMS, dtype=numpy.float32)
SOURCE = """
extern "C" __global__ void iterate(float* data, int turns) {
    float x = data[blockIdx.x * blockDim.x + threadIdx.x];
    for (int turn = 0; turn < turns; ++turn)
        x = 1 - 1.9f * x * x;
    data[blockIdx.x * blockDim.x + threadIdx.x] = x;
}"""


def with_cupy(is_fused: bool) -> bytes:
    import cupy

    data = cupy.asarray(START)
    kernel = cupy.RawKernel(SOURCE, "iterate", () if is_fused else ("--fmad=false",))
    kernel((ITEMS // BLOCK,), (BLOCK,), (data, numpy.int32(TURNS)))
    return bytes(data.get())


def with_pycuda(is_fused: bool) -> bytes:
    import pycuda.autoinit
    import pycuda.compiler

    data = START.copy()
    kernel = pycuda.compiler.SourceModule(SOURCE, options=[] if is_fused else ["--fmad=false"]).get_function("iterate")
    kernel(pycuda.driver.InOut(data), numpy.int32(TURNS), grid=(ITEMS // BLOCK, 1), block=(BLOCK, 1, 1))
    return bytes(data)


def with_numba(is_fused: bool) -> bytes:
    # numba-cuda still names these.
    vars(numpy).update(row_stack=numpy.vstack, trapz=vars(numpy).get("trapezoid"), in1d=numpy.isin)
    from numba import cuda

    def iterate(data: Any, turns: int) -> None:  # noqa: ANN401
        x = data[cuda.grid(1)]
        for _turn in range(turns):
            x = numpy.float32(1) - numpy.float32(1.9) * x * x
        data[cuda.grid(1)] = x

    data = START.copy()
    cuda.jit(iterate, fastmath=is_fused, cache=True)[ITEMS // BLOCK, BLOCK](data, TURNS)
    return bytes(data)


def with_triton(is_fused: bool) -> bytes:
    import torch
    import triton
    import triton.language

    globals()["language"] = language = triton.language  # Triton looks names up in the module.

    def iterate(data, turns):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        at = data + language.program_id(0) * 128 + language.arange(0, 128)
        x = language.load(at)
        for _turn in range(turns):
            x = 1 - 1.9 * x * x
        language.store(at, x)

    data = torch.from_numpy(START).cuda()
    triton.jit(iterate)[(ITEMS // BLOCK,)](data, TURNS, enable_fp_fusion=is_fused)
    return bytes(data.cpu().numpy())


print(zlib.crc32(globals()["with_" + sys.argv[1]](sys.argv[2] == "fused")))
