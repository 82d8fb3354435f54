# shellcheck shell=bash
# Builds the static Windows libraries from Debian's sources, once, into the build cache.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

windows_prefix=$cache/windows
windows_sources=$cache/windows-sources

# A private source list leaves the system's apt settings alone. Debian 13 has the Qt that matches the host tools.
private_apt() {
    local state=$windows_sources/apt
    apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/empty" \
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}

fetch_source() {
    local state=$windows_sources/apt mirror
    if [ ! -d "$state/lists" ] || [ -z "${source_lists_are_fresh:-}" ]; then
        mirror=$(debian_mirror)
        mkdir -p "$state"/{empty,lists/partial,cache}
        echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$state/sources.list"
        private_apt update
        source_lists_are_fresh=yes
    fi
    rm -rf "${windows_sources:?}/$1"
    mkdir -p "$windows_sources/$1"
    (cd "$windows_sources/$1" && private_apt source --download-only "$1" && dpkg-source -x ./*.dsc source >/dev/null 2>&1)
}

install_with_cmake() {
    cmake -S source -B build -G Ninja -DCMAKE_TOOLCHAIN_FILE="$windows_prefix/mingw.cmake" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_INSTALL_PREFIX="$windows_prefix" -DBUILD_TESTING=OFF "$@"
    cmake --build build --target install
}

build_qt6-base() {
    # Qt compiles its Gui module file by file on Windows, though only these two files clash in a batch.
    sed -i 's|set_target_properties(Gui PROPERTIES UNITY_BUILD OFF)|set_source_files_properties(rhi/qrhid3d12.cpp text/windows/qwindowsfontengine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)|' \
        source/src/gui/CMakeLists.txt
    # HarfBuzz's own single source builds five times as fast as its sixty.
    echo 'set_property(TARGET BundledHarfbuzz PROPERTY SOURCES src/harfbuzz.cc)' >>source/src/3rdparty/harfbuzz-ng/CMakeLists.txt
    mkdir build
    (cd build && ../source/configure -prefix "$windows_prefix" -xplatform win32-g++ \
        -device-option CROSS_COMPILE=x86_64-w64-mingw32- -qt-host-path "$cache/qt-host" \
        -release -optimize-size -static -static-runtime -unity-build -nomake examples -nomake tests \
        -no-opengl -no-dbus -no-openssl -no-icu -no-pkg-config -no-libjpeg -no-gif -no-freetype \
        -qt-zlib -qt-pcre -qt-libpng -qt-harfbuzz -qt-doubleconversion \
        -no-feature-{sql,xml,network,concurrent,vulkan,direct2d1_1,tabletevent,stack_clash_protection,printsupport,pdf,movie} \
        -no-feature-{mdiarea,calendarwidget,datetimeedit,dial,lcdnumber,wizard,columnview,toolbox,splashscreen,systemtrayicon} \
        -no-feature-{fontcombobox,fontdialog,colordialog,errormessage,keysequenceedit,datawidgetmapper,undocommand} \
        -no-feature-{textmarkdownreader,textmarkdownwriter,textodfwriter,itemmodeltester,sharedmemory,systemsemaphore} \
        -no-feature-{concatenatetables,transpose,identity}proxymodel -no-feature-{islamiccivil,jalali,hijri}calendar \
        -- -DCMAKE_TOOLCHAIN_FILE="$windows_prefix/mingw.cmake")
    cmake --build build --parallel "$(nproc)"
    cmake --install build
}

build_qcustomplot() {
    mkdir -p "$windows_prefix/src/qcustomplot"
    cp source/qcustomplot.{h,cpp} "$windows_prefix/src/qcustomplot/"
    sed -i 's|<QtPrintSupport/QtPrintSupport>|<QtWidgets/QtWidgets>|' "$windows_prefix/src/qcustomplot/qcustomplot.h"
}

build_sqlite3() {
    (cd source && ./configure && make sqlite3.c)
    x86_64-w64-mingw32-gcc -O2 -DSQLITE_OMIT_LOAD_EXTENSION -ffunction-sections -c source/sqlite3.c
    mkdir -p "$windows_prefix"/{lib,include}
    x86_64-w64-mingw32-ar rcs "$windows_prefix/lib/libsqlite3.a" sqlite3.o
    cp source/sqlite3.h "$windows_prefix/include/"
}

build_fmtlib() { install_with_cmake -DFMT_TEST=OFF -DFMT_DOC=OFF; }

build_libzstd() {
    install_with_cmake -S source/build/cmake -DZSTD_BUILD_SHARED=OFF -DZSTD_BUILD_PROGRAMS=OFF -DZSTD_LEGACY_SUPPORT=OFF \
        -DZSTD_MULTITHREAD_SUPPORT=OFF
}

build_zlib() {
    x86_64-w64-mingw32-gcc -O3 -D_LARGEFILE64_SOURCE -ffunction-sections -c source/*.c
    mkdir -p "$windows_prefix/lib"
    x86_64-w64-mingw32-ar rcs "$windows_prefix/lib/libz.a" ./*.o
    install -D -m 644 -t "$windows_prefix/include" source/{zlib,zconf}.h
    x86_64-w64-mingw32-gcc -O2 -DNOCRYPT -ffunction-sections -I source -c source/contrib/minizip/{zip,ioapi}.c
    x86_64-w64-mingw32-ar rcs "$windows_prefix/lib/libminizip.a" zip.o ioapi.o
    install -D -m 644 -t "$windows_prefix/include/minizip" source/contrib/minizip/{zip,ioapi}.h
}

build_lz4() { install_with_cmake -S source/build/cmake -DBUILD_SHARED_LIBS=OFF -DLZ4_BUILD_CLI=OFF; }

build_xxhash() { install -D -m 644 source/xxhash.h "$windows_prefix/include/xxhash.h"; }

build_qt6-charts() {
    "$windows_prefix/bin/qt-cmake" -S source -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DQT_UNITY_BUILD=ON
    cmake --build build --target install
}

# These come from the packages that the Linux build uses. Three are only headers, and GoogleTest's holds its source.
add_system_libraries() {
    local config
    cp -ru /usr/include/CLI /usr/include/nlohmann /usr/include/rapidjson "$windows_prefix/include/"
    for config in $(dpkg -L libcli11-dev nlohmann-json3-dev | grep '\.cmake$'); do
        install -D -p -m 644 "$config" "$windows_prefix/${config#/usr/}"
    done
    [ -f "$windows_prefix/lib/libgmock.a" ] && return 0
    mkdir -p "$windows_sources/googletest"
    (cd "$windows_sources/googletest" && ln -sfn /usr/src/googletest source && install_with_cmake) >"$windows_sources/googletest.log" 2>&1
}

need_windows_libraries() {
    need_packages dpkg-dev debian-archive-keyring make tcl-dev
    need_conda mingw gxx_impl_win-64=13.4
    need_conda qt-host qt6-main=6.8.2
    export QUEUESCOPE_MINGW=$cache/mingw QUEUESCOPE_WINDOWS_PREFIX=$windows_prefix
    PATH=$PATH:$cache/mingw/bin
    mkdir -p "$windows_prefix"/{recipes,notices}
    cp "$root/installer/windows/mingw.cmake" "$windows_prefix/"

    local package recipe
    for package in qt6-base qt6-charts qcustomplot sqlite3 fmtlib libzstd xxhash zlib lz4; do
        recipe=$(declare -f "build_$package")
        [ "$(cat "$windows_prefix/recipes/$package" 2>/dev/null)" = "$recipe" ] && continue
        say "Building $package for Windows (log: $windows_sources/$package.log)"
        fetch_source "$package"
        (
            unset CMAKE_CXX_COMPILER_LAUNCHER LIBRARY_PATH
            cd "$windows_sources/$package" || exit
            "build_$package"
            cp source/debian/copyright "$windows_prefix/notices/$package.txt"
            rm -rf source build
        ) >"$windows_sources/$package.log" 2>&1
        echo "$recipe" >"$windows_prefix/recipes/$package"
    done
    add_system_libraries
}
