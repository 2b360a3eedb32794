package io.wakeline.platform.kubernetes.scale;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ServiceList;
import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.InstallationId;
import io.wakeline.platform.kubernetes.api.LeaseLeadership;
import io.wakeline.platform.kubernetes.enrol.ClaimRecords;
import io.wakeline.platform.kubernetes.enrol.ClaimShards;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ObjectRef.Kind;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.settings.value.Durations;
import io.wakeline.state.DocumentStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands the cluster back before an uninstall: stops the interceptors, restores the selectors of Services, wakes
 * what was put to sleep, and tidies up. It needs no interceptor to be alive. */
public final class Uninstaller {
    private static final Logger LOG = LoggerFactory.getLogger(Uninstaller.class);
    private static final Duration POLL = Duration.ofMillis(250);
    private static final int AT_ONCE = 20;

    /** For a Service's own pods to be listed again. Stopping interceptors listen on until their slices go. */
    private static final Duration BEFORE_SLICES_GO = Duration.ofSeconds(1);

    private final ClusterContext cluster;
    private final ApiClient api;
    private final InstallationId installation;
    private final List<String> failures = new ArrayList<>();
    private String lastLease = "";
    private long leaseSeenAt;

    public Uninstaller(ClusterContext cluster) {
        this.cluster = cluster;
        this.api = cluster.api();
        this.installation = cluster.installation();
    }

    /** Blocks until it is done. It is safe to run again after a failure. */
    public void run(Duration timeout) throws IOException {
        try {
            stopInterceptors(timeout);
            List<String> namespaces = namespaces();
            releaseServices(namespaces);
            wakeAll(namespaces, claims());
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
                || leaseIsRenewed()) {
            if (cluster.clock().nanos() - deadline > 0) {
                throw new IOException("the scaler is still running after " + Durations.show(timeout));
            }
            pause(POLL);
        }
    }

    /** The pod of a holder on a lost node stays for good, so it is enough that the Lease has expired. */
    private boolean leaseIsRenewed() {
        ApiClient.Reply reply = allowing404(api.get(installation.path(Kind.LEASE)));
        if (!reply.body().equals(lastLease)) {
            lastLease = reply.body();
            leaseSeenAt = cluster.clock().nanos();
        }
        String holder = reply.ok() ? reply.json().getJsonObject("spec").getString("holderIdentity", "") : "";
        String pod = new ObjectRef(Kind.POD, installation.namespace(), holder).path();
        return !holder.isEmpty()
                && cluster.clock().nanos() - leaseSeenAt < LeaseLeadership.DURATION.toNanos()
                && allowing404(api.get(pod)).ok();
    }

    /** First of all, since the interceptors that these lead to are stopping. */
    private void releaseServices(List<String> namespaces) {

        SelectorWriter selectors = new SelectorWriter(cluster);
        List<ServiceView> taken = namespaces.stream()
                .flatMap(namespace -> pages(Kind.SERVICE, namespace, "", ServiceList.class))
                .filter(service -> installation
                        .name()
                        .equals(service.getSpec().getSelector().get(WakelineLabels.INTERCEPTED_BY)))
                .map(ServiceView::of)
                .toList();
        forAll(
                taken,
                ServiceView::ref,
                service -> selectors.release(service).thenAccept(reply -> {
                    reply.orFail();
                    LOG.info("{}: the Service is given back", service.ref());
                }));
        if (!taken.isEmpty()) {
            pause(BEFORE_SLICES_GO);
        }
        List<ObjectRef> slices = refs(
                Kind.ENDPOINT_SLICE,
                namespaces.stream()
                        .flatMap(namespace -> ours(Kind.ENDPOINT_SLICE, namespace))
                        .filter(slice -> slice.getJsonObject("metadata")
                                .getJsonObject("labels")
                                .containsKey(WakelineLabels.TAKEOVER)));
        forAll(slices, ref -> ref, ref -> api.delete(ref.path()));
    }

