package io.wakeline.tools.importer;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.Durations;
import java.time.Duration;
import java.util.Optional;

/** Carries the add-on's metric, bounds and timeouts over, with those of the ScaledObject that acts on them. */
final class KedaScalingConverter {
    private static final Duration LONGEST_WINDOW = Duration.ofHours(1);

    private final SourceField spec;
    private final Optional<SourceField> scaled;
    private final WorkloadAnnotations output;

    KedaScalingConverter(SourceField spec, Optional<SourceField> scaled, WorkloadAnnotations output) {
        this.spec = spec;
        this.scaled = scaled;
        this.output = output;
    }

    void carry() throws ConfigException {
        metric();
        bounds();
        delays();
        timeouts();
    }

    private void metric() throws ConfigException {
        SourceField concurrency = spec.at("scalingMetric", "concurrency");
        SourceField rate = spec.at("scalingMetric", "requestRate");
        if (!concurrency.present() && rate.present()) {
            output.set(Keys.METRIC, "rps", rate);
            if (rate.at("window").duration(Duration.ZERO).compareTo(LONGEST_WINDOW) > 0) {
                output.set(Keys.WINDOW, Durations.show(LONGEST_WINDOW), rate);
                rate.at("window").note("Wakeline averages over 1h at most; sleep-after has all of it");
            } else {
                output.carryUnlessZero(Keys.WINDOW, rate.at("window"));
            }
            rate.at("granularity").implied("1s", "0s");
        } else {
            rate.noteIfPresent("not carried over, but for its window in sleep-after: Wakeline scales by one metric, and"
                    + " concurrency is kept");
        }
        SourceField chosen = concurrency.or(rate);
        SourceField target = chosen.present() ? chosen.at("targetValue") : spec.at("targetPendingRequests");
        output.set(Keys.TARGET, target.present() ? target.text() : "100", target);
    }

    private void bounds() throws ConfigException {
        SourceField least = scaledObjectOr("minReplicaCount", spec.at("replicas", "min"));
        SourceField most = scaledObjectOr("maxReplicaCount", spec.at("replicas", "max"));
        String why = "KEDA's default applies, unless a ScaledObject that was not given has its own";
        // With idle replicas, KEDA's minimum holds only while there is traffic.
        boolean sleeps = scaled.isPresent()
                && scaled.get().at("spec", "idleReplicaCount").implied("0");
        output.scale(sleeps ? Keys.ACTIVATION_SCALE : Keys.MIN_SCALE, least, most, why);
    }

    private void delays() throws ConfigException {
        // A rate stays above zero for a window after the last request, and only then does the cooldown start.
        SourceField rate = spec.at("scalingMetric", "requestRate");
        Duration window = rate.at("window").duration(Duration.ZERO);
        if (rate.present() && window.isZero()) {
            window = Duration.ofMinutes(1);
        }
        SourceField cooldown = scaledObjectOr("cooldownPeriod", spec.at("scaledownPeriod"));
        Duration idle = window.plusSeconds((long) cooldown.number(300));
        output.set(Keys.SLEEP_AFTER, idle.isZero() ? "1s" : Durations.show(idle), cooldown);

        // Above one replica KEDA leaves the size to an HPA, which waits five minutes unless it is told otherwise.
        Optional<SourceField> delay = scaled.map(one -> one.at("spec", "advanced", "horizontalPodAutoscalerConfig"))
                .map(hpa -> hpa.at("behavior", "scaleDown", "stabilizationWindowSeconds"))
                .filter(SourceField::present);
        output.set(Keys.SCALE_DOWN_DELAY, delay.isPresent() ? delay.get().text() : "5m", delay.orElse(spec));
    }

    private SourceField scaledObjectOr(String key, SourceField own) {
        return scaled.map(one -> one.at("spec", key).over(own)).orElse(own);
    }

    private void timeouts() throws ConfigException {
        SourceField timeouts = spec.at("timeouts");
        // In an HTTPScaledObject zero means the default, and in an InterceptorRoute no limit.
        boolean zeroIsOff = spec.manifest().kind().equals("InterceptorRoute");
        SourceField header = timeouts.at("responseHeader");
        boolean headerLimited = output.carryUnlessZero(Keys.TIMEOUT, header);
        if (!headerLimited && zeroIsOff) {
            header.noteIfPresent("not carried over: Wakeline always has a timeout, 5m by default");
        }
        output.carryUnlessZero(Keys.MAX_DURATION, timeouts.at("request"));
        SourceField ready = timeouts.at("readiness").over(timeouts.at("conditionWait"));
        SourceField failover = spec.at("coldStartTimeoutFailoverRef", "timeoutSeconds");
        if (failover.number(0) > 0) {
            output.carry(Keys.HOLD_TIMEOUT, failover.over(ready));
        } else if (!output.carryUnlessZero(Keys.HOLD_TIMEOUT, ready)
                && !output.carryUnlessZero(Keys.HOLD_TIMEOUT, timeouts.at("request"))) {
            if (headerLimited) {
                output.set(Keys.HOLD_TIMEOUT, "10m", header); // Theirs leaves the cold start out.
            }
            if (zeroIsOff) {
                ready.noteIfPresent(
                        "not carried over: Wakeline always limits holding, here to " + (headerLimited ? "10m" : "5m"));
            }
        }
        output.carryUnlessZero(Keys.MAX_HELD, spec.at("coldStart", "maxPendingRequests"));
        spec.at("coldStart", "placeholder")
                .noteIfPresent("not carried over: requests are held. For browsers, set wakeline.io/waiting-page");
    }
}
