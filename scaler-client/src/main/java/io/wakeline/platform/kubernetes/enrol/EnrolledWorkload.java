package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.app.AppId;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.SettingConflicts;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.ErrorMessages;
import io.wakeline.settings.value.Protocol;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What Wakeline makes of one labelled Deployment or StatefulSet.
 *
 * @param served false if nothing leads to it, or it is unclear what should; it is then left as it is
 * @param metered false if only other apps' needs lead to it, so that it need not speak HTTP
 * @param pinned why it must not be lowered
 */
public record EnrolledWorkload(
        Revision revision,
        AnnotationSettings annotations,
        boolean served,
        boolean metered,
        MainPort port,
        WorkloadTraits.Autoscaler autoscaler,
        Optional<String> pinned,
        List<Finding> findings) {
    /** Enrols an object. {@code before} holds the values that stay in force after a bad edit. */
    public static EnrolledWorkload of(ScaleTarget target, Optional<EnrolledWorkload> before, EnrolmentContext context) {
        ScaleTarget.Declared declared = target.declared();
        String namespace = target.ref().namespace();
        AnnotationSettings read = AnnotationSettings.read(target, before.map(EnrolledWorkload::annotations), context);
        List<Finding> findings = new ArrayList<>(read.findings());
        Settings settings = read.settings().over(context.defaults());
        Optional<String> pinned =
                read.unreadable().isEmpty() ? Optional.empty() : Optional.of("an annotation cannot be read");
        // A value that was kept can contradict one that is new.
        Optional<SettingConflicts.Finding> clash = SettingConflicts.error(settings);
        if (clash.isPresent()) {
            findings.add(
                    Finding.mistake(clash.get().setting().name(), clash.get().message()));
            pinned = Optional.of("its settings contradict each other");
        }
        SettingConflicts.warnings(settings)
                .forEach(one -> findings.add(
                        new Finding(false, Optional.of(one.setting().name()), one.message())));
        if (declared.deadlineSeconds().isPresent() && !settings.has(Keys.PROGRESS_DEADLINE)) {
            settings = settings.with(
                    Keys.PROGRESS_DEADLINE,
                    Duration.ofSeconds(declared.deadlineSeconds().getAsInt()));
        }
        settings = withAllowed(Keys.HOSTS, settings, namespace, context.allowedHosts(), findings);
        settings = withAllowed(Keys.PREVIEW_HOSTS, settings, namespace, context.allowedHosts(), findings);
        long routes = (long) settings.get(Keys.HOSTS).size()
                        * settings.get(Keys.PATHS).size()
                + settings.get(Keys.PREVIEW_HOSTS).size();
        NamespaceIndex.Relations others = context.index().relationsOf(target);
        if (routes > AnnotationLimits.MOST_ITEMS || (routes > 0 && others.outOfRoutes())) {
            findings.add(Finding.mistake(
                    Keys.HOSTS.name(),
                    routes > AnnotationLimits.MOST_ITEMS
                            ? "its hosts and paths make " + routes + " routes, and the limit is "
                                    + AnnotationLimits.MOST_ITEMS
                            : "a namespace may have " + NamespaceIndex.MOST_ROUTES
                                    + " routes, and older objects have taken them"));
            settings = settings.with(Keys.HOSTS, List.of()).with(Keys.PREVIEW_HOSTS, List.of());
        }
        if (others.outOfNeeds()) {
            findings.add(Finding.mistake(
                    Keys.NEEDS.name(),
                    "a namespace may have " + NamespaceIndex.MOST_ROUTES
                            + " needs, and older objects have taken them"));
            settings = settings.with(Keys.NEEDS, List.of());
        }
        AppId app =
                new AppId(namespace, settings.get(Keys.APP).orElse(target.ref().name()));
        List<ServiceView> services = context.index().managedServicesOf(app.name());
        boolean byHost = !settings.get(Keys.HOSTS).isEmpty()
                || !settings.get(Keys.PREVIEW_HOSTS).isEmpty()
                || (!declared.annotations().containsKey(Keys.HOSTS.name())
                        && context.index().hasHosts(app.name()));
        boolean metered = byHost || !services.isEmpty();
        boolean onlyNeeded = !metered && context.index().needed(app.name());
        boolean shadowed = others.shadowed();
        if (shadowed) {
            findings.add(
                    Finding.mistake("a labelled Deployment has the same name, so this StatefulSet is left as it is"));
        }
        if (others.surplus()) {
            findings.add(Finding.mistake("an app may have " + NamespaceIndex.MOST_REVISIONS
                    + " revisions, so this one is left as it is until an older one is deleted"));
        }

        Optional<MainPort> port = read.unreadable().contains(Keys.POD_PORT)
                ? Optional.empty()
                : MainPort.choose(
                        settings,
                        declared.ports(),
                        byHost ? List.of() : services,
                        onlyNeeded ? new ArrayList<>() : findings);
        if (port.isPresent() && !settings.has(Keys.PROTOCOL) && port.get().isHttp2(declared.ports())) {
            settings = settings.with(Keys.PROTOCOL, Protocol.H2C);
        }
        findings.addAll(MainPort.missedBy(services, declared.ports()));
        if (read.routable() && !metered && !onlyNeeded) {
            findings.add(
                    Finding.warning(
                            "nothing leads to it, so it is left as it is; add the annotation wakeline.io/hosts or a labelled Service, or name it in another app's wakeline.io/needs"));
        }
        WorkloadTraits.Autoscaler autoscaler =
                AutoscalerDetector.of(settings, read.settings(), context.hpa(), findings);
        bypassingServices(declared, context)
                .filter(any -> !onlyNeeded)
                .map(Finding::warning)
                .forEach(findings::add);
        return new EnrolledWorkload(
                new Revision(new RevisionId(app, target.ref().name()), settings),
                read,
                read.routable() && !shadowed && !others.surplus() && (onlyNeeded || (metered && port.isPresent())),
                metered,
                port.orElse(MainPort.NONE),
                autoscaler,
                pinned,
                Finding.foremost(findings));
    }

    public List<String> problems() {
        return findings.stream().map(Finding::message).toList();
    }

    private static Stream<String> bypassingServices(ScaleTarget.Declared declared, EnrolmentContext context) {
        return context.index()
                .servicesSelecting(declared.podLabels())
                .limit(Finding.MOST)
                .map(
                        service -> "the Service " + service.ref().name()
                                + " selects its pods directly; that traffic is not seen, so it neither wakes the app nor keeps it awake")
                .sorted();
    }

    private static Settings withAllowed(
            Setting<List<String>> hosts,
            Settings settings,
            String namespace,
            AllowedHosts allowed,
            List<Finding> findings) {
        List<String> kept = new ArrayList<>();
        for (String host : settings.get(hosts)) {
            if (allowed.allow(namespace, host)) {
                kept.add(host);
            } else {
                findings.add(Finding.mistake(hosts.name(), allowed.refusal(namespace, List.of(host))));
            }
        }
        return kept.equals(settings.get(hosts)) ? settings : settings.with(hosts, List.copyOf(kept));
    }

    /** The messages of {@link #findingsOf}. */
    public static List<String> problemsOf(ServiceView service, Predicate<AppId> exists) {
        return findingsOf(service, exists).stream().map(Finding::message).toList();
    }

    /** What is wrong with a labelled Service, given the apps that are enrolled. */
    public static List<Finding> findingsOf(ServiceView service, Predicate<AppId> exists) {
        List<Finding> findings = new ArrayList<>();
        if (!service.selector().isEmpty()) {
            findings.add(Finding.mistake(
                    "the Service has a selector, so its traffic would pass Wakeline by; remove the selector"));
        } else if (!service.hasClusterIp()) {
            findings.add(Finding.mistake(
                    "the Service has no cluster IP, which Wakeline needs to lead its ports to the interceptors"));
        } else if (service.ports().size() > ServiceView.MOST_PORTS) {
            findings.add(Finding.mistake("the Service has more than " + ServiceView.MOST_PORTS
                    + " ports, which is the limit; split it in two"));
        } else if (!exists.test(service.app())) {
            findings.add(Finding.warning("the Service leads to the app "
                    + ErrorMessages.quote(service.app().name())
                    + ", and no labelled Deployment or StatefulSet here is one"));
        }
        service.ports().stream()
                .filter(port -> !port.tcp())
                .map(port -> Finding.warning("the Service's port " + port.number() + " is not TCP, and is left out"))
                .forEach(findings::add);
        service.annotations().keySet().stream()
                .filter(key -> !key.equals("app"))
                .map(key -> Finding.mistake(key, "a Service takes only wakeline.io/app; settings go on the Deployment"))
                .forEach(findings::add);
        return Finding.foremost(findings);
    }
}
