#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

say "ASan and UBSan"
build asan core-tests stand-in-steered
# GCC 12's sanitizers crash at start-up on kernels that randomise addresses widely.
shards=$((8 * $(nproc)))
seq 0 $((shards - 1)) | GTEST_TOTAL_SHARDS=$shards xargs -P "$(nproc)" -I{} \
    env GTEST_SHARD_INDEX={} setarch -R build-asan/bin/core-tests --gtest_brief=1

# Only the engine and the tap are instrumented: Qt, which the other programs use, is not, and would raise false alarms.
build default end-to-end-tests
sanitized_end_to_end() {
    QUEUESCOPE_TEST_BUILD=$root/build-$1/bin setarch -R build/bin/end-to-end-tests --gtest_brief=1 --gtest_filter="$2"
}
sanitized_end_to_end asan '*TheTapOfAnotherBuild*'

say "TSan"
build tsan queuescope-engine stand-in-steered
TSAN_OPTIONS=halt_on_error=1 sanitized_end_to_end tsan 'EngineThreads.*:*TheTapOfAnotherBuild*'
