package io.wakeline.tools.check;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Service;
import io.wakeline.config.yaml.YamlNode;
import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.CustomTarget;
import io.wakeline.platform.kubernetes.view.NamespaceView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.ErrorMessages;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What Wakeline would see of a cluster that had been given these manifests and nothing else. */
final class OfflineCluster {
    /** What Wakeline keeps of an object, and where that is written. */
    record Located<T>(T view, Manifest manifest) {}

    private static final Set<String> OTHER_WORKLOADS = Set.of("DaemonSet", "Rollout");

    private static final Set<String> KINDS_OF_APPS = Set.of("ReplicaSet", "ControllerRevision");
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");

    /** Labelled or not. Those that a cluster has made already come first, and so claim first. */
    final List<Located<ScaleTarget>> targets = new ArrayList<>();

    final List<Located<ServiceView>> services = new ArrayList<>();
    final List<Manifest> others = new ArrayList<>();
    final Map<String, Located<NamespaceView>> environments = new HashMap<>();
    final RouteIndex routes = new RouteIndex();
    private final Map<String, Manifest> namespaces = new HashMap<>();
    private final Map<ObjectRef, String> autoscalers = new HashMap<>();
    private final ListedKinds listed;
    private final CheckResults results;

    /** {@code asLabelled} are the namespaces that count as environments whatever their label. */
    OfflineCluster(List<Manifest> manifests, Set<String> asLabelled, ListedKinds listed, CheckResults results) {
        this.listed = listed;
        this.results = results;
        findEnvironments(manifests, asLabelled);
        Map<ObjectRef, Manifest> byName = new LinkedHashMap<>();
        for (Manifest manifest : manifests) {
            boolean service = manifest.is("v1", "Service");
            if (service || manifest.isNamespace() || isWorkload(manifest, listed)) {
                LabelCheck.check(manifest, !service && inEnvironment(manifest), results);
                Manifest earlier = byName.put(manifest.ref(), manifest);
                if (earlier != null && (LabelCheck.labelled(earlier) || inEnvironment(earlier))) {
                    String later = manifest.file() + ":" + manifest.yaml().line();
                    results.warning(
                            earlier, earlier.yaml().line(), "written again at " + later + ", and that one counts");
                }
            } else {
                checkOtherKind(manifest);
                others.add(manifest);
            }
        }
        byName.values().stream().filter(one -> !one.isNamespace()).forEach(this::add);
        others.stream().filter(RouteIndex::reads).forEach(this::addRoute);
        giveOwnersTheirPods();
        targets.sort(Comparator.comparingLong(target ->
                target.view().created() == 0 ? Long.MAX_VALUE : target.view().created()));
    }

    static boolean isWorkload(Manifest manifest, ListedKinds listed) {
        return manifest.is("apps/v1", "Deployment") || manifest.is("apps/v1", "StatefulSet") || listed.lists(manifest);
    }

    Optional<String> autoscalerOf(ObjectRef owner) {
        return Optional.ofNullable(autoscalers.get(owner));
    }

    Optional<Manifest> namespace(String name) {
        return Optional.ofNullable(namespaces.get(name));
    }

    private boolean inEnvironment(Manifest manifest) {
        return environments.containsKey(manifest.ref().namespace());
    }

    private void findEnvironments(List<Manifest> manifests, Set<String> asLabelled) {
        manifests.stream()
                .filter(one -> one.isNamespace() && !one.name().isEmpty())
                .forEach(one -> namespaces.put(one.name(), one));
        Stream.concat(
                        asLabelled.stream(),
                        namespaces.values().stream()
                                .filter(LabelCheck::labelled)
                                .map(Manifest::name))
                .forEach(name -> {
                    Manifest manifest = namespace(name).orElseGet(() -> Manifest.ofNamespace(name));
                    ObjectMeta metadata = new ObjectMeta();
                    metadata.setName(name);
                    metadata.setAnnotations(YamlPaths.map(manifest.yaml(), "metadata", "annotations"));
                    environments.put(name, new Located<>(NamespaceView.of(metadata), manifest));
                });
    }

    private void addRoute(Manifest route) {
        try {
            routes.add(route);
        } catch (ConfigException e) {
            if (inEnvironment(route)) {
                results.add(route, route.yaml().line(), e.problem());
            }
        }
    }

    private void giveOwnersTheirPods() {
        Map<Optional<ObjectRef>, List<ScaleTarget>> byOwner = targets.stream()
                .map(Located::view)
                .filter(one -> !one.ref().kind().custom())
                .collect(Collectors.groupingBy(one -> one.declared().owner()));
        targets.replaceAll(one -> one.view().ref().kind().custom()
                ? new Located<>(
                        CustomTarget.running(
                                one.view(),
                                byOwner.getOrDefault(Optional.of(one.view().ref()), List.of()).stream()),
                        one.manifest())
                : one);
    }

    private void addAutoscaler(Manifest manifest) {
        YamlNode yaml = manifest.yaml();
        String word = yaml.text("spec", "scaleTargetRef", "kind");
        ObjectRef.Kind scaled = word.isEmpty()
                ? ObjectRef.Kind.DEPLOYMENT
                : ObjectRef.Kind.named(word)
                        .orElseGet(() -> ObjectRef.Kind.of(word, yaml.text("spec", "scaleTargetRef", "apiVersion")));
        String name = manifest.name();
        if (manifest.kind().equals("ScaledObject")) {
            // KEDA makes an autoscaler for each ScaledObject, and an environment tells those by their names.
            String chosen = yaml.text("spec", "advanced", "horizontalPodAutoscalerConfig", "name");
            name = chosen.isEmpty() || !inEnvironment(manifest) ? "keda-hpa-" + name : chosen;
        }
        ObjectRef target = new ObjectRef(scaled, manifest.namespace(), yaml.text("spec", "scaleTargetRef", "name"));
        autoscalers.merge(target, name, (one, other) -> one.compareTo(other) <= 0 ? one : other);
    }

