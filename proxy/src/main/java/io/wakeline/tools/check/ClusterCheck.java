package io.wakeline.tools.check;

import io.wakeline.app.AppId;
import io.wakeline.config.ConfigSummary;
import io.wakeline.platform.kubernetes.enrol.EnrolledWorkload;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.enrol.WorkloadRole;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.tools.check.OfflineCluster.Located;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans each namespace as a running Wakeline would, runs every check on the plans, and describes them. */
final class ClusterCheck {
    private final OfflineCluster cluster;
    private final CheckOptions options;
    private final CheckResults results;
    private final Map<String, PlannedNamespace> namespaces;
    private final List<Located<EnrolledWorkload>> apps = new ArrayList<>();
    private final List<Located<EnrolledWorkload>> members = new ArrayList<>();

    /** Adds what it finds to the {@code results}. {@code home} is Wakeline's own Namespace. */
    ClusterCheck(OfflineCluster cluster, Optional<Manifest> home, CheckOptions options, CheckResults results) {
        this.cluster = cluster;
        this.options = options;
        this.results = results;
        this.namespaces = PlannedNamespace.allOf(cluster, options.operator());
        cluster.targets.forEach(this::enrol);
        List<Located<EnrolledWorkload>> enrolled =
                Stream.concat(apps.stream(), members.stream()).toList();
        AppCheck.checkRoutes(results, apps);
        AppCheck.checkNamedApps(results, enrolled);
        Set<AppId> known =
                enrolled.stream().map(one -> one.view().revision().id().app()).collect(Collectors.toSet());
        cluster.services.forEach(one -> ServiceCheck.check(one, namespaceOf(one), cluster.routes, known, results));
        UnreadRoutes.check(cluster.others, namespaces, results);
        WakelinePods wakeline = new WakelinePods(
                options.home(), options.name(), home.map(one -> YamlPaths.map(one.yaml(), "metadata", "labels")));
        for (PlannedNamespace namespace : namespaces.values()) {
            namespace.environment.ifPresent(environment -> checkEnvironment(namespace, environment.manifest()));
            NetworkPolicyCheck.check(namespace, wakeline, results);
        }
    }

    private PlannedNamespace namespaceOf(Located<?> object) {
        return Objects.requireNonNull(namespaces.get(object.manifest().namespace()));
    }

    private void enrol(Located<ScaleTarget> target) {
        namespaceOf(target).enrolment(target.view().ref()).ifPresent(enrolment -> {
            if (enrolment.role().enrolled()) {
                (enrolment.role() == WorkloadRole.APP ? apps : members)
                        .add(new Located<>(enrolment, target.manifest()));
            }
            for (Problem problem : enrolment.problems()) {
                // A cluster may know of ports that the file does not show.
                boolean doubtful = ListedKinds.podsUnknown(target)
                        && problem.setting().map(Keys.POD_PORT.name()::equals).orElse(true);
                results.add(
                        target.manifest(),
                        doubtful
                                ? new Problem(
                                        problem.object(), problem.message(), Problem.Kind.WARNING, problem.setting())
                                : problem);
            }
        });
    }

    private void checkEnvironment(PlannedNamespace namespace, Manifest manifest) {
        namespace.plan.problems().forEach(problem -> results.add(manifest, problem));
        if (namespace.targets.isEmpty()) {
            results.warning(
                    manifest,
                    "it has no workloads, so nothing would sleep"
                            + (manifest.inFile()
                                    ? "; manifests that name no namespace are in that of --default-namespace"
                                    : ""));
        }
        MemberCheck.check(namespace, results);
        JobView.in(namespace).forEach(job -> job.check(namespace.plan.settings().get(Keys.SLEEP_AFTER), results));
    }

    List<String> describe() {
        List<String> lines = new ArrayList<>();
        apps.forEach(app -> lines.addAll(describe(app)));
        for (Located<ServiceView> service : cluster.services) {
            PlannedNamespace namespace = namespaceOf(service);
            namespace.plan.service(service.view().ref()).ifPresent(plan -> {
                if (plan.role() == ServicePlan.Role.LABELLED) {
                    lines.add(service.manifest() + " leads to the app "
                            + service.view().app());
                    lines.add("");
                } else if (plan.role() == ServicePlan.Role.ENTRY && namespace.environment.isEmpty()) {
                    lines.add(service.manifest() + " is taken over for " + EnvironmentReport.targets(plan) + " ("
                            + EnvironmentReport.ports(plan) + "), which needs the chart's environments.enabled");
                    lines.add("");
                }
            });
        }
        namespaces.values().stream()
                .filter(namespace -> namespace.environment.isPresent())
                .forEach(namespace -> lines.addAll(EnvironmentReport.of(namespace, cluster, options.defaults())));
        return lines;
    }

    private static List<String> describe(Located<EnrolledWorkload> located) {
        EnrolledWorkload enrolment = located.view();
        Settings written = enrolment.revision().settings();
        Settings shown = written.with(
                        Keys.APP, Optional.of(enrolment.revision().id().app().name()))
                .with(Keys.POD_PORT, Optional.of(enrolment.port().id()).filter(port -> !port.isEmpty()));
        List<String> lines =
                new ArrayList<>(List.of(located.manifest() + (enrolment.served() ? "" : " is not served")));
        if (enrolment.served()) {
            lines.addAll(ConfigSummary.settings(Keys.kubernetes(), shown, written::has));
        }
        lines.add("");
        return lines;
    }

    /** The start of the report's last line. */
    String counts() {
        List<String> counts = new ArrayList<>();
        if (!cluster.environments.isEmpty()) {
            counts.add(ConfigSummary.count(cluster.environments.size(), "environment"));
            counts.add(ConfigSummary.count(members.size(), "member"));
        }
        Map<String, Integer> byKind = new LinkedHashMap<>(Map.of("Deployment", 0));
        apps.forEach(app -> byKind.merge(app.manifest().kind(), 1, Integer::sum));
        byKind.forEach((kind, number) -> counts.add(ConfigSummary.count(number, "labelled " + kind)));
        counts.add(ConfigSummary.count(
                cluster.services.stream().filter(one -> one.view().enrolled()).count(), "labelled Service"));
        return String.join(", ", counts);
    }
}
