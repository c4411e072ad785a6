#!/bin/sh
# Prints the path of a Python of the given version, such as 3.13: each bpy wheel runs on only one.
version=$1
fetched="$PWD/.venv/python-$version"

usable() {
  "$1" -c "import sys, venv; sys.exit('%d.%d' % sys.version_info[:2] != '$version')" 2>/dev/null
}

for python in "python$version" python3 python \
  "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python "$fetched/bin/python"; do
  if usable "$python"; then
    command -v "$python"
    exit
  fi
done

if command -v micromamba >/dev/null &&
  micromamba create --yes --quiet --prefix "$fetched" --channel conda-forge "python=$version" >&2; then
  echo "$fetched/bin/python"
  exit
fi

echo "Python $version is needed. Install it, or put python$version on the PATH." >&2
exit 1
