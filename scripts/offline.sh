#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback, where the system allows one.
# Slurm's lookups fail where 127.0.0.1 is the only address, hence the second.
set -euo pipefail
PATH="$PATH:/usr/sbin:/sbin"
for options in --net "--net --map-root-user"; do
  if unshare $options ip link set lo up 2> /dev/null; then
    exec unshare $options bash -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec "$@"' offline "$@"
  fi
done
exec "$@"
