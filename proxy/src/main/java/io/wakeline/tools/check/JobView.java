package io.wakeline.tools.check;

import io.wakeline.config.yaml.YamlNode;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.settings.value.Durations;
import io.wakeline.settings.value.SleepAfter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A Job or a CronJob, whose pods wake their environment.
 *
 * @param schedule empty for a Job
 */
record JobView(Manifest manifest, Map<String, String> podLabels, String schedule, boolean suspended) {
    /** Leaves out a Job that has finished, or that a CronJob stands for. */
    static List<JobView> in(PlannedNamespace namespace) {
        return namespace.others.stream()
                .flatMap(manifest -> of(manifest).stream())
                .toList();
    }

    private static Optional<JobView> of(Manifest manifest) {
        YamlNode yaml = manifest.yaml();
        boolean suspended = YamlScalarTypes.isTrue(yaml.text("spec", "suspend"));
        if (manifest.ref().kind().equals(ObjectRef.Kind.CRON_JOB)) {
            Map<String, String> labels =
                    YamlPaths.map(yaml, "spec", "jobTemplate", "spec", "template", "metadata", "labels");
            return Optional.of(new JobView(manifest, labels, yaml.text("spec", "schedule"), suspended));
        }
        if (!manifest.ref().kind().equals(ObjectRef.Kind.JOB)
                || YamlPaths.texts(yaml, "metadata", "ownerReferences", "kind").anyMatch("CronJob"::equals)
                || YamlPaths.all(yaml, "status", "conditions")
                        .anyMatch(one -> Set.of("Complete", "Failed").contains(one.text("type"))
                                && one.text("status").equals("True"))) {
            return Optional.empty();
        }
        return Optional.of(
                new JobView(manifest, YamlPaths.map(yaml, "spec", "template", "metadata", "labels"), "", suspended));
    }

    boolean excluded() {
        return "false".equals(podLabels.get(WakelineLabels.ENABLED));
    }

    void check(SleepAfter sleepAfter, CheckResults results) {
        if (excluded()) {
            return;
        }
        if (manifest.yaml().text("metadata", "labels", WakelineLabels.ENABLED).equals("false")) {
            results.warning(
                    manifest,
                    LabelCheck.child(LabelCheck.LABELS, WakelineLabels.ENABLED),
                    "its pods wake the environment all the same; put the label \"false\" on its pod template");
        }
        CronSchedule.longestGap(schedule)
                .filter(gap ->
                        !suspended && !sleepAfter.equals(SleepAfter.NEVER) && gap.compareTo(sleepAfter.time()) <= 0)
                .ifPresent(gap -> results.warning(
                        manifest,
                        List.of("spec", "schedule"),
                        "it runs at least every " + Durations.show(gap) + " and sleep-after is " + sleepAfter
                                + ", so the environment never sleeps; run it less often, or label its pod template "
                                + WakelineLabels.ENABLED + "=false"));
    }
}
