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
