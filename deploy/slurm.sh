#!/usr/bin/env bash
#SBATCH --job-name=reckon
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#
# sbatch deploy/slurm.sh JOB.yaml --model-dir DIR [more options of reckon train]
#
# The first node runs the chief, and each other node a worker. The first $SERVERS nodes also run a parameter server,
# on $PORT. `reckon`, the job, its data and DIR must be at the same paths on all of them.
set -euo pipefail

arguments=("$@")
servers=${SERVERS:-1}
port=${PORT:-$((20000 + SLURM_JOB_ID % 10000))}
mapfile -t nodes < <(scontrol show hostnames "$SLURM_JOB_NODELIST")
if ((servers > ${#nodes[@]})); then
  echo "error: SERVERS is $servers, and the job has ${#nodes[@]} nodes. Lower it, or raise --nodes." >&2
  exit 2
fi
RECKON_CLUSTER_TOKEN=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
export RECKON_CLUSTER_TOKEN

# addresses PORT NODE...: prints them as a JSON list.
addresses() {
  local node list=
  for node in "${@:2}"; do list+=${list:+, }\"$node:$1\"; done
  echo "[$list]"
}

# A trainer's address is listened on only if SERVERS is 0, and then only the chief's.
cluster="\"chief\": $(addresses $((port + 1)) "${nodes[0]}"), \"worker\": $(addresses $((port + 1)) "${nodes[@]:1}")"
cluster+=", \"ps\": $(addresses "$port" "${nodes[@]:0:servers}")"

# task TYPE INDEX NODE: runs it, and twice more if it is killed (137) or loses a peer (138).
task() {
  local code
  for _ in 1 2 3; do
    code=0
    TF_CONFIG="{\"cluster\": {$cluster}, \"task\": {\"type\": \"$1\", \"index\": $2}}" \
      srun --overlap --nodes=1 --ntasks=1 --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --nodelist="$3" --export=ALL \
      reckon train "${arguments[@]}" 2> >(sed -u "s/^/[$1 $2] /" >&2) || code=$?
    ((code == 137 || code == 138)) || break
  done
  return "$code"
}

for ((i = 0; i < servers; i++)); do task ps "$i" "${nodes[i]}" & done
for ((i = 1; i < ${#nodes[@]}; i++)); do task worker $((i - 1)) "${nodes[i]}" & done
# If the chief fails, the script ends with its code, and Slurm stops the others.
task chief 0 "${nodes[0]}"
wait
