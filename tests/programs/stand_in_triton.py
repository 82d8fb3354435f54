"""Loads and runs the self-test's kernel on the stand-in driver, as Triton does. It takes the PTX file and a fault.

The tap knows Triton by the file and function that load, so a test copies this to triton/compiler/compiler.py.
"""

import ctypes
import struct
import sys
import types
from pathlib import Path

RUNTIME = ctypes.CDLL("libcudart.so.12")


def driver(name: str, *arguments: object) -> None:
    address = ctypes.c_void_p()
    RUNTIME.cudaGetDriverEntryPointByVersion(name.encode(), ctypes.byref(address), 12040, 0, None)
    assert ctypes.CFUNCTYPE(ctypes.c_int)(address.value or 0)(*arguments) == 0


def cubin_of(ptx: bytes) -> bytes:
    """The stand-in's machine code is the PTX itself."""
    code, names = ptx + b"\0", b".text.selfTest\0.shstrtab\0"
    header = b"\177ELF\2".ljust(0x28, b"\0") + struct.pack("<Q10xHHH", 64 + len(code) + len(names), 64, 2, 1)
    sections = [(0, 64, len(code)), (names.index(b".shstrtab"), 64 + len(code), len(names))]
    return header + code + names + b"".join(struct.pack("<I20xQQ24x", *section) for section in sections)


class CompiledKernel:
    def __init__(self, ptx: bytes, fault: str) -> None:
        self.fault, self.cubin = fault, cubin_of(ptx)
        self.asm = {"ptx": ptx, "cubin": cubin_of(ptx + b" ") if fault == "stale" else self.cubin}
        self.module = ctypes.c_void_p()

    @property
    def metadata(self) -> types.SimpleNamespace:
        if self.fault == "interrupted":
            raise SystemExit(7)
        return types.SimpleNamespace() if self.fault == "changed" else types.SimpleNamespace(enable_fp_fusion=False)

    def _init_handles(self) -> None:
        driver("cuModuleLoadData", ctypes.byref(self.module), self.cubin)


kernel = CompiledKernel(Path(sys.argv[1]).read_bytes(), sys.argv[2])
kernel._init_handles()
function, counts = ctypes.c_void_p(), (ctypes.c_uint * 8)()
driver("cuModuleGetFunction", ctypes.byref(function), kernel.module, b"selfTest")
values = (ctypes.c_uint64 * 2)(300_000, ctypes.addressof(counts))
pointers = (ctypes.c_void_p * 2)(ctypes.addressof(values), ctypes.addressof(values) + 8)
driver("cuLaunchKernel", function, len(counts), 1, 1, 32, 1, 1, 0, None, pointers, None)
RUNTIME.cudaDeviceSynchronize()
sys.exit(0 if list(counts) == [1] * len(counts) else 1)
