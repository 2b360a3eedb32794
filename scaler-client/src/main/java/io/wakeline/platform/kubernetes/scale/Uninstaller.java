package io.wakeline.platform.kubernetes.scale;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.InstallationId;
import io.wakeline.platform.kubernetes.enrol.ClaimShards;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ObjectRef.Kind;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.settings.value.Durations;
import io.wakeline.state.DocumentStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands the cluster back before an uninstall: stops the interceptors, wakes what they put to sleep, and tidies up. */
public final class Uninstaller {
    private static final Logger LOG = LoggerFactory.getLogger(Uninstaller.class);
    private static final Duration POLL = Duration.ofMillis(250);

    private final ClusterContext cluster;
    private final ApiClient api;
    private final InstallationId installation;
    private final List<String> failures = new ArrayList<>();

    public Uninstaller(ClusterContext cluster) {
        this.cluster = cluster;
        this.api = cluster.api();
        this.installation = cluster.installation();
    }

    /** Blocks until it is done. It is safe to run again after a failure. */
    public void run(Duration timeout) throws IOException {
        try {
            stopInterceptors(timeout);
            ClaimShards claims = claims();
            namespaces().forEach(namespace -> Kind.SCALE_TARGETS.forEach(kind -> wakeAll(kind, namespace, claims)));
            if (!failures.isEmpty()) {
                throw new IOException("all else was woken, but not " + String.join("; ", failures));
            }
            deleteOwnObjects();
        } catch (CompletionException e) {
            throw new IOException(ApiClient.explain(e), e);
        }
    }

    /** A scaler that is still running would put everything back to sleep. */
    private void stopInterceptors(Duration timeout) throws IOException {
        String scale = installation.path(Kind.DEPLOYMENT) + "/scale";
        allowing404(api.merge(scale, JsonObject.of("spec", JsonObject.of("replicas", 0))));
        long deadline = cluster.clock().nanos() + timeout.toNanos();
        // An interceptor gives up the Lease as it starts to drain, and never takes it again.
        while (ours(Kind.POD, installation.namespace())
                        .anyMatch(pod -> !pod.getJsonObject("metadata").containsKey("deletionTimestamp"))
                || leaseIsHeld()) {
            if (cluster.clock().nanos() - deadline > 0) {
                throw new IOException("the scaler is still running after " + Durations.show(timeout));
            }
            await(CompletableFuture.runAsync(
                    () -> {}, task -> cluster.scheduler().after(POLL, task)));
        }
    }

    private boolean leaseIsHeld() {
        ApiClient.Reply reply = allowing404(api.get(installation.path(Kind.LEASE)));
        String holder = reply.ok() ? reply.json().getJsonObject("spec").getString("holderIdentity", "") : "";
        String pod = new ObjectRef(Kind.POD, installation.namespace(), holder).path();
        return !holder.isEmpty() && allowing404(api.get(pod)).ok();
    }

    private void wakeAll(Kind kind, String namespace, ClaimShards claims) {
        ReplicaRestorer restorer = new ReplicaRestorer(cluster, new ScaleWriter(cluster));
        String next = "";
        do {
            String query =
                    ApiClient.labelled(WakelineLabels.SELECTOR) + "&limit=100&continue=" + ApiClient.escape(next);
            var page = api.parse(await(api.get(kind.path(namespace) + query)), ScaleTarget.listType(kind));
            for (HasMetadata object : page.getItems()) {
                ScaleTarget target = ScaleTarget.of(object);
                try {
                    if (await(restorer.restore(
                            target, claims.of(target.ref().namespace()).first(target)))) {
                        LOG.info("{}: woken", target.ref());
                    }
                } catch (CompletionException e) {
                    failures.add(target.ref() + ": " + ApiClient.explain(e));
                }
            }
            next = Objects.toString(page.getMetadata().getContinue(), "");
        } while (!next.isEmpty());
    }

    private ClaimShards claims() {
        ClaimShards shards = new ClaimShards();
        String prefix = installation.name() + "-";
        ours(Kind.CONFIG_MAP, installation.namespace()).forEach(map -> {
            String name = map.getJsonObject("metadata").getString("name");
            String text = map.getJsonObject("data", new JsonObject()).getString("state.json", "");
            String shard = name.startsWith(prefix) ? name.substring(prefix.length()) : "";
            shards.read(shard, Optional.of(new DocumentStore.Document(text, 0)));
        });
        shards.damage()
                .forEach((name, why) ->
                        LOG.warn("{}{} cannot be read, so each app in it gets one replica: {}", prefix, name, why));
        return shards;
    }

    private void deleteOwnObjects() {
        namespaces().forEach(namespace -> deleteOurs(Kind.ENDPOINT_SLICE, namespace));
        deleteOurs(Kind.CONFIG_MAP, installation.namespace());
        allowing404(api.delete(installation.path(Kind.LEASE)));
    }

    private void deleteOurs(Kind kind, String namespace) {
        ours(kind, namespace)
                .map(object -> object.getJsonObject("metadata"))
                .map(metadata -> new ObjectRef(kind, metadata.getString("namespace"), metadata.getString("name")))
                .forEach(ref -> allowing404(api.delete(ref.path())));
    }

    /** Leaves out a named one that we may no longer read, as happens when it has been deleted. */
    private List<String> namespaces() {
        return cluster.namespaces().isEmpty()
                ? List.of("")
                : cluster.namespaces().stream().filter(this::readable).toList();
    }

    private boolean readable(String namespace) {
        boolean forbidden =
                await(api.get(Kind.DEPLOYMENT.path(namespace) + "?limit=1")).code() == 403;
        if (forbidden) {
            LOG.warn("Skipping the namespace {}, which is gone or closed to Wakeline", namespace);
        }
        return !forbidden;
    }

    private Stream<JsonObject> ours(Kind kind, String namespace) {
        return await(api.get(kind.path(namespace) + installation.query())).items();
    }

    private static ApiClient.Reply allowing404(CompletionStage<ApiClient.Reply> call) {
        ApiClient.Reply reply = await(call);
        return reply.code() == 404 ? reply : reply.orFail();
    }

    private static <T> T await(CompletionStage<T> call) {
        return call.toCompletableFuture().join();
    }
}
