#!/usr/bin/env bash
# Installs, tries and removes the Windows packages under Wine. Set QUEUESCOPE_TEST_PICTURES to keep screenshots.
set -euo pipefail
# shellcheck source=tests/packages/checks.sh
source "$(dirname "$0")/checks.sh"
need_packages wine wine64 xvfb xauth xdotool imagemagick fonts-liberation fonts-wine jq unzip procps

export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe=' LC_ALL=C.UTF-8
unset QT_QPA_PLATFORM QUEUESCOPE_HOME
Xvfb -displayfd 3 -screen 0 1366x768x24 -nolisten tcp 3>"$work/display" 2>/dev/null &
screen=$!
trap 'wineserver -k || true; kill "$screen"; rm -rf "$work"' EXIT
eventually test -s "$work/display"
DISPLAY=:$(cat "$work/display")
export DISPLAY
cd "$work"

setup=$root/dist/queuescope-$version-windows-setup.exe
built=$root/build-windows/bin
drive=$WINEPREFIX/drive_c
installed="$drive/Mes Programmés/Queue Scope"
state=$drive/users/$(id -un)/AppData/Local/QueueScope
drivers='HKLM\System\CurrentControlSet\Control\GraphicsDrivers'

# Wine needs somewhere to write, even when there is nothing to read.
quietly() { "$@" </dev/null >"$work/output" 2>&1; }
queuescope() { wine "$installed/queuescope.exe" "$@" </dev/null; }
picture() { [ -z "${QUEUESCOPE_TEST_PICTURES:-}" ] || import -window root "$QUEUESCOPE_TEST_PICTURES/$1.png"; }
window_named() { xdotool search --onlyvisible --name "$1" >/dev/null; }
press() { xdotool mousemove 600 400 search --onlyvisible --name "$1" windowfocus --sync key "$2"; }

# Every key and value, without the times at which keys were written, and without the display devices that Wine
# makes anew at each start.
registry() {
    wineserver -w
    cat "$WINEPREFIX"/{system,user}.reg | awk '/^\[/ { sub(/\] [0-9]+$/, "]"); key = $0; print key; next } /^["@]/ { print key, $0 }' |
        grep -viE '^\[System.*(\{4D36E96|DISPLAY)' | sort
}
registry_gains() { registry | diff registry-before - | grep '^[<>]' || true; }
keys_of_the_setup='^> \[Software\\\\(Microsoft.*CurrentVersion\\\\Uninstall|Classes(\]|\\\\(\.qscope|QueueScope\.Recording)))'
only_the_setups_entries() { ! registry_gains | grep -vE "$keys_of_the_setup"; }
registry_unchanged() { ! registry_gains | grep -vE '^> \[Software\\\\(Microsoft.*Uninstall|Classes)\]$'; }
files_left() { find "$drive" -ipath '*queue*scope*' -not -path "$state" -not -path "$state/unsaved*" -not -name mine.qscope -not -path "$installed" | grep .; }
unsaved_run_exists() { compgen -G "$state/unsaved/*.qscope" >/dev/null; }
unsaved_run_is_sealed() { unsaved_run_exists && ! compgen -G "$state/unsaved/*.qscope-wal" >/dev/null; }
# Wine's tasklist lists nothing.
engine_is_running() { pgrep -f 'Queue Scope.queuescope-engine' >/dev/null; }
# NSIS wants /D last and unquoted, spaces and all.
install_silently() { quietly wine "$setup" /S '/D=C:\Mes' 'Programmés\Queue' 'Scope'; }

say "Preparing Wine"
quietly wine winecfg -v win10
wineserver -w
# Wine finishes its own set-up on its second start.
quietly wine winecfg -v win10
registry >registry-before

say "Setup"
check "the setup is under 20 MB" test "$(stat -c %s "$setup")" -lt 20000000
wine "$setup" </dev/null &
check "the setup shows its first page" eventually window_named 'QueueScope Setup'
sleep 1
picture setup
wineserver -k
check "it installs silently" install_silently
check "into a path with spaces and accents" test -f "$installed/queuescope-gui.exe"
check "with the documents" holds_documents "$installed/doc"
for entry in QueueScope 'QueueScope Check'; do
    check "with $entry in the Start menu" test -f "$drive/users/$(id -un)/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/$entry.lnk"
done
check "without the stand-in driver" fails compgen -G "$installed/nvcuda*"
check "it writes only its uninstall entry and its file type" only_the_setups_entries
check "the first is there" grep -qF 'Uninstall\\QueueScope' "$WINEPREFIX/user.reg"
check "and the second opens the window" grep -q 'Recording.*open.*queuescope-gui.exe.*%1' <(registry)

say "Command line"
check "a simulated run completes" quietly queuescope run --device sim:desktop --workload timer --chunk 2000µs --launches 50 \
    -o 'C:\Mes Programmés\Queue Scope\mine.qscope' --csv mesuré.csv
