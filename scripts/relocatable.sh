# shellcheck shell=bash

# make_relocatable TREE: gives the programs in TREE/bin their own Qt and every other library but the C and C++ runtimes.
make_relocatable() {
    local tree=$1 plugins plugin library package
    need_packages patchelf
    plugins=$(qtpaths6 --query QT_INSTALL_PLUGINS)
    mkdir -p "$tree/lib" "$tree/plugins/platforms" "$tree/share/doc/queuescope/licences"
    for plugin in xcb offscreen; do
        cp "$plugins/platforms/libq$plugin.so" "$tree/plugins/platforms/"
    done
    printf '[Paths]\nPrefix = ..\nPlugins = plugins\n' >"$tree/bin/qt.conf"

    local programs
    mapfile -t programs < <(find "$tree/bin" -maxdepth 1 -type f -executable)
    for library in $(ldd "${programs[@]}" "$tree"/plugins/platforms/*.so | awk '$2 == "=>" { print $3 }' | sort -u |
        grep -vE '/lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so'); do
        cp -L "$library" "$tree/lib/"
        package=$(dpkg-query -S "*/x86_64-linux-gnu/$(basename "$library")" | sed -n '1s/:.*//p')
        {
            dpkg-query -W -f 'Built from the Debian source package ${source:Package} ${source:Version}.\n\n' "$package"
            cat "/usr/share/doc/$package/copyright"
        } >"$tree/share/doc/queuescope/licences/$package.txt"
    done
    # An RPATH, unlike a RUNPATH, also serves the libraries' own needs.
    # shellcheck disable=SC2016 # the loader expands $ORIGIN
    patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "${programs[@]}"
}
