package io.wakeline.platform.kubernetes.scale;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.catalog.ClaimStore;
import io.wakeline.platform.kubernetes.enrol.ClaimRecords;
import io.wakeline.platform.kubernetes.view.CustomTarget;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wakes what Wakeline has put to sleep and no longer serves. */
public record ReplicaRestorer(ClusterContext cluster, ScaleWriter scales, Predicate<ObjectRef.Kind> watched)
        implements ClaimStore.Releaser {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaRestorer.class);

    @Override
    public CompletionStage<Boolean> release(ObjectRef ref, ClaimRecords.FirstSeen first) {
        if (!cluster.namespaces().isEmpty() && !cluster.namespaces().contains(ref.namespace())) {
            return CompletableFuture.completedFuture(true);
        }
        return read(ref).thenCompose(target -> {
            // The watch will bring one that has the label, unless its kind is no longer listed.
            if (target.isEmpty() || (target.get().labelled() && watched.test(ref.kind()))) {
                return CompletableFuture.completedFuture(target.isEmpty());
            }
            return restore(target.get(), Optional.of(first)).thenApply(woken -> {
                if (woken) {
                    LOG.info("{}: waking, because it is no longer enrolled", ref);
                }
                return true;
            });
        });
    }

    /** Empty if it is gone. */
    CompletionStage<Optional<ScaleTarget>> read(ObjectRef ref) {
        ApiClient api = cluster.api();
        return api.get(ref.path()).thenCompose(reply -> {
            if (reply.code() == 404 || !ref.kind().custom()) {
                return CompletableFuture.completedFuture(Optional.of(reply)
                        .filter(one -> one.code() != 404)
                        .map(one -> ScaleTarget.of(api.parse(one, ScaleTarget.type(ref.kind())))));
            }
            ScaleTarget target = CustomTarget.of(ref.kind(), api.parse(reply, GenericKubernetesResource.class));
            return api.get(ref.path() + "/scale")
                    .thenApply(scale -> Optional.of(CustomTarget.scaled(target, scale.json())));
        });
    }

    /** Wakes an object to its stored size, unless it is awake or someone else set it to zero. Tells whether it did. */
    CompletionStage<Boolean> restore(ScaleTarget target, Optional<ClaimRecords.FirstSeen> first) {
        boolean notOurs =
                first.stream().anyMatch(one -> one.ownedByKeda() || !one.uid().equals(target.uid()));
        if (target.replicas() > 0 || target.writer().isPresent() || notOurs) {
            return CompletableFuture.completedFuture(false);
        }
        if (first.filter(ClaimRecords.FirstSeen::parked).isPresent()) {
            LOG.info("{}: left at zero, where Wakeline did not put it", target.ref());
            return CompletableFuture.completedFuture(false);
        }
        int size = Math.max(1, first.map(ClaimRecords.FirstSeen::size).orElse(1));
        return scales.raiseFromZero(target.ref(), size)
                .thenCompose(write -> new ManagedFieldsCleaner(cluster)
                        .clean(target.ref())
                        .thenApply(result -> write == Platform.Write.DONE));
    }
}
