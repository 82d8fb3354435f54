# shellcheck shell=bash
# Paths and package installation shared by every ./dev command.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${QUEUESCOPE_BUILD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/queuescope-build}
mkdir -p "$cache"
# shellcheck disable=SC2034 # read by the scripts that source this one
version=$(sed -n 's/^project(QueueScope VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
rattler_requirement='py-rattler==0.30.*'

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# holding NAME COMMAND...: several ./dev commands may run at once, and take turns at what they share.
holding() {
    (
        flock 9
        "${@:2}" 9>&-
    ) 9>"$cache/$1.lock"
}

need_packages() { holding apt install_packages "$@"; }

install_packages() {
    local missing=() package
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

debian_mirror() {
    # shellcheck disable=SC2016 # apt expands the field
    local mirror=${QUEUESCOPE_DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | sed -n 1p)}
    [ -n "$mirror" ] || die "apt knows no Debian mirror: run apt-get update, or set QUEUESCOPE_DEBIAN_MIRROR to the address of one"
    echo "$mirror"
}

# need_python_tools REQUIREMENT...: installs them into the private environment at $cache/python.
need_python_tools() {
    need_packages python3-venv ca-certificates
    holding python install_python_tools "$@"
}

install_python_tools() {
    [ -x "$cache/python/bin/pip" ] || /usr/bin/python3 -m venv "$cache/python"
    "$cache/python/bin/pip" install --quiet "$@"
}

# Neither Debian 12 nor Ubuntu 24.04 packages a conda client, so PyPI's rattler fetches one.
need_micromamba() {
    PATH=$PATH:$cache/micromamba/bin
    command -v micromamba >/dev/null && return 0
    say "Installing micromamba"
    need_python_tools "$rattler_requirement"
    "$cache/python/bin/python" "$root/scripts/install_micromamba.py" "$cache/micromamba"
}

# need_conda NAME SPEC...: installs conda-forge packages into $cache/NAME.
need_conda() { holding conda install_conda "$@"; }

install_conda() {
    local prefix=$cache/$1
    shift
    [ "$(cat "$prefix/.specs" 2>/dev/null)" = "$*" ] && return 0
    need_micromamba
    say "Installing $* from conda-forge"
    rm -rf "$prefix"
    micromamba create --yes --quiet --root-prefix "$cache/mamba" --prefix "$prefix" \
        --override-channels --channel conda-forge "$@"
    echo "$*" >"$prefix/.specs"
}

# CUDA 12.9 is the only compiler that reaches from Maxwell to Blackwell.
need_cuda() {
    if [ -z "${QUEUESCOPE_NVCC:-}" ]; then
        need_conda cuda cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev cuda-nvml-dev cuda-cupti-dev cuda-cuobjdump \
            cuda-nvtx-dev
        QUEUESCOPE_NVCC=$cache/cuda/bin/nvcc
    fi
    export QUEUESCOPE_NVCC
}

need_build_tools() {
    need_packages g++ cmake ninja-build ccache git file xz-utils qt6-base-dev qt6-base-dev-tools qt6-qpa-plugins libgl-dev \
        qt6-charts-dev libqt6opengl6-dev libqcustomplot-dev libsqlite3-dev libcli11-dev nlohmann-json3-dev libfmt-dev libgtest-dev libgmock-dev \
        libzstd-dev liblz4-dev libxxhash-dev libdw-dev zlib1g-dev libminizip-dev rapidjson-dev librapidcheck-dev python3 fonts-dejavu-core libglib2.0-bin unzip
    need_cuda
    export CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache
}

need_lint_tools() { need_packages clang-format-16 shellcheck; }

# sources [PATTERN...]: the project's files, committed or not.
sources() { comm -23 <(git ls-files --cached --others --exclude-standard "$@" | sort -u) <(git ls-files --deleted | sort -u); }

# build PRESET [TARGET...]
build() {
    local preset=$1 folder=$root/build-${1%-cross}
    shift
    [ "$preset" != default ] || folder=$root/build
    need_build_tools
    if ! grep -qxF "QUEUESCOPE_NVCC:FILEPATH=$QUEUESCOPE_NVCC" "$folder/CMakeCache.txt" 2>/dev/null || [ ! -f "$folder/build.ninja" ]; then
        cmake -S "$root" --preset "$preset" --fresh >/dev/null
    fi
    holding "$preset" cmake --build "$folder" --parallel "$(nproc)" ${1:+--target "$@"}
}
