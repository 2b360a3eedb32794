package io.wakeline.keda;

import io.wakeline.app.Workload;
import io.wakeline.scaler.decide.KedaDemand;
import io.wakeline.scaler.status.RevisionStatus;
import io.wakeline.settings.Keys;
import io.wakeline.settings.TargetLoad;
import io.wakeline.settings.value.ScalingMetric;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What KEDA may be told of one revision. Unknown is not zero: what is missing here becomes an error, on which KEDA
 * leaves the replicas alone.
 *
 * @param whyUnknown why something is missing
 */
record RevisionMetrics(Optional<Boolean> active, OptionalDouble load, String whyUnknown) {
    /** When an interceptor last said that it holds a request. */
    enum WakeNotice {
        /** Not within {@code sleep-after}. */
        NONE,
        BEFORE_THE_COUNTS,
        SINCE_THE_COUNTS
    }

    static RevisionMetrics of(Workload workload, Optional<RevisionStatus> status, WakeNotice notice) {
        Optional<KedaDemand> demand = status.flatMap(RevisionStatus::demand);
        Optional<String> missingNow = demand.isPresent()
                ? demand.get().missing().now()
                : Optional.of("the scaler cannot be reached, or has not counted it yet");
        int requests = status.map(one -> one.held() + one.inFlight()).orElse(0);
        // Full counts overrule an earlier wake notice: the revision may have failed since.
        boolean active = demand.map(KedaDemand::active).orElse(requests > 0)
                || notice == WakeNotice.SINCE_THE_COUNTS
                || (notice == WakeNotice.BEFORE_THE_COUNTS && missingNow.isPresent());
        boolean concurrency = workload.settings().get(Keys.METRIC) == ScalingMetric.CONCURRENCY;
        double load = demand.map(KedaDemand::load).orElse(0.0);
        double wanted = Math.ceil(load / TargetLoad.of(workload.settings()));
        int replicas = workload.replicas();

        if (missingNow.isPresent()) {
            // KEDA's poll asks for the load first and stops at an error, so a wake needs a figure too.
            boolean raises = active && (replicas == 0 || wanted > replicas);
            double lowerBound = demand.isEmpty() && concurrency ? requests : load;
            return new RevisionMetrics(
                    active ? Optional.of(true) : Optional.empty(),
                    raises ? OptionalDouble.of(lowerBound) : OptionalDouble.empty(),
                    missingNow.get());
        }
        // The HPA never goes below one, so there a load that is too low does no harm.
        Optional<String> gap =
                demand.flatMap(one -> one.missing().past()).filter(why -> Math.max(1, wanted) < replicas);
        return new RevisionMetrics(
                Optional.of(active),
                gap.isPresent() ? OptionalDouble.empty() : OptionalDouble.of(load),
                gap.orElse(""));
    }
}
