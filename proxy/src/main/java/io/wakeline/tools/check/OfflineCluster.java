package io.wakeline.tools.check;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.ErrorMessages;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;

/** What Wakeline would see of a cluster that had been given these manifests and nothing else. */
final class OfflineCluster {
    /** What Wakeline keeps of an object, and where that is written. */
    record Located<T>(T view, Manifest manifest) {}

    private static final Set<String> OTHER_WORKLOADS = Set.of("DaemonSet", "Rollout");

    private static final Set<String> KINDS_OF_APPS = Set.of("ReplicaSet", "ControllerRevision");
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");

    final List<Located<ScaleTarget>> targets = new ArrayList<>();
    final List<Located<ServiceView>> services = new ArrayList<>();
    private final Map<ObjectRef, String> autoscalers = new HashMap<>();
    private final CheckResults results;

    OfflineCluster(List<Manifest> manifests, CheckResults results) {
        this.results = results;
        Map<String, Manifest> byName = new LinkedHashMap<>();
        for (Manifest manifest : manifests) {
            if (manifest.is("apps/v1", "Deployment")
                    || manifest.is("apps/v1", "StatefulSet")
                    || manifest.is("v1", "Service")) {
                LabelCheck.check(manifest, results);
                Manifest earlier = byName.put(manifest.toString(), manifest);
                if (earlier != null && LabelCheck.labelled(earlier)) {
                    String later = manifest.file() + ":" + manifest.yaml().line();
                    results.warning(
                            earlier, earlier.yaml().line(), "written again at " + later + ", and that one counts");
                }
            } else {
                checkOtherKind(manifest);
            }
        }
        byName.values().forEach(this::add);
    }

    Optional<String> autoscalerOf(ObjectRef owner) {
        return Optional.ofNullable(autoscalers.get(owner));
    }

    private void checkOtherKind(Manifest manifest) {
        String kind = manifest.kind();
        int line = manifest.line(List.of("kind"));
        if (kind.isEmpty() || manifest.apiVersion().isEmpty()) {
            results.mistake(manifest, line, "it has no " + (kind.isEmpty() ? "kind" : "apiVersion"));
        } else if (kind.equals("HorizontalPodAutoscaler") || kind.equals("ScaledObject")) {
            String targetKind = manifest.yaml().text("spec", "scaleTargetRef", "kind");
            if (Set.of("Deployment", "StatefulSet", "").contains(targetKind)) {
                String hpaTarget = manifest.yaml().text("spec", "scaleTargetRef", "name");
                // KEDA makes an autoscaler for each ScaledObject.
                String name = (kind.equals("ScaledObject") ? "keda-hpa-" : "") + manifest.name();
                ObjectRef.Kind scaled = ObjectRef.Kind.named(targetKind).orElse(ObjectRef.Kind.DEPLOYMENT);
                autoscalers.putIfAbsent(new ObjectRef(scaled, manifest.namespace(), hpaTarget), name);
            }
        } else if (LabelCheck.labelled(manifest) && OTHER_WORKLOADS.contains(kind)) {
            results.warning(
                    manifest, line, "it has Wakeline's label, and Wakeline serves only Deployments and StatefulSets");
        } else if (LabelCheck.labelled(manifest)
                && (kind.toLowerCase(Locale.ROOT).matches("(deploy|stateful).*")
                        || (manifest.apiVersion().equals("apps/v1") && !KINDS_OF_APPS.contains(kind)))) {
            results.mistake(
                    manifest,
                    Set.of("Deployment", "StatefulSet").contains(kind) ? manifest.line(List.of("apiVersion")) : line,
                    "Wakeline serves only the kinds Deployment and StatefulSet of apiVersion apps/v1");
        }
    }

    private void add(Manifest manifest) {
        boolean labelled = LabelCheck.labelled(manifest);
        try {
            if (labelled && manifest.name().isEmpty()) {
                throw manifest.mistake(manifest.line(List.of("metadata")), "it has no metadata.name");
            }
            if (labelled && !NAME.matcher(manifest.name()).matches()) {
                throw manifest.mistake(
                        manifest.line(List.of("metadata", "name")),
                        "metadata.name: Kubernetes takes only lower-case letters, digits, '-' and '.'");
            }
            if (manifest.kind().equals("Service") && !manifest.name().isEmpty()) {
                services.add(new Located<>(ServiceView.of(typed(manifest, Service.class)), manifest));
            } else if (labelled) {
                targets.add(new Located<>(target(manifest), manifest));
            }
        } catch (ConfigException e) {
            // An ordinary Service is none of our business, and at worst a warning about it is missed.
            if (labelled) {
                results.add(manifest, manifest.yaml().line(), e.problem());
            }
        }
    }

    private ScaleTarget target(Manifest manifest) throws ConfigException {
        Class<? extends HasMetadata> type =
                manifest.kind().equals("StatefulSet") ? StatefulSet.class : Deployment.class;
        HasMetadata object = typed(manifest, type);
        if (manifest.yaml().find(List.of("spec")).isEmpty()) {
            return patch(manifest, WakelineLabels.annotations(object.getMetadata()));
        }
        List<String> containers = List.of("spec", "template", "spec", "containers");
        if (manifest.yaml().find(containers).map(pair -> pair.value().absent()).orElse(true)) {
            throw manifest.mistake(
                    manifest.line(containers),
                    "it has no " + String.join(".", containers) + "; if this is a patch, check what it is applied to");
        }
        try {
            return ScaleTarget.of(object);
        } catch (DateTimeParseException e) {
            throw manifest.mistake(
                    manifest.line(List.of("metadata", "creationTimestamp")),
                    "metadata.creationTimestamp: " + ErrorMessages.quote(e.getParsedString()) + " is not a time");
        }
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
