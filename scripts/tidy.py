"""Runs clang-tidy on every source of a finished build, but for those that passed before with the same inputs.

Usage: tidy.py CLANG_TIDY BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

CLANG_TIDY = sys.argv[1]
# The build's flags are GCC's, and its C++ library uses deprecated parts of itself.
EXTRA_ARGUMENTS = ["--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Wno-deprecated-declarations"]
ROOT = Path(__file__).resolve().parent.parent


@cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def headers_by_source(build: Path) -> dict[Path, set[Path]]:
    """Ninja lists each object's inputs in a paragraph, with the source first."""
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], capture_output=True, text=True, check=True).stdout
    found: dict[Path, set[Path]] = {}
    for paragraph in listing.split("\n\n"):
        inputs = [Path(os.path.normpath(build / line.strip())) for line in paragraph.splitlines() if line[:1] == " "]
        if inputs:
            found.setdefault(inputs[0], set()).update(inputs)
    return found


def passes(source: Path, command: str, inputs: set[Path], build: Path, passed: Path) -> bool:
    key = hashlib.sha256((CLANG_TIDY + command.replace(str(ROOT), "")).encode())
    for digest in sorted(digest_of(path) for path in inputs | {ROOT / ".clang-tidy"}):
        key.update(digest)
    marker = passed / key.hexdigest()
    if marker.exists():
        return True
    arguments = [CLANG_TIDY, "--quiet", "-p", str(build), *EXTRA_ARGUMENTS, str(source)]
    result = subprocess.run(arguments, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    marker.touch()
    return True


def main() -> int:
    build, passed = (Path(argument).resolve() for argument in sys.argv[2:4])
    passed.mkdir(parents=True, exist_ok=True)
    inputs = headers_by_source(build)
    commands = {
        Path(unit["file"]): unit["command"] for unit in json.loads((build / "compile_commands.json").read_text())
    }
    sources = [source for source in commands if source.is_relative_to(ROOT) and not source.is_relative_to(build)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(
            pool.map(lambda source: passes(source, commands[source], inputs[source], build, passed), sources)
        )
    print(f"clang-tidy: {results.count(True)} of {len(results)} files are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
