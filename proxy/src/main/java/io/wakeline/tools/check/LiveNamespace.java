package io.wakeline.tools.check;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ResourceName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;

/** What a check needs of one namespace of a cluster. */
public final class LiveNamespace {
    /** Without any of these, what is said of members and entries could be wrong. */
    private static final List<ObjectRef.Kind> REQUIRED = List.of(
            ObjectRef.Kind.DEPLOYMENT,
            ObjectRef.Kind.STATEFUL_SET,
            ObjectRef.Kind.SERVICE,
            ObjectRef.Kind.INGRESS,
            ObjectRef.Kind.of("HorizontalPodAutoscaler", "autoscaling/v2"));

    final String name;
    final List<Manifest> manifests = new ArrayList<>();
    final Map<ObjectRef, JsonObject> scales = new HashMap<>();

    /** What could not be checked, and why. */
    final List<String> warnings = new ArrayList<>();

    /** Wakeline's own Namespace, if it can be read. */
    Optional<Manifest> home = Optional.empty();

    private final ClusterReader cluster;

    private LiveNamespace(String name, ClusterReader cluster) {
        this.name = name;
        this.cluster = cluster;
    }

    /** {@code get} asks the API server for a path. Throws with a message for the user. */
    public static LiveNamespace read(
            Function<String, CompletionStage<ApiClient.Reply>> get, String name, CheckOptions options)
            throws IOException {
        LiveNamespace live = new LiveNamespace(name, new ClusterReader(get));
        live.manifests.add(
                live.namespace(name).orElseThrow(() -> new IOException("the cluster has no namespace " + name)));
        for (ObjectRef.Kind kind : REQUIRED) {
            live.manifests.addAll(live.cluster.list(kind, name, any -> true));
        }
        live.readFurtherKinds(options.kinds());
        try {
            live.home = live.namespace(options.home());
        } catch (ClusterReader.Refused e) {
            live.home = Optional.empty(); // A warning that depends on its labels says so.
        }
        return live;
    }

    private Optional<Manifest> namespace(String wanted) throws IOException {
        return cluster.read(ObjectRef.ofNamespace(wanted).path(), "read the namespace " + wanted)
                .map(object -> Manifest.onCluster(ObjectRef.Kind.NAMESPACE, object));
    }

    private void readFurtherKinds(List<ResourceName> listed) throws IOException {
        for (ResourceName kind : new LinkedHashSet<>(listed)) {
            if (ObjectRef.Kind.SCALE_TARGETS.stream().map(ResourceName::of).noneMatch(kind::equals)) {
                readListed(kind);
            }
        }
        for (ObjectRef.Kind kind :
                List.of(ObjectRef.Kind.DAEMON_SET, ObjectRef.Kind.ROLLOUT, ObjectRef.Kind.DEPLOYMENT_CONFIG)) {
            if (!listed.contains(ResourceName.of(kind))) {
                readOptional(ResourceName.of(kind), "which of them are left alone", any -> true);
            }
        }
        readOptional(
                ResourceName.of(ObjectRef.Kind.POD),
                "which pods have no workload",
                pod -> !pod.controlled()
                        && !Set.of("Succeeded", "Failed").contains(pod.yaml().text("status", "phase")));
        readOptional(ResourceName.of(ObjectRef.Kind.JOB), "which Jobs wake it", any -> true);
        readOptional(ResourceName.of(ObjectRef.Kind.CRON_JOB), "which CronJobs wake it", any -> true);
        readOptional(
                new ResourceName("networkpolicies", "networking.k8s.io"),
                "whether a NetworkPolicy shuts Wakeline out",
                any -> true);
        readRoutes(new ResourceName("httproutes", RouteIndex.GATEWAY_API));
        readRoutes(new ResourceName("grpcroutes", RouteIndex.GATEWAY_API));
        for (ResourceName kind : UnreadRoutes.KINDS) {
            readOptional(kind, "which Services they lead to", any -> true);
        }
    }

    /** Returns false if that was refused. */
    private boolean readOptional(ResourceName kind, String question, Predicate<Manifest> wanted) throws IOException {
        try {
            Optional<ClusterReader.Served> served = cluster.find(kind);
            if (served.isPresent()) {
                manifests.addAll(cluster.list(served.get().kind(), name, wanted));
            }
            return true;
        } catch (ClusterReader.Refused e) {
            refused("list " + kind, question);
            return false;
        }
    }

    /** A route of any namespace may lead to a Service of this one. */
    private void readRoutes(ResourceName kind) throws IOException {
        try {
            Optional<ClusterReader.Served> served = cluster.find(kind);
            if (served.isPresent()) {
                manifests.addAll(cluster.list(
                        served.get().kind(),
                        "",
                        route -> route.namespace().equals(name)
                                || YamlPaths.texts(route.yaml(), "spec", "rules", "backendRefs", "namespace")
                                        .anyMatch(name::equals)));
            }
        } catch (ClusterReader.Refused e) {
            if (readOptional(kind, "which Services they make entries", any -> true)) {
                refused("list " + kind + " in other namespaces", "which Services those make entries");
            }
        }
    }

    private void readListed(ResourceName kind) throws IOException {
        try {
            Optional<ClusterReader.Served> served = cluster.find(kind);
            if (served.isEmpty()) {
                warnings.add("--kinds: the cluster has no namespaced kind " + kind);
            } else if (!served.get().scalable()) {
                warnings.add("--kinds: " + kind + " has no /scale subresource");
            } else {
                for (Manifest object : cluster.list(served.get().kind(), name, any -> true)) {
                    ObjectRef ref = new ObjectRef(served.get().kind(), name, object.name());
                    cluster.read(ref.path() + "/scale", "read the /scale of " + object)
                            .ifPresent(scale -> {
                                scales.put(ref, scale);
                                manifests.add(object);
                            });
                }
            }
        } catch (ClusterReader.Refused e) {
            refused("read " + kind + " or their /scale", "which of them would sleep");
        }
    }

    private void refused(String action, String question) {
        warnings.add("you may not " + action + ", so it was not checked " + question);
    }
}
