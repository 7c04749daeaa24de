#!/bin/sh
echo "report for $STIPT_DATE, against $STIPT_PREVIOUS_DATE: $(awk -F, '{ sum += $2 } END { print sum }' "loaded/$STIPT_DATE.csv") in all"
