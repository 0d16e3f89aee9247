#!/bin/bash
# usage: conan.sh CXX
# Makes the Conan package, and builds a program of each module against it. The dependencies are the
# system's, so nothing is downloaded.
source "$(dirname "$0")/consumer.sh"
export CONAN_HOME=$work/home CXX=$compiler
conan profile detect >/dev/null 2>&1
cat >profile <<END
include(default)
[settings]
compiler.cppstd=20
build_type=Debug
[conf]
tools.cmake.cmaketoolchain:generator=Ninja
[platform_requires]
pugixml/$(pkg-config --modversion pugixml)
zstd/$(pkg-config --modversion libzstd)
sqlite3/$(pkg-config --modversion sqlite3)
enet/$(pkg-config --modversion libenet)
libsodium/$(pkg-config --modversion libsodium)
libmicrohttpd/$(pkg-config --modversion libmicrohttpd)
nlohmann_json/$(pkg-config --modversion nlohmann_json)
rapidjson/$(pkg-config --modversion RapidJSON)
xxhash/$(pkg-config --modversion libxxhash)
END
conan create "$root" --no-remote --profile ./profile -vwarning
conan install "--requires=inlay/[*]" --no-remote --profile ./profile -vwarning \
  -g CMakeToolchain -g CMakeDeps --output-folder generated
build_all user -DWAY=package -DCMAKE_BUILD_TYPE=Debug "-DCMAKE_TOOLCHAIN_FILE=$work/generated/conan_toolchain.cmake"
grep -F "inlay_DIR:PATH=$CONAN_HOME/" user/CMakeCache.txt || fail "the package did not come from Conan"

echo "With inlay::io off, it has no dependencies"
conan graph info "$root" --no-remote -s compiler.cppstd=20 -o '&:io=False' -vwarning >/dev/null
