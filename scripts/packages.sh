# shellcheck shell=bash
# Installing the Debian packages and the JDKs that the other scripts need. They source this file.

# Usage: need PACKAGE...
need() {
  local package missing=() sudo=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian: install the equivalents of $* yourself." >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing Debian packages: ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  local install=(apt-get install --yes --no-upgrade --no-install-recommends "${missing[@]}")
  "${sudo[@]}" apt-get update -qq >&2
  if [[ $("${install[@]}" --simulate) =~ Inst\ openjdk-[^\ ]*\ \[ ]]; then
    echo "That would upgrade the installed JDK. Install them yourself, then run this again." >&2
    return 1
  fi
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" -qq </dev/null >&2
}

releases=(17 21 25)
own_jdks=${XDG_CACHE_HOME:-$HOME/.cache}/demitasse-jdks

# Usage: is_jdk HOME [RELEASE]. With no release, any that demi runs on will do.
is_jdk() {
  local IFS='|'
  [[ -x $1/bin/javac ]] && grep -qsE "^JAVA_VERSION=\"(${2:-${releases[*]}})[.\"]" "$1/release"
}

# Usage: find_jdk [RELEASE [HOME...]]. Prints the home of a JDK, looking where demi does and then in the other homes.
find_jdk() {
  local home javac homes=("${JAVA_HOME:-}")
  while read -r javac; do
    homes+=("$(dirname "$(dirname "$(readlink -f "$javac")")")")
  done < <(type -ap javac)
  for home in "${homes[@]}" /usr/lib/jvm/* "${@:2}"; do
    # A Java home of demi's stands for the JDK that it links to.
    [[ ! -d $home/demi-jdk ]] || home=$(readlink -f "$home/demi-jdk")
    if is_jdk "$home" "${1:-}"; then
      echo "$home"
      return
    fi
  done
  return 1
}

# Usage: need_jdk RELEASE. Prints its home. One that the machine lacks comes from conda-forge.
need_jdk() {
  local prefix=$own_jdks/$1
  find_jdk "$1" "$prefix/lib/jvm" && return
  if ! command -v micromamba >/dev/null; then
    echo "The tests need a JDK $1: install one in /usr/lib/jvm, or install micromamba, and run this again." >&2
    return 1
  fi
  echo "Installing JDK $1 from conda-forge in $prefix" >&2
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "openjdk=$1" >&2
  find_jdk "$1" "$prefix/lib/jvm"
}

need_build_packages() {
  need g++ cmake ninja-build libasmjit-dev libspdlog-dev libffi-dev zlib1g-dev nlohmann-json3-dev libcli11-dev \
    libzydis-dev libzycore-dev libgtest-dev libgmock-dev libbenchmark-dev
  find_jdk >/dev/null || need default-jdk-headless
}

# Usage: configure PRESET. Sets `build` to the preset's folder.
configure() {
  build=build
  [[ $1 == release ]] || build=build-$1
  [[ -f $build/build.ninja ]] || JAVA_HOME=$(find_jdk) cmake --preset "$1" --log-level=WARNING >&2
}
