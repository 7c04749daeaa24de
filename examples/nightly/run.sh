#!/bin/sh
# Play the night of the Tuesday after a bank holiday again. `stipt run` would do this by itself at 05:00.
set -e
cd "$(dirname "$0")"
stipt trigger load --at 2026-05-26 --downstream 2>/dev/null
stipt run --once 2>/dev/null
stipt why report 2026-05-26 | grep "waiting for"

mkdir -p in
printf 'rent,900\nwages,4100\n' >in/BANK_20260526_0547.csv
until stipt logs report | grep -q delivered; do
    sleep 1
    stipt run --once 2>/dev/null
done
stipt logs report
