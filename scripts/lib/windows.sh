# shellcheck shell=bash
# What the Windows build needs in order to be made and run on Linux. Needs common.sh and install.sh.
: "${tools:?}"

readonly MINGW=x86_64-w64-mingw32
readonly GIT_SOURCE=https://deb.debian.org/debian/pool/main/g/git/git_2.39.5.orig.tar.xz
readonly GIT_SOURCE_SHA256=c58da92c378df4a986ca33266897a7397e86c22ee266a284d8c2432c39066b59

install_wine() (
    lock wine
    if [ ! -x /usr/lib/wine/wine64 ] || ! has $MINGW-gcc || [ ! -f /usr/$MINGW/include/zlib.h ]; then
        debian_packages wine64 gcc-mingw-w64-x86-64 libz-mingw-w64-dev make xz-utils
    fi
    launcher bin/wine64 /usr/lib/wine/wine64
    launcher bin/wineserver /usr/lib/wine/wineserver
)

# No registry has Git for Windows, so git's own Windows port is compiled.
build_windows_git() {
    local source=$tools/windows/git-source
    rm -rf "$source"
    download "$1" "$source/git.tar.xz" || die "could not download git's source from $1."
    cd "$source" || exit
    echo "$GIT_SOURCE_SHA256  git.tar.xz" | sha256sum --check --quiet
    tar -xf git.tar.xz --strip-components=1
    # Windows ignores the case of a header's name, and Linux does not.
    sed -i -E 's/<(NTSecAPI|Psapi|tlHelp32)\.h>/\L&/' wrapper.c compat/win32/*.c
    # This test for a terminal crashes on a pipe that Wine has not made itself.
    sed -i 's/-DDETECT_MSYS_TTY//' config.mak.uname
    make --silent --jobs 2 git.exe uname_S=MINGW uname_R=3.0 MSYSTEM=MINGW64 CC=$MINGW-gcc AR=$MINGW-ar \
        RC="$MINGW-windres -O coff" CFLAGS=-w LDFLAGS=-static NO_CURL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 \
        NO_OPENSSL=1 USE_LIBPCRE= USE_NED_ALLOCATOR= prefix=/mingw64 >&2
    mv git.exe "$tools/windows/bin"
    rm -r "$source"
}

# Rust's standard library needs this library, and Wine 8 lacks it.
build_random_numbers() {
    $MINGW-gcc -shared -o "$tools/windows/bin/bcryptprimitives.dll" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return SystemFunction036(bytes, count); }
C
}

install_windows() {
    [ "$(uname -sm)" = "Linux x86_64" ] || skip "the Windows build is run only on x86-64 Linux."
    install_cross
    install_wine
    mkdir -p "$tools/windows/bin"
    conda_env windows-node --platform win-64 --no-deps nodejs=22.22.2
    once windows-git build_windows_git "$GIT_SOURCE"
    once windows-random build_random_numbers
}
