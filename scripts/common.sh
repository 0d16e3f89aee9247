# What ./run, ./test and .ci/run share. Nothing here changes the working directory.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
entt_prefix=$root/build/entt

say() { echo "inlay: $*" >&2; }

# install_packages GROUP...: installs those of the groups' packages that are missing. Where it
# cannot, it says so and goes on, since CMake skips whatever lacks a dependency.
install_packages() {
  command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || return 0
  local wanted present missing sudo=()
  wanted=$(awk -v groups=" $* " 'index(groups, " " $1 " ") { for (i = 2; i <= NF; ++i) print $i }' \
    "$root/scripts/packages.txt" | sort -u)
  present=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' $wanted 2>/dev/null |
    sed -n 's/^installed //p' | sort -u) || true
  missing=$(comm -23 <(echo "$wanted") <(echo "$present") | xargs)
  [[ -n $missing ]] || return 0

  say "installing $missing"
  ((EUID == 0)) || sudo=(sudo)
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  "${apt[@]}" update </dev/null >&2 || true
  "${apt[@]}" install -y --no-install-recommends $missing </dev/null >&2 ||
    say "could not install them. As root, run: apt-get install $missing"
}

# Debian has no EnTT, which the benchmark compares with.
install_entt() {
  [[ ! -e $entt_prefix/include/entt/entt.hpp ]] && command -v micromamba >/dev/null || return 0
  say "installing EnTT 3.16 from conda-forge into build/entt"
  micromamba create -y -q -p "$entt_prefix" --override-channels -c conda-forge --no-deps \
    'entt=3.16' </dev/null >&2 || say "could not install EnTT; the benchmark will run without it"
}

# install_conda_program NAME VERSION: one that Debian lacks, into build/NAME. Afterwards it is on PATH.
install_conda_program() {
  PATH=$root/build/$1/bin:$PATH
  if [[ ! -e $root/build/$1/bin/$1 ]] && command -v micromamba >/dev/null; then
    say "installing $1 $2 from conda-forge into build/$1"
    micromamba create -y -q -p "$root/build/$1" --override-channels -c conda-forge "$1=$2" </dev/null >&2
  fi
  command -v "$1" >/dev/null || { say "$1 is missing. Install it, or micromamba"; return 1; }
}

# install_node_package NAME VERSION: into build/node/NAME, for work on the inspector's page.
install_node_package() {
  [[ ! -e $root/build/node/$1/node_modules/$1 ]] || return 0
  command -v npm >/dev/null || install_packages node
  say "installing $1 $2 from npm into build/node"
  npm install --prefix "$root/build/node/$1" --no-audit --no-fund --silent "$1@$2" </dev/null >&2 ||
    say "could not install $1"
}

# The interpreter that the Python package is built for. The first on PATH may not see Debian's packages.
find_python() {
  if [[ -n ${PYTHON-} ]]; then
    command -v "$PYTHON" || echo "$PYTHON"
  elif [[ -e /etc/debian_version ]]; then
    echo /usr/bin/python3
  else
    command -v python3 || echo python3
  fi
}

# configure FOLDER CMAKE_ARGUMENT...: runs CMake unless it already ran with all the same inputs.
configure() {
  local folder=$1 inputs
  shift
  set -- "-DPython_EXECUTABLE=$(find_python)" --no-warn-unused-cli "$@"
  inputs=$(
    echo "$root" "$@" "${CMAKE_PREFIX_PATH-}"
    ls -d "$entt_prefix/include/entt" 2>/dev/null
    cksum /var/lib/dpkg/status 2>/dev/null
    true
  )
  [[ -e $folder/inputs && $(<"$folder/inputs") == "$inputs" ]] && return
  # Afresh, because CMake's cache remembers where packages were, and that they were missing.
  rm -f "$folder/inputs" "$folder/CMakeCache.txt"
  cmake -S "$root" -B "$folder" -G Ninja "-DCMAKE_PREFIX_PATH=$entt_prefix" "$@" >&2 || return
  echo "$inputs" >"$folder/inputs"
}
