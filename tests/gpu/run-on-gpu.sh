#!/usr/bin/env bash
# Runs a program of the bundle against the first GPU, with the window offscreen. With no arguments it runs the on-GPU
# tests and the window's test. Set QUEUESCOPE_TEST_PICTURES to a folder to keep screenshots.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export PATH=$here/bin:$PATH FONTCONFIG_FILE=$here/fonts.conf QT_QPA_PLATFORM=offscreen QUEUESCOPE_TEST_DEVICE=cuda:0 LC_ALL=C.UTF-8
[ $# -eq 0 ] || exec "$@"
gpu-tests
"$here/bin/pausing-gpu-tests" # A test that ends CUDA starts the program again, by this path.
gui-tests --gtest_filter='Workbench.*:Programs.TheSliders*'
