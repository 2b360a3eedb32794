package io.wakeline.platform.kubernetes.scale;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.wakeline.platform.Platform;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.catalog.ClaimStore;
import io.wakeline.platform.kubernetes.enrol.ClaimRecords;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wakes what Wakeline has put to sleep and no longer serves. */
public record ReplicaRestorer(ClusterContext cluster, ScaleWriter scales) implements ClaimStore.Releaser {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaRestorer.class);

    @Override
    public CompletionStage<Boolean> release(ObjectRef ref, ClaimRecords.FirstSeen first) {
        if (!cluster.namespaces().isEmpty() && !cluster.namespaces().contains(ref.namespace())) {
            return CompletableFuture.completedFuture(true);
        }
        return cluster.api().get(ref.path()).thenCompose(reply -> {
            if (reply.code() == 404) {
                return CompletableFuture.completedFuture(true);
            }
            HasMetadata object = cluster.api().parse(reply, ScaleTarget.type(ref.kind()));
            if (WakelineLabels.enrolled(object.getMetadata())) {
                return CompletableFuture.completedFuture(false); // The watch will bring it.
            }
            return restore(ScaleTarget.of(object), Optional.of(first)).thenApply(woken -> {
                if (woken) {
                    LOG.info("{}: waking, because its label was removed", ref);
                }
                return true;
            });
        });
    }

    /** Wakes an object to its first size, unless it is awake or someone else set it to zero. Tells whether it did. */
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
