"""Runs clang-tidy on every source of a finished build, but for those that passed before with the same inputs.

It reads several of the build's batches of sources at once, since most of its time goes into headers.

Usage: tidy.py CLANG_TIDY BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CLANG_TIDY = sys.argv[1]
# The build's flags are GCC's, and its C++ library uses deprecated parts of itself.
EXTRA_ARGUMENTS = ["--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Wno-deprecated-declarations"]
ROOT = Path(__file__).resolve().parent.parent
# This check looks only at the file that clang-tidy is given, so the sources that it could concern are also read alone.
USING_CHECK = "--checks=-*,misc-unused-using-decls"
USING_DECLARATION = re.compile(r"^\s*using (?!namespace)[\w:, ]+;", re.MULTILINE)
# More would leave a core idle at the end, and make each edit cost a longer run.
BATCHES_AT_ONCE = 4


@dataclass(frozen=True)
class Job:
    source: Path
    compiler: list[str]
    inputs: set[Path]
    options: list[str]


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


def is_ours(path: Path, build: Path) -> bool:
    return path.is_relative_to(ROOT) and not path.is_relative_to(build)


def joined(batches: list[Job]) -> Job:
    """The batches of one target have the same flags, and their names do not clash."""
    source = batches[0].source.with_suffix(".tidy.cxx")
    source.write_text("".join(f'#include "{batch.source}"\n' for batch in batches))
    return Job(source, batches[0].compiler, {path for batch in batches for path in batch.inputs}, [])


def jobs_of(build: Path) -> list[Job]:
    inputs = headers_by_source(build)
    jobs = []
    batches: dict[Path, list[Job]] = {}
    for unit in json.loads((build / "compile_commands.json").read_text()):
        source = Path(unit["file"])
        words = shlex.split(unit["command"])
        compiler = words[: words.index("-o")]
        members = sorted(path for path in inputs[source] if path.suffix == ".cpp" and is_ours(path, build))
        if source in members:
            jobs.append(Job(source, compiler, inputs[source], []))
        elif members:
            batches.setdefault(source.parent, []).append(Job(source, compiler, inputs[source], []))
        for member in members:
            if member != source and USING_DECLARATION.search(member.read_text()):
                jobs.append(Job(member, compiler, inputs[source], [USING_CHECK]))
    groups = [
        of_target[first : first + BATCHES_AT_ONCE]
        for of_target in batches.values()
        for first in range(0, len(of_target), BATCHES_AT_ONCE)
    ]
    return [joined(group) for group in sorted(groups, key=len, reverse=True)] + jobs


def write_database(jobs: list[Job], folder: Path) -> None:
    """Only a database can name the compiler, by which clang-tidy finds the C++ library."""
    units = [
        {"directory": str(folder), "file": str(job.source), "arguments": [*job.compiler, "-c", str(job.source)]}
        for job in jobs
    ]
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(units))


def passes(job: Job, database: Path, passed: Path) -> bool:
    arguments = [CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", *job.options, *EXTRA_ARGUMENTS]
    arguments += ["-p", str(database), str(job.source)]
    key = hashlib.sha256(" ".join(arguments + job.compiler).replace(str(ROOT), "").encode())
    for digest in sorted(digest_of(path) for path in job.inputs | {ROOT / ".clang-tidy"}):
        key.update(digest)
    marker = passed / key.hexdigest()
    if marker.exists():
        return True
    result = subprocess.run(arguments, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    marker.touch()
    return True


def main() -> int:
    build, passed = (Path(argument).resolve() for argument in sys.argv[2:4])
    passed.mkdir(parents=True, exist_ok=True)
    jobs = jobs_of(build)
    write_database(jobs, build / "tidy")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda job: passes(job, build / "tidy", passed), jobs))
    print(f"clang-tidy: {results.count(True)} of {len(results)} runs are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
