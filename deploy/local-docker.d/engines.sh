# shellcheck shell=bash disable=SC2154
# Part of local-docker: how an engine is kept apart from the machine's own. These run inside the host's namespaces.

become_docker() {
  # dockerd writes a key there, whatever its data root is.
  mount --mkdir -t tmpfs host /etc/docker
  echo '{}' >"$state/daemon.json"
  # Nothing listens at that DNS address, so a name that is no container's fails at once.
  exec env --default-signal dockerd --config-file "$state/daemon.json" --host "$DOCKER_HOST" \
    --data-root "$state/data" --exec-root /run/docker --pidfile /run/docker.pid \
    --exec-opt native.cgroupdriver=cgroupfs --cgroup-parent "/${state##*/}" --dns 127.0.0.1 \
    --iptables=false --ip6tables=false --ip-masq=false --ip-forward=false
}

become_podman() {
  local path hierarchy
  # Podman keeps its locks, its networks and their leases there, whatever its storage root is.
  for path in /dev/shm /etc/cni/net.d /var/lib/{cni,containers}; do mount --mkdir -t tmpfs host "$path"; done
  # It has no setting for the parent of its cgroups, so it is shown the run's cgroup as the root.
  for hierarchy in $(findmnt --list --noheadings --types cgroup,cgroup2 --output TARGET); do
    path=$hierarchy/${state##*/}
    mkdir -p "$path"
    if [[ -f $path/cpuset.cpus ]]; then cp "$hierarchy"/cpuset.{cpus,mems} "$path"; fi
    echo "$BASHPID" >"$path/cgroup.procs"
    mount --bind "$path" "$hierarchy"
  done
  # Its default limits are higher than root may set on some machines.
  cat >"$state/containers.conf" <<CONF
[containers]
default_ulimits = ["nofile=$(ulimit -Hn):$(ulimit -Hn)", "nproc=4096:4096"]
log_driver = "k8s-file"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
init_path = "/usr/bin/docker-init"
runtime = "runc"
CONF
  exec env --default-signal CONTAINERS_CONF="$state/containers.conf" unshare --cgroup \
    podman --root "$state/data" --runroot /run/containers --tmpdir /run/libpod system service --time 0 "$DOCKER_HOST"
}
