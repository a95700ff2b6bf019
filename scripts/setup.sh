#!/bin/sh
# Installs the project with its test tools into .venv, then prepares its kernels. Needs Python and Java.
# Does nothing if that has been done for the present sources.
set -eu
cd "$(dirname "$0")/.."

state=$(cat pyproject.toml constraints.txt semrel_spark/kernels/*.py | cksum)
[ "$(cat .venv/.state 2>/dev/null)" = "$state" ] && exit 0

echo "Setting up .venv; this takes a minute or two, once." >&2
[ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
if [ ! -x .venv/bin/uv ]; then
    .venv/bin/python -m ensurepip >/dev/null
    .venv/bin/python -m pip install --quiet --disable-pip-version-check uv
fi
.venv/bin/uv pip install --quiet --python .venv/bin/python --compile-bytecode \
    --constraints constraints.txt --editable '.[demo,wordnet,plot,benchmark]' --group dev
.venv/bin/python -m compileall -q semrel_spark
# Numba does not notice that a kernel's helper in another file has changed.
rm -f semrel_spark/kernels/__pycache__/*.nb[ic]
.venv/bin/semrel prepare
echo "$state" > .venv/.state
