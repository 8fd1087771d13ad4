# shellcheck shell=bash
# Installing the Debian packages that the other scripts need. They source this file.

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

# Prints the home of a JDK 17, looking where demi does.
find_jdk() {
  local home javac
  javac=$(readlink -f "$(command -v javac)")
  for home in "${JAVA_HOME:-}" "${javac%/bin/javac}" /usr/lib/jvm/*; do
    if [[ -x $home/bin/javac ]] && grep -qs '^JAVA_VERSION="17[."]' "$home/release"; then
      echo "$home"
      return
    fi
  done
  return 1
}

need_build_packages() {
  need g++ cmake ninja-build libasmjit-dev libspdlog-dev libffi-dev zlib1g-dev nlohmann-json3-dev libcli11-dev \
    libzydis-dev libzycore-dev libgtest-dev libgmock-dev libbenchmark-dev
  find_jdk >/dev/null || need openjdk-17-jdk-headless
}

# Usage: configure PRESET. Sets `build` to the preset's folder.
configure() {
  build=build
  [[ $1 == release ]] || build=build-$1
  [[ -f $build/build.ninja ]] || JAVA_HOME=$(find_jdk) cmake --preset "$1" --log-level=WARNING >&2
}
