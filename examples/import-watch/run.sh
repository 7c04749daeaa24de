#!/bin/sh
# Measure an import once. Then wait for the next one, with a deadline taken from that.
set -e
cd "$(dirname "$0")"
stipt measure --kind import -- ./import.sh 2
rm import.done

./import.sh 2 &
stipt watch --file import.done --every 500ms --kind import --requester importer --reply-to inbox:lead --wait
stipt inbox lead