    private void checkOtherKind(Manifest manifest) {
        String kind = manifest.kind();
        int line = manifest.line(List.of("kind"));
        if (kind.isEmpty() || manifest.apiVersion().isEmpty()) {
            results.mistake(manifest, line, "it has no " + (kind.isEmpty() ? "kind" : "apiVersion"));
        } else if (kind.equals("HorizontalPodAutoscaler") || kind.equals("ScaledObject")) {
            addAutoscaler(manifest);
        } else if (LabelCheck.labelled(manifest) && OTHER_WORKLOADS.contains(kind)) {
            results.warning(
                    manifest,
                    line,
                    "it has Wakeline's label, and Wakeline serves only Deployments and StatefulSets, and the kinds with a /scale that --kinds lists");
        } else if (LabelCheck.labelled(manifest)
                && (kind.toLowerCase(Locale.ROOT).matches("(deploy|stateful).*")
                        || (manifest.apiVersion().equals("apps/v1") && !KINDS_OF_APPS.contains(kind)))) {
            results.mistake(
                    manifest,
                    Set.of("Deployment", "StatefulSet").contains(kind) ? manifest.line(List.of("apiVersion")) : line,
                    "Wakeline serves only the kinds Deployment and StatefulSet of apiVersion apps/v1");
        } else if (inEnvironment(manifest)
                && manifest.apiVersion().equals("apps/v1")
                && !KINDS_OF_APPS.contains(kind)
                && !kind.equals("DaemonSet")) {
            results.mistake(manifest, line, "apps/v1 has no such kind");
        }
    }

    private void add(Manifest manifest) {
        boolean ours = LabelCheck.labelled(manifest)
                || (inEnvironment(manifest)
                        && !manifest.yaml()
                                .text("metadata", "labels", WakelineLabels.ENABLED)
                                .equals("false"));
        try {
            if (ours && manifest.name().isEmpty()) {
                throw manifest.mistake(manifest.line(List.of("metadata")), "it has no metadata.name");
            }
            if (ours && !NAME.matcher(manifest.name()).matches()) {
                throw manifest.mistake(
                        manifest.line(List.of("metadata", "name")),
                        "metadata.name: Kubernetes takes only lower-case letters, digits, '-' and '.'");
            }
            if (manifest.name().isEmpty()) {
                return;
            }
            if (manifest.is("v1", "Service")) {
                services.add(new Located<>(ServiceView.of(typed(manifest, Service.class)), manifest));
            } else if (LabelCheck.labelled(manifest) || YamlPaths.has(manifest.yaml(), "spec")) {
                targets.add(new Located<>(target(manifest, ours), manifest));
            } else if (ours) {
                results.warning(
                        manifest,
                        "it has no spec, so it is taken for a patch and left out; check what it is applied to");
            }
        } catch (ConfigException e) {
            // An ordinary object is none of our business, and at worst a warning about it is missed.
            if (ours) {
                results.add(manifest, manifest.yaml().line(), e.problem());
            }
        }
    }

    private ScaleTarget target(Manifest manifest, boolean ours) throws ConfigException {
        try {
            return listed.lists(manifest)
                    ? listed.target(manifest, typed(manifest, GenericKubernetesResource.class), doubt -> {
                        if (ours) {
                            results.warning(manifest, doubt);
                        }
                    })
                    : builtInTarget(manifest);
        } catch (DateTimeParseException e) {
            throw manifest.mistake(
                    manifest.line(List.of("metadata", "creationTimestamp")),
                    "metadata.creationTimestamp: " + ErrorMessages.quote(e.getParsedString()) + " is not a time");
        }
    }

    private ScaleTarget builtInTarget(Manifest manifest) throws ConfigException {
        HasMetadata object = typed(manifest, ScaleTarget.type(manifest.ref().kind()));
        if (manifest.yaml().find(List.of("spec")).isEmpty()) {
            return patch(manifest, WakelineLabels.annotations(object.getMetadata()));
        }
        List<String> containers = List.of("spec", "template", "spec", "containers");
        if (manifest.yaml().find(containers).map(pair -> pair.value().absent()).orElse(true)) {
            throw manifest.mistake(
                    manifest.line(containers),
                    "it has no " + String.join(".", containers) + "; if this is a patch, check what it is applied to");
        }
        return ScaleTarget.of(object);
    }

    /** One with no spec at all only adds labels and annotations to an object, which is taken to have the port that they name. */
    private ScaleTarget patch(Manifest manifest, Map<String, String> annotations) {
        results.warning(
                manifest, manifest.yaml().line(), "it has no spec, so it is checked as a patch, and its port is not");
        ContainerPortView port = new ContainerPortView(
                "", annotations.getOrDefault("port", "http").strip().toLowerCase(Locale.ROOT), 80);
        return new ScaleTarget(
                new ObjectRef(
                        ObjectRef.Kind.named(manifest.kind()).orElseThrow(), manifest.namespace(), manifest.name()),
                "",
                0,
                0,
                1,
                Optional.empty(),
                false,
                false,
                Optional.empty(),
                new ScaleTarget.Declared(annotations, List.of(port), Map.of(), "", "", OptionalInt.empty()));
    }

    private static <T extends HasMetadata> T typed(Manifest manifest, Class<T> type) throws ConfigException {
        T object = YamlScalarTypes.convert(manifest, type);
        object.getMetadata().setName(manifest.name());
        object.getMetadata().setNamespace(manifest.namespace());
        object.getMetadata().setResourceVersion(null);
        object.getMetadata().setManagedFields(List.of());
        return object;
    }
}