check "its CSV is right" holds_timer_run mesuré.csv
check "the Linux build opens its recording" quietly "$root/build/bin/queuescope" show "$installed/mine.qscope"
status=0
quietly queuescope run || status=$?
check "with no driver the exit code is 3" test "$status" -eq 3

say "Window"
wine "$installed/queuescope-gui.exe" </dev/null &
check "the window opens" eventually window_named '^QueueScope$'
starts() { press '^QueueScope$' F5 && sleep 2 && unsaved_run_exists; }
check "F5 starts a run" eventually starts
sleep 3
picture window-wine
press '^QueueScope$' Escape
check "Esc ends it" eventually unsaved_run_is_sealed
eventually window_named 'Unsaved run'
press 'Unsaved run' ctrl+q
check "the programs write nothing to the registry" only_the_setups_entries

say "Portable zip"
unzip -q "$root/dist/queuescope-$version-windows-portable.zip"
check "it runs where it is unpacked" quietly wine QueueScope/queuescope.exe run --device sim:laptop --workload timer --launches 50 --csv portable.csv
check "its CSV is right" holds_timer_run portable.csv

say "Upgrade and removal"
echo damaged >"$installed/queuescope.exe"
check "a second setup finds the first one's folder" quietly wine "$setup" /S
check "and replaces its files" quietly queuescope --version
check "and keeps the settings" test -f "$state/settings.ini"
quietly wine "$installed/uninstall-queuescope.exe" /S
# The uninstaller runs from a temporary copy, which the next start of the system removes.
wineserver -w
quietly wine cmd /c exit
check "uninstalling restores the registry" registry_unchanged
check "leaves no file of its own" fails files_left
check "and nothing in its folder but the user's" test "$(ls "$installed")" = mine.qscope
check "and keeps unsaved recordings" unsaved_run_exists

say "Tests"
check "the core's tests pass" wine "$built/core-tests.exe" --gtest_brief=1 --gtest_filter='-Damage.*' </dev/null
check "the window's tests pass" wine "$built/gui-tests.exe" --gtest_brief=1 --gtest_filter='Workbench.*:Window.ASavedRun*:Timeline.*:Finish.*' </dev/null
check "its file dialogs write nothing of Qt's to the registry" fails grep -q QtProject <(registry)

say "The client's round trip"
linux() { "$root/build/bin/queuescope" "$@"; }
check_is_saved() { compgen -G "$desktop/queuescope-check-*.qscope" >/dev/null && ! compgen -G "$desktop/*.qscope-wal" >/dev/null; }
check_has_begun() { press 'QueueScope Check' space && sleep 3 && compgen -G "$desktop/queuescope-check-*" >/dev/null; }

# round_trip CHUNK FILE: sends a kit with the setup, presses the button, and gets the file back.
round_trip() {
    jq ".chunk = $1" "$root/build/bin/examples/plan.json" >vendor/plan.json
    check "a kit is made" quietly linux kit vendor/plan.json download/kit --force
    check "the setup takes it along" quietly wine download/setup.exe /S '/D=C:\Client'
    wine 'C:\Client\queuescope-gui.exe' --device sim:laptop </dev/null &
    check "the one-button window opens" eventually window_named 'QueueScope Check'
    check "the button starts the check" eventually check_has_begun
    check "which saves one file" eventually check_is_saved
    sleep 1
    picture "check-wine-$2"
    wineserver -k
    mv "$desktop"/queuescope-check-*.qscope "$2.qscope"
    linux show "$2.qscope" --json >"$2.json"
}

desktop=$drive/users/$(id -un)/Desktop
rm -rf "$desktop" # Wine links it to the real one.
mkdir vendor download "$desktop"
cp "$root"/build/bin/examples/rows.* vendor/
cp "$setup" download/setup.exe
round_trip 5000 before
check "the Linux build reads at risk, with a size" json before.json '.verdict == "at-risk" and .advice.items > 0 and .advice.item_name == "rows"'
round_trip "$(jq .advice.items before.json)" after
check "and with that size, safe" json after.json '.verdict == "safe"'
linux compare before.qscope after.qscope --json >compared.json
check "the two compare" json compared.json '.rows[1].exposure.against_first == "better"'
quietly wine 'C:\Client\uninstall-queuescope.exe' /S
wineserver -w
check "uninstalling removes the kit too" test ! -e "$drive/Client"

