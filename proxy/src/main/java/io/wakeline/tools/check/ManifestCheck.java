package io.wakeline.tools.check;

import io.wakeline.app.AppId;
import io.wakeline.app.DependencyGraph;
import io.wakeline.app.Revision;
import io.wakeline.config.ConfigSummary;
import io.wakeline.config.yaml.YamlFile;
import io.wakeline.platform.kubernetes.enrol.AllowedHosts;
import io.wakeline.platform.kubernetes.enrol.EnrolledWorkload;
import io.wakeline.platform.kubernetes.enrol.EnrolmentContext;
import io.wakeline.platform.kubernetes.enrol.NamespaceIndex;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.problem.Problem;
import io.wakeline.route.Fallbacks;
import io.wakeline.route.Route;
import io.wakeline.route.RouteTable;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import io.wakeline.tools.check.OfflineCluster.Located;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What {@code wakeline check} finds in a set of manifests.
 *
 * @param report the settings in force, the warnings and a summary; each line ends with a line feed
 * @param mistakes one line each
 */
public record ManifestCheck(String report, List<String> mistakes) {
    private static final Pattern CONFLICTING_HOST = Pattern.compile("the \\w+ ([^ /]+)[ /]");

    private record AppHost(String app, String host) {}

    /** Takes the files together. {@code namespace} is for the objects that name none. */
    public static ManifestCheck of(List<YamlFile> files, String namespace, Settings defaults, AllowedHosts allowed) {
        CheckResults results =
                new CheckResults(files.stream().map(YamlFile::name).toList());
        List<Manifest> manifests = files.stream()
                .flatMap(file -> Manifest.in(file, namespace).stream())
                .toList();
        OfflineCluster applied = new OfflineCluster(manifests, results);
        List<Located<EnrolledWorkload>> enrolled = new ArrayList<>();
        // Those that a cluster has made already claim first, and the others in the order in which they are applied.
        applied.targets.sort(Comparator.comparingLong(target ->
                target.view().created() == 0 ? Long.MAX_VALUE : target.view().created()));
        Map<String, List<ScaleTarget>> targets = applied.targets.stream()
                .map(Located::view)
                .collect(Collectors.groupingBy(target -> target.ref().namespace()));
        Map<String, List<ServiceView>> services = applied.services.stream()
                .map(Located::view)
                .collect(Collectors.groupingBy(service -> service.ref().namespace()));
        Map<String, NamespaceIndex> indexes = new HashMap<>();
        for (Located<ScaleTarget> target : applied.targets) {
            ObjectRef ref = target.view().ref();
            NamespaceIndex index = indexes.computeIfAbsent(
                    ref.namespace(),
                    its -> new NamespaceIndex(
                            defaults, targets.getOrDefault(its, List.of()), services.getOrDefault(its, List.of())));
            EnrolmentContext context = new EnrolmentContext(defaults, allowed, index, applied.autoscalerOf(ref));
            EnrolledWorkload enrolment = EnrolledWorkload.of(target.view(), Optional.empty(), context);
            enrolled.add(new Located<>(enrolment, target.manifest()));
            enrolment.problems().forEach(problem -> results.add(target.manifest(), problem));
        }
        checkRoutes(results, enrolled);
        checkNamedApps(results, enrolled);

        List<String> lines = new ArrayList<>();
        enrolled.forEach(one -> lines.addAll(describe(one)));
        Set<AppId> apps =
                enrolled.stream().map(one -> one.view().revision().id().app()).collect(Collectors.toSet());
        List<Located<ServiceView>> labelled =
                applied.services.stream().filter(one -> one.view().enrolled()).toList();
        for (Located<ServiceView> service : labelled) {
            EnrolledWorkload.problemsOf(service.view(), apps::contains)
                    .forEach(problem -> results.add(service.manifest(), problem));
            if (service.view().managed()) {
                lines.add(service.manifest() + " leads to the app "
                        + service.view().app());
                lines.add("");
            }
        }
        List<String> warnings = results.texts(false);
        List<String> mistakes = results.texts(true);
        warnings.forEach(warning -> lines.add("warning: " + warning));
        lines.add(String.join(
                ", ",
                count(enrolled),
                ConfigSummary.count(labelled.size(), "labelled Service"),
                ConfigSummary.count(warnings.size(), "warning"),
                ConfigSummary.count(mistakes.size(), "mistake")));
        return new ManifestCheck(ConfigSummary.text(lines), mistakes);
    }

    private static String count(List<Located<EnrolledWorkload>> enrolled) {
        long sets = enrolled.stream()
                .filter(one -> one.manifest().kind().equals("StatefulSet"))
                .count();
        return ConfigSummary.count(enrolled.size() - sets, "labelled Deployment")
                + (sets == 0 ? "" : ", " + ConfigSummary.count(sets, "labelled StatefulSet"));
    }

    /** A missing app may be in a file that was not given, so that is only a warning. */
    private static void checkNamedApps(CheckResults results, List<Located<EnrolledWorkload>> enrolled) {
        List<Revision> revisions =
                enrolled.stream().map(one -> one.view().revision()).toList();
        report(results, enrolled, Keys.NEEDS, new DependencyGraph(revisions).problems());
        report(results, enrolled, Keys.FALLBACK, Fallbacks.problems(revisions));
    }

    private static void report(
            CheckResults results,
            List<Located<EnrolledWorkload>> enrolled,
            Setting<?> setting,
            List<Problem> problems) {
        Map<String, List<Located<EnrolledWorkload>>> byApp = enrolled.stream()
                .filter(one -> one.view().revision().settings().has(setting))
                .collect(Collectors.groupingBy(
                        one -> one.view().revision().id().app().toString()));
        for (Problem problem : problems) {
            for (Located<EnrolledWorkload> one : byApp.getOrDefault(problem.object(), List.of())) {
                results.add(one.manifest(), setting, problem.message(), problem.kind());
            }
        }
    }

    private static void checkRoutes(CheckResults results, List<Located<EnrolledWorkload>> enrolled) {
        List<Route<Manifest>> routes = new ArrayList<>();
        for (Located<EnrolledWorkload> one : enrolled) {
            if (one.view().served()) {
                Revision revision = one.view().revision();
                routes.add(new Route<>(revision.id().app(), revision.settings(), one.manifest()));
                routes.add(new Route<>(
                        revision.id().app(), Route.previews(revision.settings()), one.manifest(), false, false));
            }
        }
        // A conflict names an app and a host, and the line is found from those.
        Map<AppHost, List<Route<Manifest>>> byHost = new HashMap<>();
        for (Route<Manifest> route : routes) {
            for (String host : Set.copyOf(route.settings().get(Keys.HOSTS))) {
                byHost.computeIfAbsent(new AppHost(route.app().toString(), host), first -> new ArrayList<>())
                        .add(route);
            }
        }
        for (Problem conflict : RouteTable.of(routes).problems()) {
            Matcher named = CONFLICTING_HOST.matcher(conflict.message());
            AppHost about = new AppHost(conflict.object(), named.lookingAt() ? named.group(1) : "");
            for (Route<Manifest> route : byHost.getOrDefault(about, List.of())) {
                Setting<?> key = route.whole() ? Keys.HOSTS : Keys.PREVIEW_HOSTS;
                results.add(route.target(), key, key + ": " + conflict.message(), conflict.kind());
            }
        }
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
}
