# shellcheck shell=bash
# What the package tests share.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

# shellcheck disable=SC2034 # The scripts that source this use it.
work=$(mktemp -d)
passed=0

# check DESCRIPTION COMMAND...: ends the script unless the command succeeds.
check() {
    local description=$1
    shift
    "$@" || die "FAILED: $description"
    echo "ok: $description"
    passed=$((passed + 1))
}

# fails COMMAND...
fails() { ! "$@"; }

# eventually COMMAND...: tries for up to three minutes.
eventually() {
    for _ in $(seq 360); do
        "$@" && return 0
        sleep 0.5
    done
    return 1
}

# json FILE FILTER: whether the jq filter is true of the file.
json() { jq --exit-status "$2" "$1" >/dev/null; }

# holds_timer_run FILE: whether a CSV has 50 launches of 2 ms from the timer workload.
holds_timer_run() {
    awk -F, 'NR > 1 && $4 == "timer" && $6 == "done" && $10 > 1990 && $10 < 2010 { good++ } END { exit !(good == 50 && NR == 51) }' "$1"
}

# holds_documents FOLDER
holds_documents() {
    local file
    for file in README.md LICENSE NOTICES.md docs/window.md licences/GPL-3.txt; do
        [ -s "$1/$file" ] || return 1
    done
    tar -tzf "$1/queuescope-source.tar.gz" "queuescope-$version/CMakeLists.txt" >/dev/null
}

summarise() { echo "$passed passed, 0 failed"; }