say "Loading the driver"
install_silently
cp "$built/stand-in/nvcuda.dll" "$installed/"
check "a driver beside the program is not loaded" fails quietly queuescope info
mv "$installed/nvcuda.dll" "$drive/windows/system32/"
check "one in the system folder is" quietly queuescope run --workload timer --sync predictive --launches 50 --csv real.csv --json-out real.json
check "as a real device with the Windows limit" json real.json '.simulated == false and .limit_ms == 2000 and .outcome == "completed"'
check "its CSV is right" holds_timer_run real.csv
STAND_IN_CUDA_VERSION=11040 quietly queuescope run || true
check "an old driver is told the version needed" grep -q 'driver 525 or later' output

wine "$installed/queuescope.exe" run --sync blocking --duration 1h </dev/null >/dev/null &
check "a run starts an engine" eventually engine_is_running
quietly wine taskkill /f /im queuescope.exe
check "the engine ends with its parent" eventually fails engine_is_running

say "Watching"
quietly queuescope watch -- "$built/stand-in-program.exe" inject || true
check "the tap loads the CUPTI that came with it" grep -q 'cupti.cupti64_2025.2.1.dll' output
STAND_IN_CUDA_VERSION=13000 quietly queuescope watch -- "$built/stand-in-program.exe" inject || true
check "and with a newer driver the newer one" grep -q 'cupti.cupti64_2025.3.1.dll' output
check "NVIDIA's licence came too" test -s "$installed/cupti/NVIDIA-licence.txt"
check "and nothing of Microsoft's" fails grep -iE 'msvcp|vcruntime|microsoft' <(find "$installed" QueueScope -type f)
# Wine's own runtime is switched off. Microsoft's is used here as a vendor's would be, and goes into no package.
watch_without_runtime() {
    WINEDLLOVERRIDES="$WINEDLLOVERRIDES;msvcp140,vcruntime140,vcruntime140_1=n" quietly queuescope watch -- "$built/stand-in-program.exe" inject || true
}
watch_without_runtime
check "a PC without the Visual C++ runtime is told the download" grep -q 'vc_redist.x64.exe' output
CONDA_SUBDIR=win-64 need_conda vc-runtime vc14_runtime=14.44
mkdir "$installed/kit"
touch "$installed/kit/queuescope-kit.txt"
cp "$cache"/vc-runtime/{msvcp140,vcruntime140,vcruntime140_1}.dll "$installed/kit/"
watch_without_runtime
check "and a kit can bring it" grep -q 'cupti.cupti64_2025.2.1.dll' output
rm -r "$installed/kit"
rm "$installed"/cupti/cupti64_*.dll
echo damaged >"$installed/cupti/cupti64_2025.2.1.dll"
quietly queuescope watch -- "$built/stand-in-program.exe" inject || true
check "one that cannot be loaded is named as that" grep -q 'CUPTI was found, but' output

cp "$built"/stand-in/cupti64_*.dll "$installed/cupti/"
mkdir "$drive/MarkedFolder"
cp "$built/stand-in-faults.exe" "$built/stand-in/cudart64_12.dll" "$drive/MarkedFolder/"
# A busy machine really does starve the stand-in's GPU, so those findings come and go.
answer() {
    jq -c '[.verdict, .launches, (.findings[] | select(.id | test("gpu-starved|wake-up-cost|launch-bound") | not) |
        [.id, .where.call, .where.file, .where.line])]' "$1"
}
answers_as_on_linux() {
    quietly queuescope watch --limit 2s --force --json-out there.json -o there.qscope -- 'C:\MarkedFolder\stand-in-faults.exe' "$@" || true
    QUEUESCOPE_HOME=$work/home LD_LIBRARY_PATH=$root/build/bin/stand-in quietly linux watch --limit 2s --force --json-out here.json \
        -- "$root/build/bin/stand-in-faults" "$@" || true
    json there.json '.verdict != "cannot-tell"' && diff <(answer here.json) <(answer there.json)
}
# Each sleep costs Wine up to a millisecond of CPU, so on a fast bus the waits between copies could pass for spinning.
for fault in upload-wait free-wait query-spin one-thread copy-bound graph-culprit one-stall; do
    STAND_IN_DRIVER=slow-bus check "$fault gives the findings that it gives on Linux" answers_as_on_linux "$fault"
    check "and those have a line" json there.json '.findings[0].where.line > 0'
done
check "a healthy twin too" answers_as_on_linux upload-wait healthy
check "a program that ends just after its last kernel is judged" answers_as_on_linux ranges
check "its ranges are kept" grep -qa MarkedPicture there.qscope
check "and no path" fails grep -qaE 'MarkedFolder|tests.programs' there.qscope

