# shellcheck shell=bash
# What the scripts in this folder share. They source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
jobs=$(getconf _NPROCESSORS_ONLN)
# Debian's packages for Python serve only Debian's own interpreter.
system_python=$(PATH=/usr/bin:$PATH command -v python3 || true)

build_packages=(g++ cmake ninja-build libboost-dev libboost-graph-dev libeigen3-dev libsundials-dev
  libsuitesparse-dev libflint-dev libpugixml-dev libfmt-dev libicu-dev libcli11-dev nlohmann-json3-dev
  librsvg2-2 fonts-dejavu-core)
command -v npm >/dev/null || build_packages+=(npm)
test_packages=(libgtest-dev libgmock-dev libopenmpi-dev openmpi-bin ngspice chromium graphviz
  libxml2-utils)

# Installs those of the given Debian packages that are missing. Elsewhere it only lists them.
need_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "galvo: this is not Debian, so nothing is installed. If a step fails, install your" \
      "system's equivalents of: $*" >&2
    return
  fi
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  local as_root=()
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "galvo: as root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "galvo: installing these packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --yes --no-install-recommends "${missing[@]}" >&2
}

# Makes a conda-forge environment in the build folder, unless it is there with these packages.
need_conda() {
  local prefix=$build/$1 wanted="${*:2}"
  [[ -f $prefix/.wanted && $(<"$prefix/.wanted") == "$wanted" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "galvo: this step takes $wanted from conda-forge. Install micromamba first." >&2
    return 1
  fi
  echo "galvo: installing these packages from conda-forge into $prefix: $wanted" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "${@:2}" >&2
  echo "$wanted" >"$prefix/.wanted"
}

# The interpreter with which the Python module is built, checked and tested.
python=$build/python/bin/python
need_python() {
  need_conda python python=3.11 ruff mypy numpy scipy scipy-stubs pandas pandas-stubs \
    matplotlib-base sympy pytest pybind11 scikit-build-core nbclient ipykernel pip
}

# OpenModelica needs the compilers of its own environment, so it is run through this.
omc=(micromamba run --prefix "$build/modelica" omc)
need_modelica() { need_conda modelica omcompiler; }

# Configures the build folder, passing on any arguments. A folder keeps the generator that it has.
configure() {
  local generator=()
  if [[ ! -f $build/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S "$root" -B "$build" "${generator[@]}" --log-level=WARNING "$@" >&2
}
