#!/bin/sh
# Labels a survey as a Slurm job array. Every task is given all the tiles, and does its share.
#
#   sbatch --array=1-20 examples/survey.sbatch MODEL OUT_FOLDER TILE...
#
# If tasks fail or run out of time, submit the same line again: finished tiles are skipped.
#
#SBATCH --job-name=pcsem
#SBATCH --cpus-per-task=2
#SBATCH --mem=2G
#SBATCH --output=pcsem-%A-%a.log
set -eu

model=$1
out=$2
shift 2

shard=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / SLURM_ARRAY_TASK_STEP + 1))
exec "${PCSEM:-pcsem}" label --threads "$SLURM_CPUS_PER_TASK" \
    --shard "$shard/$SLURM_ARRAY_TASK_COUNT" -m "$model" -o "$out" "$@"
