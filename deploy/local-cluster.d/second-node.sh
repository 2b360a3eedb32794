# shellcheck shell=bash disable=SC2154
# Part of local-cluster: a second node, on demand. Its namespaces are made from inside the first's, so that it ends with
# the cluster and tests can reach it. A veth pair, named "nodes" at both ends, is all that joins the two networks.

# for_second FUNCTION...: calls it on the first node, acting on the second. There, "$self" run leads to the second.
for_second() {
  node_pid >/dev/null || die "the cluster is not up"
  "$self" run env CLUSTER_NODE=second CLUSTER_CGROUP="$(<"$state/cgroup")" "$self" unlocked "$@"
}

add_node() {
  local part
  if node_pid >/dev/null && [[ -f $node_state/ready ]]; then return; fi
  remove_node
  mkdir -p "$node_state" "$logs"
  (umask 077 && configure_node)
  cat >>"$node_state/kubelet.yaml" <<YAML
registerWithTaints: [{key: local-cluster/second, effect: NoSchedule}]
# So that it is soon Ready again after a cut.
nodeStatusUpdateFrequency: 1s
YAML
  make_cgroup
  start_node
  ip link add nodes type veth peer name nodes netns "$(node_pid)"
  link_commands 1 2 "$NODE" "$NODE6" "$SECOND_PODS" "$SECOND_PODS6" | ip -batch -
  link_commands 2 1 "$SECOND" "$SECOND6" "$PODS" "$PODS6" | "$self" run ip -batch -
  "$self" start containerd
  eventually containerd "$self" run ctr version
  copy_images
  for part in kubelet proxy; do "$self" start "$part"; done
  eventually "the second kubelet" second_takes_pods
  touch "$node_state/ready"
  echo "local-cluster: added the node $node after $SECONDS s, with its logs in $logs" >&2
}

# link_commands THIS_END OTHER_END ADDRESS ADDRESS6 OTHER_PODS OTHER_PODS6
link_commands() {
  cat <<IP
address add fe80::$1/64 dev nodes nodad
link set nodes up
route add $5 via inet6 fe80::$2 dev nodes src $3
route add $6 via fe80::$2 dev nodes src $4
IP
}

# They are left packed, and containerd unpacks each when a pod first needs it.
copy_images() {
  ctr --namespace k8s.io images list --quiet | grep -v ^sha256: | xargs ctr --namespace k8s.io images export - |
    "$self" run ctr --namespace k8s.io images import --no-unpack - >/dev/null
}

# A new node has further taints, until the node controller has seen it Ready.
second_takes_pods() {
  local fields='{.status.conditions[?(@.type=="Ready")].status} {.spec.taints[*].key}'
  [[ $(kubectl get "node/$node" --output="jsonpath=$fields") == "True local-cluster/second" ]]
}

remove_node() {
  [[ -d $node_state ]] || return 0
  # The kernel would delete it with the namespace, but only some time later.
  if ip link show nodes &>/dev/null; then ip link delete nodes; fi
  end_node "$cgroup"
  link_rule --delete
  kubectl delete "node/$node" --ignore-not-found >/dev/null
  kubectl delete pods --all-namespaces --field-selector="spec.nodeName=$node" --force --grace-period=0 &>/dev/null
  rm -rf --one-file-system "$node_state"
}

# Each end drops what arrives, so that a sender hears nothing, as when a machine is lost.
cut_node() {
  "$self" run "$self" unlocked link_rule --insert
  link_rule --insert
}

mend_node() {
  "$self" run "$self" unlocked link_rule --delete
  link_rule --delete
}

# link_rule --insert|--delete: does nothing if that is done already.
link_rule() {
  local program wanted rule=(PREROUTING --wait --table raw --in-interface nodes --jump DROP)
  for program in iptables ip6tables; do
    if "$program" --check "${rule[@]}" 2>/dev/null; then wanted=--delete; else wanted=--insert; fi
    if [[ $1 == "$wanted" ]]; then "$program" "$1" "${rule[@]}"; fi
  done
}
