"""Runs inside a steered Python program, as a library hands machine code to the driver, and gets that code's PTX.

Each finder has the library's own compiler build the code again. Its PTX counts only if that gives the machine code
that is being loaded: a cached kernel can be older than a header that it includes.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import struct
import sys
import tempfile
import types
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple


class Build(NamedTuple):
    ptx: str | bytes
    cubin: bytes
    options: Iterable[str] = ()


def machine_code(cubin: bytes) -> dict[bytes, bytes]:
    """The instructions and constants by section. The other sections hold paths and versions."""
    (table,) = struct.unpack_from("<Q", cubin, 0x28)
    stride, count, names_index = struct.unpack_from("<HHH", cubin, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", cubin, table + index * stride) for index in range(count)]
    names = headers[names_index][1]
    sections = {cubin[names + name : cubin.index(0, names + name)]: cubin[at : at + size] for name, at, size in headers}
    return {name: data for name, data in sections.items() if name.startswith((b".text.", b".nv.constant"))}


def answer_from(build: Build, loaded: bytes) -> bytes:
    """A line of options for the assembler, and then the PTX. Empty if a copy could not be assembled likewise."""
    options = " ".join(build.options)
    is_unoptimised = re.search(r"ptxas\S*.*(-O|opt-level)[= ]?[012]", options)
    if is_unoptimised or machine_code(build.cubin) != machine_code(loaded):
        return b""
    first_line = b"--fmad=false\n" if re.search(r"fmad[= ]false", options) else b"\n"
    return first_line + (build.ptx.encode() if isinstance(build.ptx, str) else build.ptx)


def build_with_cupy(given: dict[str, Any]) -> Build:
    compiler: Any = sys.modules["cupy.cuda.compiler"]
    source, options, arch = given["source"], given["options"], given["arch"]
    if given["backend"] == "nvcc":
        ptx, cubin = (compiler.compile_using_nvcc(source, options, arch, code_type=kind) for kind in ("ptx", "cubin"))
        return Build(ptx, cubin, options)
    kept = []

    class KeepsPtx(compiler._NVRTCProgram):  # type: ignore[misc]
        def compile(self, *arguments: object) -> object:
            compiled = super().compile(*arguments)
            kept.append(compiler.nvrtc.getPTX(self.ptr))
            return compiled

    # CuPy's function adds options of its own. A copy of it is run, so that other threads see CuPy unchanged.
    own = getattr(compiler, "_compile_using_nvrtc_no_warning", compiler.compile_using_nvrtc)
    copy = types.FunctionType(own.__code__, {**own.__globals__, "_NVRTCProgram": KeepsPtx}, None, own.__defaults__)
    file = given["name"] + ".cu"
    cubin, _ = copy(source, options, arch, file, given["name_expressions"], None, True, given["jitify"])
    return Build(kept[0], cubin, options)


def cupy(given: dict[str, Any], loaded: bytes) -> bytes:
    """CuPy keeps no PTX, and even a sum of two arrays is a kernel. So the answers go into its cache."""
    if given["cache_in_memory"]:
        return answer_from(build_with_cupy(given), loaded)
    folder = Path(os.environ.get("CUPY_CACHE_DIR") or Path.home() / ".cupy" / "kernel_cache")
    cached = folder / (hashlib.sha256(loaded).hexdigest() + ".queuescope-ptx")
    with contextlib.suppress(OSError):
        return cached.read_bytes()
    answer = answer_from(build_with_cupy(given), loaded)
    with contextlib.suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as partial:
            partial.write(answer)
        os.replace(partial.name, cached)
    return answer


def numba(given: dict[str, Any], loaded: bytes) -> bytes:
    own = given["self"]
    library = object.__new__(type(own))
    vars(library).update(vars(own), _cubin_cache={}, _ptx_cache={}, _linkerinfo_cache={})
    cubin = library.get_cubin()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About linked files that have no PTX. Steering names a call into one.
        ptx = library.get_lto_ptx() if getattr(library, "_lto", False) else library.get_asm_str()
    options = [] if library._nvvm_options.get("fma", True) else ["--fmad=false"]
    return answer_from(Build(ptx, bytes(getattr(cubin, "code", cubin)), options), loaded)


def triton(given: dict[str, Any], loaded: bytes) -> bytes:
    """Triton keeps each stage's output, in its cache too."""
    stages, metadata = given["self"].asm, given["self"].metadata
    options = ["ptxas", getattr(metadata, "ptx_options", None) or ""]
    options += [] if metadata.enable_fp_fusion else ["--fmad=false"]
    options += ["-O0"] if os.environ.get("DISABLE_PTXAS_OPT", "0") != "0" else []
    return answer_from(Build(stages["ptx"], stages["cubin"], options), loaded)


def pycuda(given: dict[str, Any], loaded: bytes) -> bytes:
    """PyCUDA caches both builds."""
    compiler: Any = sys.modules["pycuda.compiler"]
    names = ("source", "nvcc", "options", "no_extern_c", "arch", "code", "cache_dir", "include_dirs")
    ptx, cubin = (compiler.compile(**{name: given[name] for name in names}, target=kind) for kind in ("ptx", "cubin"))
    return answer_from(Build(ptx, cubin, given["options"] or compiler.DEFAULT_NVCC_FLAGS), loaded)


def find_ptx(finder: str, loading_function: str, loaded: bytes) -> bytes:
    """The tap calls this. `loading_function` is the library's function that is under way on this thread."""
    frame = sys._getframe()
    while frame.f_code.co_name != loading_function and frame.f_back is not None:
        frame = frame.f_back
    find: Callable[[dict[str, Any], bytes], bytes] = globals()[finder]
    try:
        return find(dict(frame.f_locals), loaded)
    except Exception:
        return b""  # This version of the library works otherwise. The kernel is left whole, and reported.
