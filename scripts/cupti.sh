# shellcheck shell=bash
# The copies of CUPTI that the packages bring, from NVIDIA's wheels.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# unpack_cupti PLATFORM PATTERN FOLDER: CUPTI 12 reaches back to Maxwell, and CUDA 13's programs need CUPTI 13.
unpack_cupti() {
    local wheels=$cache/cupti/$1 wheel
    need_packages unzip
    need_python_tools pip
    "$cache/python/bin/pip" download --quiet --no-deps --only-binary=:all: --platform "$1" --dest "$wheels" \
        nvidia-cuda-cupti-cu12==12.9.79 nvidia-cuda-cupti==13.0.85
    rm -rf "$3"
    mkdir -p "$3"
    for wheel in "$wheels"/*-{12.9.79,13.0.85}-*.whl; do
        unzip -qoj "$wheel" "$2" '*/License.txt' -d "$3"
    done
    mv "$3/License.txt" "$3/NVIDIA-licence.txt"
}

add_linux_cupti() { unpack_cupti manylinux_2_25_x86_64 '*/libcupti.so.*' "$1"; }

# Microsoft's runtime, which these import, may not be passed on. The PC's own is used.
add_windows_cupti() { unpack_cupti win_amd64 '*/cupti64_*.dll' "$1"; }
