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
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One of Wakeline's EndpointSlices, which is also the record of the ports that it has given to a Service.
 *
 * @param takeover whether the Service has a selector
 * @param ports the interceptors' port for each of the Service's port names
 */
record ManagedSlice(
        ObjectRef service,
        String serviceUid,
        String family,
        boolean takeover,
        Map<String, Integer> ports,
        Set<Endpoint> endpoints,
        Optional<Stored> stored) {
    static final String SERVICE_NAME = "kubernetes.io/service-name";

    /**
     * An interceptor that listens on the ports. Cloud load balancers and meshes skip an address with no {@code targetRef}.
     *
     * @param pod its name; empty, like {@code uid}, in a slice that an older release wrote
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

        /** Whether this is the same pod. An older release recorded only the address and the node. */
        boolean matches(Endpoint other) {
            return equals(other) || (uid.isEmpty() && ip.equals(other.ip) && node.equals(other.node));
        }

        private JsonObject json(InstallationId installation) {
            JsonObject json = JsonObject.of(
                    "addresses", JsonArray.of(canonical(ip)),
                    "nodeName", node.isEmpty() ? null : node,
                    "conditions", JsonObject.of("ready", true, "serving", true, "terminating", false));
            JsonObject ref =
                    JsonObject.of("kind", "Pod", "namespace", installation.namespace(), "name", pod, "uid", uid);
            return pod.isEmpty() ? json : json.put("targetRef", ref);
        }
    }

    /** What the API server adds. */
    record Stored(String name, long version, String created) {}

    static ManagedSlice of(EndpointSlice slice) {
        ObjectMeta metadata = slice.getMetadata();
        Map<String, Integer> ports = new HashMap<>();
        Stream.ofNullable(slice.getPorts())
                .flatMap(List::stream)
                .filter(port -> port.getPort() != null)
                .forEach(port -> ports.put(Objects.toString(port.getName(), ""), port.getPort()));
        Set<Endpoint> endpoints = new HashSet<>();
        if (slice.getEndpoints() != null && !slice.getAddressType().equals("FQDN")) {
            slice.getEndpoints()
                    .forEach(endpoint -> PodView.address(endpoint.getAddresses().get(0))
                            .ifPresent(ip -> endpoints.add(Endpoint.of(ip, endpoint))));
        }
        String service = metadata.getLabels().getOrDefault(SERVICE_NAME, "");
        var owners = metadata.getOwnerReferences();
        return new ManagedSlice(
                new ObjectRef(ObjectRef.Kind.SERVICE, metadata.getNamespace(), service),
                owners.isEmpty() ? "" : owners.get(0).getUid(),
                slice.getAddressType(),
                metadata.getLabels().containsKey(WakelineLabels.TAKEOVER),
                ports,
                endpoints,
                Optional.of(
                        new Stored(metadata.getName(), SlimInformer.version(slice), metadata.getCreationTimestamp())));
    }

    static String name(ObjectRef service, String family) {
        return service.name() + "-wakeline-" + family.toLowerCase(Locale.ROOT);
    }

    String path() {
        return ObjectRef.Kind.ENDPOINT_SLICE.path(service.namespace()) + "/"
                + stored.map(Stored::name).orElse(name(service, family));
    }

    JsonObject json(InstallationId installation) {
        JsonObject labels = JsonObject.of(SERVICE_NAME, service.name())
                .put("endpointslice.kubernetes.io/managed-by", "wakeline.io")
                .put(InstallationId.INSTALLATION, installation.name());
        if (takeover) {
            labels.put(WakelineLabels.TAKEOVER, "true");
        }
        JsonObject owner =
                JsonObject.of("apiVersion", "v1", "kind", "Service", "name", service.name(), "uid", serviceUid);
        JsonObject metadata =
                JsonObject.of("name", name(service, family), "labels", labels, "ownerReferences", JsonArray.of(owner));
        stored.ifPresent(one -> metadata.put("resourceVersion", Long.toString(one.version())));
        List<JsonObject> portsJson = ports.entrySet().stream()
                .map(port -> JsonObject.of("name", port.getKey(), "port", port.getValue(), "protocol", "TCP"))
                .toList();
        List<JsonObject> endpointsJson =
                endpoints.stream().map(one -> one.json(installation)).toList();
        return JsonObject.of(
                "metadata", metadata, "addressType", family, "ports", portsJson, "endpoints", endpointsJson);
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
