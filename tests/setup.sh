#!/bin/sh
# Fetches the real clients and ccusage, which the tests drive, unless they are there.
set -eu
cd "$(dirname "$0")/clients"

if ! cmp -s package-lock.json node_modules/installed-lock.json; then
  npm ci --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/installed-lock.json
fi
