#!/bin/sh
# Checks twinbench on this machine's GPU, through both APIs. Arguments go to the test program, as in -test.run=Backends.
set -eu
cd "$(dirname "$0")"
./twinbench devices
./hardware.test -gpu "$@"
if [ $# = 0 ] && python3 -c 'import numpy, scipy' 2>/dev/null; then
	python3 crosscheck.py ./twinbench
fi
