#!/bin/sh
# Starts a one-node Slurm of its own on loopback, runs a four-task array, cancels and
# resumes one task, and checks that the merged shards have the cases of one whole run.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
chmod 755 "$work"
cd "$work"
export PATH="$root/bin:$PATH:/usr/sbin" SLURM_CONF="$work/slurm.conf"
daemons=
# shellcheck disable=SC2086 # one word for each process
trap 'scancel --me 2>/dev/null || true; kill $daemons 2>/dev/null; wait; rm -rf "$work"' EXIT

await() {
	for _ in $(seq 1200); do
		if eval "$1" >/dev/null 2>&1; then return; fi
		sleep 0.1
	done
	echo "gave up waiting for: $1" >&2
	tail -n 20 ./*.log >&2
	exit 1
}

cat >slurm.conf <<CONF
ClusterName=twinbench
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/pgid
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
CONF
mkdir state spool
(umask 077 && head -c 128 /dev/urandom >munge.key)
munged --foreground --force --key-file=munge.key --socket="$work/munge.socket" --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" >munge.log 2>&1 &
daemons=$!
await '[ -S munge.socket ]'
slurmctld -D >slurmctld.log 2>&1 &
daemons="$daemons $!"
slurmd -D -N localhost >slurmd.log 2>&1 &
daemons="$daemons $!"
await 'sinfo -h -o %t | grep -x idle'

set -- triad --device cpu --size 1000..16000:1000 --local 64,128 --precision 0.001% --budget 150ms
job=$(sbatch --parsable "$root/examples/slurm/sweep.sbatch" "$@")
await '[ -s shard-2.csv ]'
scancel "${job}_2"
await '[ -z "$(squeue -h)" ]'
cancelled=$(wc -l <shard-2.csv)
twinbench merge shard-0.csv shard-1.csv shard-3.csv --out three.csv 2>&1 | grep 'missing shards: 2/4'

SHARD=2/4 sbatch --wait --array=2 "$root/examples/slurm/sweep.sbatch" "$@"
[ "$(wc -l <shard-2.csv)" -gt "$cancelled" ] || { echo "task 2 had ended before it was cancelled" >&2 && exit 1; }
twinbench merge shard-?.csv --out merged.csv
twinbench run "$@" --out whole.csv >/dev/null 2>&1
for file in merged whole; do cut -d, -f1-10 $file.csv | sort >$file.cases; done
diff merged.cases whole.cases
echo "ok: task 2 was cancelled after $((cancelled - 1)) rows and resumed, and the shards hold the $(($(wc -l <whole.cases) - 1)) rows of one whole run"