    /** What has the label, and whatever else is recorded. */
    private void wakeAll(List<String> namespaces, ClaimShards claims) {
        Map<ObjectRef, Optional<ScaleTarget>> all = new LinkedHashMap<>();
        BiConsumer<String, String> list = (namespace, labels) -> Kind.SCALE_TARGETS.forEach(kind -> pages(
                        kind, namespace, labels, ScaleTarget.listType(kind))
                .map(ScaleTarget::of)
                .filter(target -> target.labelled() || target.declared().owner().isEmpty())
                .forEach(target -> all.put(target.ref(), Optional.of(target))));
        namespaces.forEach(namespace -> list.accept(namespace, WakelineLabels.SELECTOR));
        // What Wakeline has not recorded it has not put to sleep, unless the records are lost.
        environments(namespaces).stream()
                .filter(namespace -> claims.of(namespace).firstSeen().isEmpty())
                .forEach(namespace -> list.accept(namespace, WakelineLabels.ENABLED + "!=false"));
        claims.recorded().stream()
                .filter(ref -> cluster.namespaces().isEmpty() || namespaces.contains(ref.namespace()))
                .forEach(ref -> all.putIfAbsent(ref, Optional.empty()));
        ReplicaRestorer restorer = new ReplicaRestorer(cluster, new ScaleWriter(cluster), kind -> true);
        forAll(
                List.copyOf(all.entrySet()),
                Map.Entry::getKey,
                one -> (one.getValue().isPresent()
                                ? CompletableFuture.completedFuture(one.getValue())
                                : restorer.read(one.getKey()))
                        .thenCompose(found -> found.map(target -> restorer.restore(target, recordOf(target, claims)))
                                .orElse(CompletableFuture.completedFuture(false)))
                        .thenAccept(woken -> {
                            if (woken) {
                                LOG.info("{}: woken", one.getKey());
                            }
                        }));
    }

    private static Optional<ClaimRecords.FirstSeen> recordOf(ScaleTarget target, ClaimShards claims) {
        return Optional.ofNullable(
                        claims.of(target.ref().namespace()).firstSeen().get(target.ref()))
                .filter(first -> !target.labelled() || first.uid().equals(target.uid()));
    }

    /** Without the right to read Namespaces there are none. */
    private List<String> environments(List<String> namespaces) {
        return namespaces.stream()
                .map(name -> await(api.listMetadata(Kind.NAMESPACE.path("")
                        + ApiClient.labelled(WakelineLabels.SELECTOR)
                        + (name.isEmpty() ? "" : "&fieldSelector=" + ApiClient.escape("metadata.name=" + name)))))
                .flatMap(reply -> reply.code() == 403 ? Stream.empty() : reply.items())
                .map(namespace -> namespace.getJsonObject("metadata").getString("name"))
                .toList();
    }

    private <T extends HasMetadata> Stream<T> pages(
            Kind kind, String namespace, String labels, Class<? extends KubernetesResourceList<? extends T>> type) {
        Function<String, KubernetesResourceList<? extends T>> read = next -> api.parse(
                await(api.get(kind.path(namespace) + ApiClient.labelled(labels) + "&limit=100&continue="
                        + ApiClient.escape(next))),
                type);
        return Stream.<KubernetesResourceList<? extends T>>iterate(read.apply(""), Objects::nonNull, page -> {
                    String next = Objects.toString(page.getMetadata().getContinue(), "");
                    return next.isEmpty() ? null : read.apply(next);
                })
                .flatMap(page -> page.getItems().stream());
    }

    /** A few at a time. One that fails is noted, and spares the others. */
    private <T> void forAll(List<T> items, Function<T, ObjectRef> name, Function<T, CompletionStage<?>> work) {
        for (int from = 0; from < items.size(); from += AT_ONCE) {
            List<T> some = items.subList(from, Math.min(items.size(), from + AT_ONCE));
            List<CompletionStage<?>> calls = some.stream().map(work).collect(Collectors.toList());
            for (int i = 0; i < some.size(); i++) {
                try {
                    await(calls.get(i));
                } catch (CompletionException e) {
                    failures.add(name.apply(some.get(i)) + ": " + ApiClient.explain(e));
                }
            }
        }
    }

    private void pause(Duration time) {
        await(CompletableFuture.runAsync(() -> {}, task -> cluster.scheduler().after(time, task)));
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
        refs(kind, ours(kind, namespace)).forEach(ref -> allowing404(api.delete(ref.path())));
    }

    private static List<ObjectRef> refs(Kind kind, Stream<JsonObject> objects) {
        return objects.map(object -> object.getJsonObject("metadata"))
                .map(metadata -> new ObjectRef(kind, metadata.getString("namespace"), metadata.getString("name")))
                .toList();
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
