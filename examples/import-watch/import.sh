#!/bin/sh
# Stands in for a long import.
sleep "${1:-2}"
echo "4812 rows imported" > import.done
