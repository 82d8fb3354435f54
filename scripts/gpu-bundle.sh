#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=scripts/cupti.sh
source "$(dirname "$0")/cupti.sh"
# shellcheck source=scripts/relocatable.sh
source "$root/scripts/relocatable.sh"
cd "$root"

build default all generated-sm50
tree=build/stage/queuescope-gpu-bundle
rm -rf "$tree"
mkdir -p "$tree/fonts" dist
cp -r build/bin build/lib "$tree/"
rm -rf "$tree"/bin/{core-tests,property-tests,scheduler-tests,end-to-end-tests,pausing-tests,generate-kernels,stand-in*}
find "$tree/bin" -maxdepth 1 -type f -executable -not -name faults -not -name steered -exec strip {} +
add_linux_cupti "$tree/lib/queuescope/cupti"
make_relocatable "$tree"
cp /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold,Mono}.ttf "$tree/fonts/"
cp tests/gpu/{run-on-gpu.sh,fonts.conf} "$tree/"
tar -C build/stage -czf dist/queuescope-gpu-bundle.tar.gz queuescope-gpu-bundle
du -h dist/queuescope-gpu-bundle.tar.gz
