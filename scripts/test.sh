#!/bin/sh
# Sets up if need be, and runs the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
scripts/setup.sh
exec .venv/bin/pytest "$@"
