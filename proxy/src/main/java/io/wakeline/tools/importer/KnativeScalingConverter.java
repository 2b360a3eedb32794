package io.wakeline.tools.importer;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.value.Durations;
import io.wakeline.settings.value.ErrorMessages;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Carries a Knative revision's scaling annotations and timeouts over. */
final class KnativeScalingConverter {
    private static final String PREFIX = "autoscaling.knative.dev/";
    private static final List<Setting<?>> SAME_NAME = List.of(
            Keys.WINDOW,
            Keys.ACTIVATION_SCALE,
            Keys.SCALE_DOWN_DELAY,
            Keys.PANIC_WINDOW_PERCENTAGE,
            Keys.PANIC_THRESHOLD_PERCENTAGE);

    private static final Set<String> ONE_SPELLING = Set.of("activation-scale", "progress-deadline");

    private KnativeScalingConverter() {}

    static void carry(SourceField template, WorkloadAnnotations output) throws ConfigException {
        SourceField annotations = template.at("metadata", "annotations");
        SourceField spec = template.at("spec");
        for (Setting<?> setting : SAME_NAME) {
            output.carry(setting, either(annotations, PREFIX, setting.name()));
        }
        output.scale(
                Keys.MIN_SCALE,
                either(annotations, PREFIX, "min-scale"),
                either(annotations, PREFIX, "max-scale"),
                "Knative sets no limit here, and Wakeline needs one");
        output.carry(Keys.PROGRESS_DEADLINE, either(annotations, "serving.knative.dev/", "progress-deadline"));
        output.carryUnlessZero(Keys.MAX_CONCURRENCY, spec.at("containerConcurrency"));
        target(annotations, spec.at("containerConcurrency").number(0), output);

        // Knative's load is zero a window after the last request. Its delay holds the last pod too, as Wakeline's
        // does not, and the retention period starts after both.
        SourceField retention = either(annotations, PREFIX, "scale-to-zero-pod-retention-period");
        Duration idle = annotations
                .at(PREFIX + "window")
                .duration(Duration.ofMinutes(1))
                .plus(either(annotations, PREFIX, "scale-down-delay").duration(Duration.ZERO))
                .plus(retention.duration(Duration.ZERO));
        output.set(Keys.SLEEP_AFTER, Durations.show(idle), retention);
        timeouts(spec, output);
    }

    /** The seconds that a request may take in all. */
    static long timeout(SourceField spec) throws ConfigException {
        long seconds = (long) spec.at("timeoutSeconds").number(0);
        return seconds == 0 ? 300 : seconds;
    }

    private static void timeouts(SourceField spec, WorkloadAnnotations output) throws ConfigException {
        SourceField whole = spec.at("timeoutSeconds");
        if (output.carryUnlessZero(Keys.TIMEOUT, whole)) {
            whole.note(
                    "Knative's timeout also cuts a response that has started, and Wakeline's does not; max-duration does");
        }
        SourceField start = spec.at("responseStartTimeoutSeconds");
        if (start.number(0) > timeout(spec)) {
            start.note("not carried over, since timeoutSeconds is shorter");
        } else {
            output.carryUnlessZero(Keys.TIMEOUT, start);
        }
        output.carryUnlessZero(Keys.IDLE_TIMEOUT, spec.at("idleTimeoutSeconds"));
    }

    private static void target(SourceField annotations, double cap, WorkloadAnnotations output) throws ConfigException {
        SourceField scaler = annotations.at(PREFIX + "class");
        scaler.implied("kpa.autoscaling.knative.dev");
        boolean hpa = scaler.text().equals("hpa.autoscaling.knative.dev");
        if (hpa) {
            scaler.note("not carried over: Wakeline scales by concurrency or rps, and to zero, which this class never"
                    + " does. Set wakeline.io/min-scale to keep it up");
        }
        SourceField metric = annotations.at(PREFIX + "metric");
        String unit = metric.text().isEmpty() ? (hpa ? "cpu" : "concurrency") : metric.text();
        boolean rps = unit.equals("rps");
        double full = rps ? 200 : cap > 0 ? cap : 100;
        SourceField target = annotations.at(PREFIX + "target");
        SourceField percent = either(annotations, PREFIX, "target-utilization-percentage");
        if (rps || unit.equals("concurrency")) {
            output.carry(Keys.METRIC, metric);
            if (!rps && cap > 0 && target.number(0) > cap) {
                target.note("not carried over, since containerConcurrency is lower");
            } else {
                full = target.number(full);
                target.carry();
            }
        } else {
            metric.noteIfPresent(
                    ErrorMessages.quote(unit)
                            + " has no effect: Wakeline scales by concurrency or rps. It leaves the size to a HorizontalPodAutoscaler, if you add one");
        }
        long hundredths = Math.max(1, Math.round(full * percent.number(70)));
        output.set(Keys.TARGET, BigDecimal.valueOf(hundredths, 2).toPlainString(), percent.or(annotations));
    }

    /** An annotation by its name, or by the older spelling in camel case. */
    private static SourceField either(SourceField annotations, String prefix, String name) {
        String older = Pattern.compile("-(.)")
                .matcher(name)
                .replaceAll(dash -> dash.group(1).toUpperCase(Locale.ROOT));
        return older.equals(name) || ONE_SPELLING.contains(name)
                ? annotations.at(prefix + name)
                : annotations.at(prefix + name).over(annotations.at(prefix + older));
    }
}
