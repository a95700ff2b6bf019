#!/bin/sh
# Sets up if need be, and runs the demo.
set -eu
root=$(dirname "$0")/..
"$root/scripts/setup.sh"
exec "$root/.venv/bin/semrel" demo "$@"
