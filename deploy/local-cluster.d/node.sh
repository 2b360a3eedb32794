# shellcheck shell=bash disable=SC2154
# Part of local-cluster: the namespaces of one node, and the parts that run in them.

start_node() {
  (cd / && exec setsid unshare --mount --net --pid --uts --mount-proc --kill-child "$self" boot) \
    </dev/null &>"$logs/node.log" &
  echo $! >"$node_state/keeper.pid"
  eventually "the node" node_pid
}

# Ends all that runs on the node, and deletes this cgroup.
end_node() {
  local pid folder
  if pid=$(node_pid); then
    kill -KILL "$pid"
    eventually "the node to end" test ! -d "/proc/$pid"
  fi
  for folder in /sys/fs/cgroup/{,*/}"$1"; do
    if [[ -d $folder ]]; then eventually "$folder to empty" find "$folder" -depth -type d -delete; fi
  done
}

# The first process of the node's namespaces. When it dies, the kernel ends all the others.
boot() {
  local path
  hostname "$node"
  mount --make-rshared /
  for path in /run /var/lib/kubelet /var/lib/cni /var/log/containers; do mount --mkdir -t tmpfs node "$path"; done
  # No namespace covers these, and the kubelet overwrites them. It gets decoys.
  for path in /proc/sys/{vm/{overcommit_memory,panic_on_oom},kernel/{panic,panic_on_oops,keys/root_max{keys,bytes}}}; do
    if [[ -f $path ]]; then
      cp "$path" "/run/decoy-${path##*/}"
      mount --bind "/run/decoy-${path##*/}" "$path"
    fi
  done
  # Duplicate address detection would keep each new IPv6 address unusable for a second or two.
  sysctl -q net.ipv6.conf.{all,default}.accept_dad=0 net.ipv6.conf.all.forwarding=1 net.ipv4.ip_forward=1 \
    net.bridge.bridge-nf-call-{iptables,ip6tables}=1
  # A bridge with no address of its own takes that of a port, and changes it as pods come and go.
  ip -batch - <<IP
link set lo up
link add pods address 02:77:61:6b:65:01 type bridge mcast_snooping 0
address add $address/${pods#*/} dev pods
address add $address6/${pods6#*/} dev pods nodad
link set pods up
route add $SERVICES dev pods
route add $SERVICES6 dev pods
IP
  readlink /proc/self/ns/pid >"$node_state/pid-namespace"
  while true; do sleep 1d || true; done
}

on_node() {
  [[ -s $node_state/pid-namespace && $(readlink /proc/self/ns/pid) == "$(<"$node_state/pid-namespace")" ]]
}

node_pid() {
  local pid
  if on_node; then echo 1 && return; fi
  [[ -s $node_state/pid-namespace ]] && pid=$(pgrep --parent "$(<"$node_state/keeper.pid")") &&
    [[ $(readlink "/proc/$pid/ns/pid") == "$(<"$node_state/pid-namespace")" ]] && echo "$pid"
}

run() {
  local pid
  if on_node; then exec "$@"; fi
  pid=$(node_pid) || die "the cluster is not up, or has no node '$node'"
  exec nsenter --target "$pid" --mount --net --pid --uts --wdns="$PWD" -- "$@"
}

# Becomes one part, on the node.
become() {
  local as_admin=(--kubeconfig "$KUBECONFIG") alone=(--leader-elect=false --secure-port=0)
  cd "$node_state" || exit
  echo $$ >"/run/$1.pid"
  case $1 in
    etcd) exec etcd --data-dir=etcd ;;
    containerd) exec containerd --config=containerd.toml ;;
    apiserver)
      exec kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address="$NODE" \
        --tls-cert-file=cert.pem --tls-private-key-file=key.pem --token-auth-file=users.csv --authorization-mode=RBAC \
        --service-account-{key,signing-key}-file=key.pem --service-account-issuer=https://kubernetes.default.svc \
        --service-cluster-ip-range="$SERVICES,$SERVICES6" --kubelet-preferred-address-types=InternalIP \
        --audit-policy-file=audit.yaml --audit-log-path="$CLUSTER_AUDIT_LOG" --audit-log-maxsize=10000
      ;;
    controllers)
      exec kube-controller-manager "${as_admin[@]}" "${alone[@]}" --kube-api-{qps,burst}=500 \
        --root-ca-file=cert.pem --service-account-private-key-file=key.pem --flex-volume-plugin-dir=/run/volumes
      ;;
    scheduler) exec kube-scheduler "${as_admin[@]}" "${alone[@]}" ;;
    kubelet)
      exec kubelet "${as_admin[@]}" --config=kubelet.yaml --node-ip="$address,$address6" \
        --volume-plugin-dir=/run/volumes
      ;;
    proxy)
      exec kube-proxy "${as_admin[@]}" --cluster-cidr="$ALL_PODS,$ALL_PODS6" --conntrack-max-per-core=0 \
        --oom-score-adj=0
      ;;
    dns) exec coredns -conf Corefile ;;
  esac
}

# switch start|stop PART, on the node.
switch() {
  local file=/run/${2:-}.pid
  [[ -n ${2:-} && " ${PARTS[*]} " == *" $2 "* ]] || die "name one of: ${PARTS[*]}"
  if [[ $1 == start ]]; then
    [[ ! -f $file ]] || die "$2 is running"
    setsid --fork "$self" become "$2" </dev/null &>>"$logs/$2.log"
    eventually "$2 to start" test -s "$file"
  else
    [[ -f $file ]] || die "$2 is not running"
    kill -KILL "$(<"$file")" || true
    eventually "$2 to end" test ! -d "/proc/$(<"$file")"
    rm "$file"
  fi
}
