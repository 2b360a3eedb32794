package io.wakeline.deploy;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodIP;
import java.util.List;

/** Named as Kubernetes spells them. */
enum IpFamily {
    IPv4,
    IPv6;

    String of(Pod pod) {
        return among(pod.getStatus().getPodIPs().stream().map(PodIP::getIp).toList());
    }

    String among(List<String> addresses) {
        return addresses.stream()
                .filter(address -> address.contains(":") == (this == IPv6))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no " + this + " address in " + addresses));
    }

    String iptables() {
        return this == IPv6 ? "ip6tables" : "iptables";
    }
}