say "Steering"
cp "$built/stand-in-steered.exe" "$built/steered.fatbin" "$drive/MarkedFolder/"
export STAND_IN_PROFILE=desktop STAND_IN_WATCHDOG_MS=2000
steered='C:\MarkedFolder\stand-in-steered.exe'
quietly wine "$steered" render 2500 || true
check "by itself, a program resets the simulated GPU" grep -q 'error 702' output
quietly queuescope steer --force --json-out steered.json -- "$steered" render 2500 || true
check "steered, it is safe and every block runs once" json steered.json '.verdict == "safe" and .watch.exit_code == 0'
jq -n --arg program "$steered" '{$program, steer: true, args: ["render", "2500"], shortcut_args: ["render", "2500", "it \u00e9nded well"]}' >steer.json
# Wine keeps a shortcut's target in the writer's code page only, and so cannot read one with an accent.
cp -r "$installed" "$drive/Plain Name"
quietly wine 'C:\Plain Name\queuescope.exe' check --plan steer.json --allow-watch --shortcut -o relief.qscope || true
shortcut="$desktop/stand-in-steered (with QueueScope).lnk"
check "a check makes the shortcut" test -f "$shortcut"
quietly timeout 60 wine start /unix "$shortcut" || true
check "from which it completes too" eventually test -f "$drive/MarkedFolder/it énded well"
unset STAND_IN_PROFILE STAND_IN_WATCHDOG_MS

say "Self-test"
cp "$built/stand-in/cudart64_12.dll" "$drive/windows/system32/"
self_test_says() { quietly queuescope selftest --force --json-out self.json || true; json self.json "$1"; }
check "it passes on the stand-ins" self_test_says .passed
STAND_IN_DRIVER=refuses-copies check "and names a part that is broken" self_test_says '.sentence | endswith("failed at: splitting.")'

say "Shipping the tap"
product="$drive/Produit Livré"
mkdir -p "$product/queuescope"
cp "$built"/{stand-in-shipping.exe,steered.fatbin} "$product/"
cp -r "$installed"/{queuescope-tap.dll,cupti} "$product/queuescope/"
check "the header was installed" cmp "$installed/doc/include/queuescope/status.h" "$root/core/tap/include/queuescope/status.h"
status_is() {
    rm -f steering-status.json
    quietly wine "$product/stand-in-shipping.exe" || true
    json steering-status.json "$1"
}
check "with no steering file, the defaults apply" status_is '.state == "active-with-defaults" and .split[0].kernel == "paint"'
echo '{"chunk": "soon"}' >"$product/queuescope/queuescope-steering.json"
check "so they do with a wrong one" status_is '.state == "active-with-defaults" and (.problem | contains("chunk"))'
echo '{"chunk": "20ms"}' >"$product/queuescope/queuescope-steering.json"
QUEUESCOPE_STATUS_FILE=asked.json check "a right one is in force" status_is '.state == "active" and .settings.chunk_ms == 20'
check "and the status file says the same" json asked.json '.state == "active" and .split[0].launches == 1'
STAND_IN_DRIVER=refuses-copies check "a kernel that is left whole is named" status_is '.left_whole[0].id == "ptx-refused"'
rm -r "$product/queuescope/cupti"
check "without CUPTI it is inactive" status_is '.state == "inactive" and (.problem | contains("CUPTI"))'
rm "$product/queuescope/queuescope-tap.dll"
check "and without the tap, not loaded" status_is '.state == "not-loaded"'

say "TDR values"
tdr_reads() { quietly queuescope info --force --json-out info.json && json info.json "$1"; }
set_value() { quietly wine reg add "$drivers" /f /v "$1" /t "$2" /d "$3"; }
check "absent" tdr_reads '.limit_ms == 2000 and .configured_limit_ms == null and .facts.tdr_delay.source == "assumed"'
for case in 0:1000 1:1000 60:2000; do
    set_value TdrDelay REG_DWORD "${case%:*}"
    check "TdrDelay ${case%:*}" tdr_reads ".limit_ms == ${case#*:} and .facts.tdr_delay.value == \"${case%:*} s\" and .facts.tdr_delay.source == \"read\""
done
for type in REG_SZ REG_QWORD; do
    set_value TdrDelay "$type" 1
    check "TdrDelay as $type" tdr_reads '.limit_ms == 2000 and (.facts.tdr_delay.value | contains("not as a DWORD"))'
done
set_value TdrLevel REG_DWORD 0
check "TdrLevel 0 removes no limit" tdr_reads '.limit_ms == 2000 and (.facts.tdr_level.value | contains("detection off"))'
set_value TdrLevel REG_DWORD 1
printf '%s\n' '{"program": "C:/windows/system32/cmd.exe", "args": ["/c", "mkdir", "C:\\started"]}' >watch.json
quietly queuescope check --plan watch.json --allow-watch -o level1.qscope || true
check "with TdrLevel 1 a check says why it watches nothing" grep -q 'set to crash at the first graphics timeout' output
check "and the program was not started" test ! -e "$drive/started"

quietly wine "$installed/uninstall-queuescope.exe" /S
wineserver -w
check "uninstalling removes the steering shortcut" test ! -e "$shortcut"
summarise
