#!/bin/sh
# Splits a sweep over a job array:
#     sbatch --gpus=1 sweep.sbatch triad --size 2^12..2^28
#     twinbench merge shard-*.csv --out all.csv
# To finish a task that was cancelled, name its shard, since an array of one no longer tells how many there are:
#     SHARD=2/4 sbatch --gpus=1 --array=2 sweep.sbatch triad --size 2^12..2^28
#SBATCH --job-name=twinbench
#SBATCH --array=0-3
#SBATCH --time=01:00:00
#SBATCH --output=twinbench-%A_%a.log
exec twinbench run "$@" --shard "${SHARD:-auto}" --out 'shard-{shard}.csv' --resume
