package io.wakeline.platform.kubernetes.service;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.InstallationId;
import io.wakeline.platform.kubernetes.api.SlimInformer;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.PodView;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * One of Wakeline's EndpointSlices, which is also the record of the ports that it has given to a Service.
 *
 * @param ports the interceptors' port for each of the Service's port names
 */
record ManagedSlice(
        ObjectRef service,
        String serviceUid,
        String family,
        Map<String, Integer> ports,
        Set<Endpoint> endpoints,
        Optional<Stored> stored) {
    static final String SERVICE_NAME = "kubernetes.io/service-name";

    /**
     * An interceptor that listens on the ports. Cloud load balancers and meshes skip an address with no {@code targetRef}.
     *
     * @param pod its name; empty, like {@code uid}, in a slice that the release wrote
     */
    record Endpoint(InetAddress ip, String node, String pod, String uid) {
        static Endpoint of(InetAddress ip, io.fabric8.kubernetes.api.model.discovery.v1.Endpoint stored) {
            ObjectReference pod = Objects.requireNonNullElseGet(stored.getTargetRef(), ObjectReference::new);
            return new Endpoint(
                    ip,
                    Objects.toString(stored.getNodeName(), ""),
                    Objects.toString(pod.getName(), ""),
                    Objects.toString(pod.getUid(), ""));
        }

        /** Whether this is the other, or may be as far as the release has recorded. */
        boolean matches(Endpoint other) {
            return equals(other) || (uid.isEmpty() && ip.equals(other.ip) && node.equals(other.node));
        }

        private JsonObject json(InstallationId installation) {
            JsonObject json = JsonObject.of(
                    "addresses", JsonArray.of(canonical(ip)),
                    "nodeName", node.isEmpty() ? null : node,
                    "conditions", JsonObject.of("ready", true, "serving", true, "terminating", false));
            return pod.isEmpty()
                    ? json
                    : json.put(
                            "targetRef",
                            JsonObject.of(
                                    "kind", "Pod", "namespace", installation.namespace(), "name", pod, "uid", uid));
        }
    }

    /** What the API server adds. */
    record Stored(String name, long version, String created) {}

    static ManagedSlice of(EndpointSlice slice) {
        ObjectMeta metadata = slice.getMetadata();
        Map<String, Integer> ports = new HashMap<>();
        Objects.requireNonNullElse(
                        slice.getPorts(), List.<io.fabric8.kubernetes.api.model.discovery.v1.EndpointPort>of())
                .stream()
                .filter(port -> port.getPort() != null)
                .forEach(port -> ports.put(Objects.toString(port.getName(), ""), port.getPort()));
        Set<Endpoint> endpoints = new HashSet<>();
        if (slice.getEndpoints() != null && !slice.getAddressType().equals("FQDN")) {
            slice.getEndpoints()
                    .forEach(endpoint -> PodView.address(endpoint.getAddresses().get(0))
                            .ifPresent(ip -> endpoints.add(Endpoint.of(ip, endpoint))));
        }
        return new ManagedSlice(
                new ObjectRef(
                        ObjectRef.Kind.SERVICE,
                        metadata.getNamespace(),
                        metadata.getLabels().getOrDefault(SERVICE_NAME, "")),
                metadata.getOwnerReferences().stream()
                        .map(owner -> owner.getUid())
                        .findFirst()
                        .orElse(""),
                slice.getAddressType(),
                ports,
                endpoints,
                Optional.of(
                        new Stored(metadata.getName(), SlimInformer.version(slice), metadata.getCreationTimestamp())));
    }

    static String all(String namespace) {
        return "/apis/discovery.k8s.io/v1/namespaces/" + namespace + "/endpointslices";
    }

    static String name(ObjectRef service, String family) {
        return service.name() + "-wakeline-" + family.toLowerCase(Locale.ROOT);
    }

    String path() {
        return all(service.namespace()) + "/" + stored.map(Stored::name).orElse(name(service, family));
    }

    JsonObject json(InstallationId installation) {
        JsonObject metadata = new JsonObject()
                .put("name", name(service, family))
                .put(
                        "labels",
                        JsonObject.of(
                                SERVICE_NAME,
                                service.name(),
                                "endpointslice.kubernetes.io/managed-by",
                                "wakeline.io",
                                InstallationId.INSTALLATION,
                                installation.name()))
                .put(
                        "ownerReferences",
                        JsonArray.of(JsonObject.of(
                                "apiVersion", "v1", "kind", "Service", "name", service.name(), "uid", serviceUid)));
        stored.ifPresent(one -> metadata.put("resourceVersion", Long.toString(one.version())));
        return new JsonObject()
                .put("metadata", metadata)
                .put("addressType", family)
                .put(
                        "ports",
                        new JsonArray(ports.entrySet().stream()
                                .map(port -> JsonObject.of(
                                        "name", port.getKey(), "port", port.getValue(), "protocol", "TCP"))
                                .toList()))
                .put(
                        "endpoints",
                        new JsonArray(endpoints.stream()
                                .map(one -> one.json(installation))
                                .toList()));
    }

    /** The API server wants IPv6 addresses in their short form (RFC 5952), which the JDK does not write. */
    static String canonical(InetAddress ip) {
        String text = ":" + ip.getHostAddress() + ":";
        for (int zeroes = 8; zeroes >= 2; zeroes--) {
            String run = ":" + "0:".repeat(zeroes);
            if (text.contains(run)) {
                text = text.replaceFirst(run, "::");
                break;
            }
        }
        return text.replaceAll("^:(?!:)|(?<!:):$", "");
    }
}
