#!/usr/bin/env bash
# Tries the Linux packages in a bare Debian 12 root: first the .tar.gz, while there is no Qt, then the .deb.
set -euo pipefail
# shellcheck source=tests/packages/checks.sh
source "$(dirname "$0")/checks.sh"
need_packages debootstrap jq desktop-file-utils
need_cuda

bare=$work/root
trap 'as_root rm -rf --one-file-system "$work"' EXIT

if [ ! -f "$cache/bare-debian.tar" ]; then
    say "Making a bare Debian 12 root"
    as_root debootstrap --variant=minbase bookworm "$bare" "$(debian_mirror)" >/dev/null
    as_root tar -C "$bare" -cf "$cache/bare-debian.tar.part" .
    mv "$cache/bare-debian.tar.part" "$cache/bare-debian.tar"
else
    mkdir "$bare"
    as_root tar -C "$bare" -xf "$cache/bare-debian.tar"
fi
as_root cp /etc/resolv.conf /etc/hosts "$bare/etc/"

# The mount lives in a namespace of its own, so nothing stays mounted whatever happens.
inside() {
    as_root unshare --mount --pid --fork --mount-proc="$bare/proc" chroot "$bare" \
        /usr/bin/env -i HOME=/root PATH=/usr/sbin:/usr/bin LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive QT_QPA_PLATFORM=offscreen "$@"
}

window_stays_open() {
    local status=0
    inside timeout 3 "$1" /tmp/a.qscope 2>/dev/null || status=$?
    [ "$status" -eq 124 ]
}

try_programs() {
    local major
    check "$1 runs" inside "$1/queuescope" run --device sim:desktop --workload timer --launches 50 --force -o /tmp/a.qscope --csv /tmp/a.csv >/dev/null
    check "its CSV is right" holds_timer_run "$bare/tmp/a.csv"
    for major in 12 13; do
        check "its CUPTI $major loads" inside env "LD_PRELOAD=$1/../lib/queuescope/cupti/libcupti.so.$major" grep -q libcupti /proc/self/maps
    done
    check "its window opens" window_stays_open "$1/queuescope-gui"
}

runs_on_every_gpu() {
    local listing
    listing=$("$(dirname "$QUEUESCOPE_NVCC")/cuobjdump" --list-elf --list-ptx "$root/build/generated/qs_kernels.fatbin")
    grep -q 'sm_50.cubin' <<<"$listing" && grep -q 'sm_120.cubin' <<<"$listing" && grep -q 'sm_50.ptx' <<<"$listing"
}

check "the kernels reach from Maxwell to future GPUs" runs_on_every_gpu
as_root tar -C "$bare/opt" -xzf "$root/dist/queuescope-$version-linux-x86_64.tar.gz"
check "the root has no Qt" fails compgen -G "$bare/usr/lib/x86_64-linux-gnu/libQt*"
try_programs "/opt/queuescope-$version/bin"
check "the archive holds the documents" holds_documents "$bare/opt/queuescope-$version/share/doc/queuescope"

# As docs/shipping.md says, but with the stand-ins for the runtime and CUPTI.
example_ships_the_tap() (
    unpacked=$bare/opt/queuescope-$version
    mkdir -p "$work/product/queuescope"
    cd "$work/product"
    cp "$unpacked/lib/queuescope/queuescope-tap.so" queuescope/
    echo '{"chunk": "20ms"}' >queuescope/queuescope-steering.json
    "$QUEUESCOPE_NVCC" -std=c++17 -arch=compute_75 -I"$unpacked/share/doc/queuescope/include" -c "$unpacked/share/doc/queuescope/examples/ships_tap.cu" &&
        g++ ships_tap.o "$root/build/bin/stand-in/libcudart.so.12" -o ships_tap &&
        LD_LIBRARY_PATH=$root/build/bin/stand-in ./ships_tap &&
        json steering-status.json '.state == "active" and .split[0].launches == 1'
)
check "its example ships its tap" example_ships_the_tap

as_root cp "$root"/dist/queuescope_"$version"_*.deb "$bare/tmp/queuescope.deb"
inside apt-get update -qq
inside apt-get install -y -qq --no-install-recommends /tmp/queuescope.deb >/dev/null 2>&1
try_programs /usr/bin
check "the package holds the documents" holds_documents "$bare/usr/share/doc/queuescope"
check "the desktop entry is valid" desktop-file-validate "$bare/usr/share/applications/queuescope.desktop"
check "it opens recordings" grep -q 'qscope' "$bare/usr/share/mime/packages/queuescope.xml"
check "bash completes its commands" grep -q steer "$bare/usr/share/bash-completion/completions/queuescope"
check "the man page is there" test -s "$bare/usr/share/man/man1/queuescope.1"
summarise
