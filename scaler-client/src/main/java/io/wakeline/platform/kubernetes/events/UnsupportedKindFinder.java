package io.wakeline.platform.kubernetes.events;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.events.EventWriter.ProblemEvent;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ResourceName;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.Problem;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds workloads that have Wakeline's label and are of a kind that it does not serve. It lists them now and then,
 * since a watch needs the kind to exist and the right to read it, and neither is certain. Belongs to the scheduler.
 */
public final class UnsupportedKindFinder {
    private static final Duration PERIOD = Duration.ofSeconds(20);
    private static final Duration WHILE_ABSENT = Duration.ofMinutes(10);
    private static final String QUERY = ApiClient.labelled(WakelineLabels.SELECTOR) + "&limit=100";

    private final ClusterContext cluster;
    private final Map<String, List<ProblemEvent>> found = new HashMap<>();

    public UnsupportedKindFinder(ClusterContext cluster) {
        this.cluster = cluster;
    }

    /** {@code listed} are served. */
    public void start(List<ResourceName> listed) {
        for (String namespace : cluster.namespaces().isEmpty() ? List.of("") : cluster.namespaces()) {
            ObjectRef.Kind.UNSUPPORTED.stream()
                    .filter(kind -> !listed.contains(ResourceName.of(kind)))
                    .forEach(kind -> poll(kind, kind.path(namespace) + QUERY));
        }
    }

    public Stream<ProblemEvent> warnings() {
        return found.values().stream().flatMap(List::stream);
    }

    private void poll(ObjectRef.Kind kind, String path) {
        cluster.api()
                .listMetadata(path)
                .thenApplyAsync(reply -> {
                    boolean absent = reply.code() == 403 || reply.code() == 404;
                    Stream<JsonObject> items = absent ? Stream.empty() : reply.items();
                    var warnings = items.map(item -> warning(kind, item)).toList();
                    cluster.scheduler().execute(() -> found.put(path, warnings));
                    return absent ? WHILE_ABSENT : PERIOD;
                })
                .exceptionally(failure -> PERIOD)
                .thenAccept(pause -> cluster.scheduler().after(pause, () -> poll(kind, path)));
    }

    private static ProblemEvent warning(ObjectRef.Kind kind, JsonObject item) {
        JsonObject metadata = item.getJsonObject("metadata");
        ObjectRef ref = new ObjectRef(kind, metadata.getString("namespace"), metadata.getString("name"));
        String message = "the " + kind.word()
                + " has Wakeline's label, and is left as it is: Wakeline serves only Deployments and StatefulSets, and the kinds with a /scale that it is given";
        return new ProblemEvent(ref, metadata.getString("uid"), new Problem(ref.toString(), message));
    }
}
