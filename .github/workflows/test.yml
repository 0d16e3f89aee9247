name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ./test

  # The libraries and their tests. The tests labelled `builds` are shell scripts for g++ and clang.
  libraries:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: MSVC, os: windows-2022, triplet: x64-windows, options: ""}
          - {name: MSVC with DLLs, os: windows-2022, triplet: x64-windows, options: -DBUILD_SHARED_LIBS=ON}
          - {name: clang-cl, os: windows-2022, triplet: x64-windows, options: -T ClangCL}
          - {name: macOS, os: macos-15, triplet: arm64-osx, options: -DCMAKE_BUILD_TYPE=Release}
    defaults:
      run:
        shell: bash
    steps:
      # The tests compare committed files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: microsoft/vcpkg
          path: build/vcpkg
      - name: Install the tools that vcpkg builds libsodium and libmicrohttpd with
        if: runner.os == 'macOS'
        run: brew install autoconf autoconf-archive automake libtool
      - name: Configure
        run: |
          cmake -S . -B build/ci ${{ matrix.options }} -DINLAY_BUILD_PROGRAMS=OFF \
            -DCMAKE_TOOLCHAIN_FILE=build/vcpkg/scripts/buildsystems/vcpkg.cmake \
            -DVCPKG_TARGET_TRIPLET=${{ matrix.triplet }} -DVCPKG_MANIFEST_FEATURES=tests
      - name: Build, and fail if a module was skipped
        run: |
          cmake --build build/ci --config Release --parallel 3 --target inlay_net inlay_inspect
          cmake --build build/ci --config Release --parallel 3
      - run: ctest --test-dir build/ci -C Release -j 3 --output-on-failure --no-tests=error -LE builds
