# shellcheck shell=bash
# A Slurm cluster of two nodes on this machine. It needs root.

# enter_cluster SCRIPT [ARG...]: starts the script again with a loopback of its own, which
# nothing outside can reach, and in a process tree that ends with it.
enter_cluster() {
  [[ -n ${INVIVO_CLUSTER:-} ]] ||
    INVIVO_CLUSTER=1 exec unshare --net --uts --pid --kill-child --mount-proc "$@"
  hostname localhost
  ip link set lo up
  # getaddrinfo gives no address to a machine that has only 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
}

# start_cluster FOLDER
start_cluster() {
  local node
  rm -rf "$1"
  mkdir -p "$1"/{state,n1,n2}
  export SLURM_CONF=$1/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=invivo
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$1/munge.socket
StateSaveLocation=$1/state
SlurmctldPidFile=$1/slurmctld.pid
SlurmctldLogFile=$1/slurmctld.log
SlurmdSpoolDir=$1/%n
SlurmdPidFile=$1/%n.pid
SlurmdLogFile=$1/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=1
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=1
PartitionName=all Nodes=n1,n2 Default=YES
END
  mungekey --create --keyfile "$1/munge.key"
  munged --force --key-file "$1/munge.key" --socket "$1/munge.socket" \
    --pid-file "$1/munge.pid" --seed-file "$1/munge.seed" --log-file "$1/munge.log" 2>/dev/null
  slurmctld
  for node in n1 n2; do
    slurmd -N "$node"
  done
  await 60 has_idle_nodes
}

has_idle_nodes() { [[ $(sinfo --noheader --states=idle --format=%D) == 2 ]]; }

# await SECONDS COMMAND...: until it succeeds.
await() {
  local end=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < end)) || {
      echo "Waited $1 s in vain for: ${*:2}" >&2
      return 1
    }
    sleep 1
  done
}
