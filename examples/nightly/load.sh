#!/bin/sh
set -e
mkdir -p loaded
cp "$STIPT_FILE" "loaded/$STIPT_DATE.csv"
echo "loaded $(wc -l <"$STIPT_FILE" | tr -d ' ') payments"
