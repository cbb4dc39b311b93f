#!/bin/sh
# Runs the tests of the concurrent packages under the race detector, and a few quick ones that run kernels.
# Usage: race.sh [FLAGS of go test]
set -eu
cd "$(dirname "$0")/.."

# The detector needs cgo. A worker process must end at a race, or its parent's test would never learn of it.
export CGO_ENABLED=1 GORACE=halt_on_error=1

go test -race "$@" ./backend ./bench/... ./check/... ./internal/... ./results/... ./tune/... ./workload/manifest/...

# Between them these use a driver, the runner in and out of process, and a worker's crash and output.
hardware='
	TestBackends
	TestRunInThisProcess
	TestParityAndRatio
	TestWhatKernelsPrintIsRelayed
	TestACrashThatAnEarlierCaseCausedIsNotBlamed
	TestThrottlingAndOtherUsersAreFlagged
'
pattern=
for name in $hardware; do
	grep -q "^func $name(" test/hardware/*_test.go || {
		echo "$0 names $name, which test/hardware does not have." >&2
		exit 1
	}
	pattern="$pattern|^$name\$"
done
go test -race "$@" -run "${pattern#|}" ./test/hardware
