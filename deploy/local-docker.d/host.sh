# shellcheck shell=bash disable=SC2154
# Part of local-docker: the namespaces that play the engine's host. The run's cgroup is named after its state folder.

# Sets the environment of every client, so that none of the caller's settings leads to another engine.
configure_clients() {
  chmod 711 "$state"
  mkdir -p "$state"/{bin,client/cli-plugins}
  ln -s /usr/bin/docker "$tools"/bin/{docker-compose,llama-server} "$state/bin"
  ln -s "$tools/bin/docker-compose" "$state/client/cli-plugins"
  unset DOCKER_CONTEXT DOCKER_TLS DOCKER_TLS_VERIFY DOCKER_CERT_PATH DOCKER_API_VERSION
  export PATH=$state/bin:$PATH DOCKER_HOST=unix://$state/engine.sock DOCKER_CONFIG=$state/client
  export DOCKERD_LOG=$state/engine.log
}

# start_host ENGINE. In a session of its own, so that Ctrl-C leaves the engine to a command that is cleaning up.
start_host() {
  (cd / && exec setsid setpriv --pdeathsig KILL env --default-signal \
    unshare --mount --net --pid --mount-proc --kill-child "$self" internal boot "$1" "$state") \
    </dev/null &>"$DOCKERD_LOG" &
  keeper=$!
  if ! within 60 engine_settled || ended "$keeper"; then
    tail -n 20 "$DOCKERD_LOG" >&2
    die "the engine did not start"
  fi
  DOCKERD_PID=$(<"$state/engine.pid")
  export DOCKERD_PID
}

engine_settled() {
  ended "$keeper" || { [[ -S $state/engine.sock ]] && timeout 10 docker version; }
}

# ended PID, of a job of this shell. The id alone would not tell, since it may be reused.
ended() {
  [[ $'\n'$(jobs -pr)$'\n' != *$'\n'$1$'\n'* ]]
}

# boot ENGINE STATE: the first process of the namespaces. When it dies, the kernel ends all the others.
boot() {
  state=$2
  mount --make-rshared /
  # This also hides the machine's containerd, which dockerd would use in place of starting its own.
  mount -t tmpfs -o mode=755 host /run
  ln -s "$state/engine.sock" /run/docker.sock
  ip link set lo up
  "become_$1" &
  echo $! >"$state/engine.pid"
  # An engine that fails to start ends the host. One that a test kills leaves it, and the containers, running.
  wait $! || [[ -f $state/ready ]]
  while true; do sleep 1d || true; done
}

# Runs a command and returns its status. After a signal, which it is passed, it has 10 s to end.
run_on_host() {
  local signal signalled='' entering
  touch "$state/ready"
  # The shell between stays outside the PID namespace, and outlives a signal to the whole process group. So it always
  # reports the command's status, and the namespace's end never waits for the machine's init to reap an orphan.
  # shellcheck disable=SC2016
  nsenter --target "$(pgrep --parent "$keeper")" --mount --net --pid --no-fork --wdns="$PWD" -- \
    bash -c 'trap "" HUP INT TERM; env --default-signal -- "$@" <&0 & wait $! 2>/dev/null' command "$@" <&0 &
  entering=$!
  for signal in HUP INT TERM; do
    # shellcheck disable=SC2064
    trap "signalled=$signal" "$signal"
  done
  wait "$entering" && return
  local status=$?
  if [[ -z $signalled ]] || ended "$entering"; then return "$status"; fi
  signal_child "$signalled" "$entering"
  within 10 ended "$entering" || signal_child KILL "$entering"
  wait "$entering"
}

# signal_child SIGNAL PID: signals the only child of a job, which would not pass the signal on.
signal_child() {
  local child
  if ! ended "$2" && child=$(pgrep --parent "$2"); then kill -s "$1" "$child" 2>/dev/null || true; fi
}

remove_host() {
  local folder
  trap '' HUP INT TERM
  if [[ -n ${keeper:-} ]]; then
    within 30 end_processes || echo "local-docker: some processes of $state did not end" >&2
  fi
  for folder in /sys/fs/cgroup/{,*/}"${state##*/}"; do
    if [[ -d $folder ]]; then
      within 10 find "$folder" -depth -type d -delete || echo "local-docker: $folder did not empty" >&2
    fi
  done
  rm -rf --one-file-system "$state"
}

end_processes() {
  local file
  signal_child KILL "$keeper"
  # Under cgroup v1, not even SIGKILL ends a paused container.
  while read -r file; do
    echo THAWED >"$file"
  done < <(find "/sys/fs/cgroup/freezer/${state##*/}" -name freezer.state)
  ended "$keeper"
}
