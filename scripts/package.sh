#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=scripts/windows-libraries.sh
source "$(dirname "$0")/windows-libraries.sh"
# shellcheck source=scripts/relocatable.sh
source "$root/scripts/relocatable.sh"
# shellcheck source=scripts/cupti.sh
source "$root/scripts/cupti.sh"
cd "$root"

name=queuescope-$version
stage=$root/build/stage

require_every_gpu_generation() {
    local known
    known=$("$QUEUESCOPE_NVCC" --list-gpu-code)
    if ! grep -qx sm_50 <<<"$known" || ! grep -qx sm_120 <<<"$known"; then
        die "$QUEUESCOPE_NVCC cannot build for every GPU from Maxwell to Blackwell. Packaging needs CUDA 12.8 or 12.9: unset QUEUESCOPE_NVCC"
    fi
}

pack_source() {
    sources . | tar --transform "s|^|$name/|" --owner=0 --group=0 -czf build/queuescope-source.tar.gz -T -
}

pack_linux() {
    add_linux_cupti build/cupti
    (cd build && cpack -G DEB -B "$stage/deb" >/dev/null)
    cp "$stage"/deb/*.deb dist/
    cmake --install build --strip --prefix "$stage/$name" >/dev/null
    make_relocatable "$stage/$name"
    tar -C "$stage" --owner=0 --group=0 -czf "dist/$name-linux-x86_64.tar.gz" "$name"
}

add_windows_notices() {
    local notice package
    for notice in "$windows_prefix"/notices/*.txt; do
        package=$(basename "$notice" .txt)
        {
            echo "Built from the Debian source package $(basename "$windows_sources/$package"/*.dsc .dsc)."
            cat "$notice"
        } >"$1/$package.txt"
    done
    cp /usr/share/doc/libcli11-dev/copyright "$1/cli11.txt"
    cp /usr/share/doc/nlohmann-json3-dev/copyright "$1/nlohmann-json.txt"
    cp /usr/share/doc/libxxhash-dev/copyright "$1/xxhash.txt"
}

# The uninstaller removes exactly what was installed, and so never a user's own files.
# shellcheck disable=SC2016 # $INSTDIR is for NSIS to expand.
write_removal_list() {
    (cd "$1" && find . -mindepth 1 -depth -printf '%y %P\n') |
        sed -e 's|/|\\|g' -e 's|^f \(.*\)|Delete "$INSTDIR\\\1"|' -e 's|^d \(.*\)|RMDir "$INSTDIR\\\1"|' >"$2"
}

draw_setup_artwork() {
    local picture
    need_packages librsvg2-bin netpbm
    for picture in header side; do
        rsvg-convert "installer/windows/$picture.svg" | pngtopnm | ppmtobmp -quiet -bpp=24 >"$1/$picture.bmp"
    done
}

pack_windows() {
    local tree=$stage/windows/QueueScope
    need_packages nsis
    need_windows_libraries
    build windows-cross
    cp build/queuescope-source.tar.gz build-windows/
    add_windows_cupti build-windows/cupti
    cmake --install build-windows --strip --prefix "$tree" >/dev/null
    add_windows_notices "$tree/doc/licences"
    if [ -n "${QUEUESCOPE_SIGN:-}" ]; then
        # NVIDIA has signed its own.
        find "$tree" -not -path '*/cupti/*' \( -name '*.exe' -o -name '*.dll' \) -print0 | xargs -0 -n 1 "$QUEUESCOPE_SIGN"
    fi
    (cd "$stage/windows" && cmake -E tar cf "$root/dist/$name-windows-portable.zip" --format=zip QueueScope)
    write_removal_list "$tree" "$stage/windows/removals.nsh"
    draw_setup_artwork "$stage/windows"
    # The setup's page wants Windows' line ends, and a mark that says UTF-8.
    sed -e '1s/^/\xEF\xBB\xBF/' -e 's/\r*$/\r/' "$tree/cupti/NVIDIA-licence.txt" >"$stage/windows/NVIDIA-licence.txt"
    LC_ALL=C.UTF-8 makensis -V2 -WX -DARTWORK="$stage/windows" -DVERSION="$version" -DTREE="$tree" -DREMOVALS="$stage/windows/removals.nsh" \
        ${QUEUESCOPE_SIGN:+-DSIGN="$QUEUESCOPE_SIGN"} -DOUTPUT="$root/dist/$name-windows-setup.exe" installer/windows/setup.nsi
}

need_cuda
require_every_gpu_generation
need_packages dpkg-dev
build default
rm -rf "$stage" dist/queuescope[-_][0-9]*
mkdir -p "$stage" dist
pack_source
pack_linux
pack_windows
du -h dist/queuescope[-_][0-9]*
