# shellcheck shell=bash
# Sourced by the tests that start mpiexec, whose path is in $MPIEXEC.

# Open MPI: any user may run it, with more ranks than cores, and its sockets stay on loopback.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_odls_base_sigkill_timeout=0
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp OMPI_MCA_oob_tcp_if_include=lo
# MPI itself does not free all that it allocates.
export ASAN_OPTIONS=detect_leaks=0

# on RANKS STATUS PROGRAM ARGS...: the job must end with STATUS, or with "failure" any but 0 and a
# timeout's. Its output goes to the files out and err.
on() {
  local ranks=$1 expected=$2 status=0
  shift 2
  timeout 200 "$MPIEXEC" -n "$ranks" "$@" >out 2>err </dev/null || status=$?
  if [[ $expected == failure ]] && ((status != 0 && status != 124)); then return; fi
  [[ $status == "$expected" ]] || fail "'$*' on $ranks ranks exited with $status, not $expected"
}
