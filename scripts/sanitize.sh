#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

say "ASan and UBSan"
build asan core-tests
# GCC 12's sanitizers crash at start-up on kernels that randomise addresses widely.
shards=$((8 * $(nproc)))
seq 0 $((shards - 1)) | GTEST_TOTAL_SHARDS=$shards xargs -P "$(nproc)" -I{} \
    env GTEST_SHARD_INDEX={} setarch -R build-asan/bin/core-tests --gtest_brief=1

# Only the engine is instrumented: Qt, which the other programs use, is not, and would raise false alarms.
say "TSan"
build tsan queuescope-engine stand-in-driver
build default end-to-end-tests
TSAN_OPTIONS=halt_on_error=1 QUEUESCOPE_TEST_BUILD=$root/build-tsan/bin \
    setarch -R build/bin/end-to-end-tests --gtest_brief=1 --gtest_filter='EngineThreads.*'
