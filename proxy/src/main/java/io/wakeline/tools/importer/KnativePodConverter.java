package io.wakeline.tools.importer;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.ErrorMessages;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A revision's pod, with what Knative adds at run time written into it. */
final class KnativePodConverter {
    private static final List<String> WRITABLE = List.of("emptyDir", "persistentVolumeClaim", "ephemeral");

    private final SourceField written;
    private final Optional<SourceField> ran;
    private final Set<String> names = new HashSet<>();
    private final JsonObject spec;
    private final String portName;

    /**
     * Makes the pod.
     *
     * @param template a Service's template, or a whole Revision
     * @param ran the Revision that Knative made of it, which has the cluster's defaults and the images' digests
     */
    KnativePodConverter(SourceField template, Optional<SourceField> ran, String service, String revision)
            throws ConfigException {
        this.written = template.at("spec");
        this.ran = ran;
        List<SourceField> sources = written.at("containers").items();
        if (sources.isEmpty()) {
            throw written.at("containers").mistake("it is missing");
        }
        SourceField serving = sources.stream()
                .filter(one -> one.at("ports").filled())
                .findFirst()
                .orElse(sources.get(0));
        SourceField port = serving.at("ports").items().stream().findFirst().orElse(serving.at("ports"));
        int number = (int) port.at("containerPort").number(0);
        number = number == 0 ? 8080 : number;
        port.at("containerPort").carry();
        port.at("protocol").implied("TCP", "");
        port.at("name").implied("http1", "");
        portName = port.at("name").implied("h2c") ? "h2c" : "http";

        spec = written.copy(
                "containers",
                "initContainers",
                "containerConcurrency",
                "timeoutSeconds",
                "idleTimeoutSeconds",
                "responseStartTimeoutSeconds");
        for (String kind : List.of("containers", "initContainers")) {
            written.at(kind).items().forEach(one -> names.add(one.at("name").peek()));
        }
        List<JsonObject> containers = containers("containers", "containerStatuses", "user-container", "ports", "env");
        for (int i = 0; i < sources.size(); i++) {
            JsonObject container = containers.get(i);
            Map<String, String> given = new LinkedHashMap<>();
            if (sources.get(i).equals(serving)) {
                given.put("PORT", Integer.toString(number));
                container.put("ports", JsonArray.of(JsonObject.of("name", portName, "containerPort", number)));
                JsonObject ready = OutputObjects.child(container, "readinessProbe");
                if (Stream.of("httpGet", "tcpSocket", "grpc", "exec").noneMatch(ready::containsKey)) {
                    ready.put("tcpSocket", new JsonObject());
                }
            }
            given.put("K_SERVICE", service);
            given.put("K_CONFIGURATION", service);
            given.put("K_REVISION", revision);
            container.put("env", environment(sources.get(i).at("env"), given));
            container.getMap().putIfAbsent("terminationMessagePolicy", "FallbackToLogsOnError");
            completeProbes(container, number);
            protectMounts(container);
        }
        spec.put("containers", new JsonArray(containers));
        if (written.at("initContainers").filled()) {
            List<JsonObject> init = containers("initContainers", "initContainerStatuses", "init-container");
            spec.put("initContainers", new JsonArray(init));
        }
        spec.getMap().putIfAbsent("terminationGracePeriodSeconds", KnativeScalingConverter.timeout(written));
        SourceField links = ran.orElse(template).at("spec", "enableServiceLinks");
        if (!spec.containsKey("enableServiceLinks")) {
            links.implied("false");
            spec.put("enableServiceLinks", links.implied("true"));
        }
    }

    /** Copies of the containers of one kind, each with a name and the image that it ran. */
    private List<JsonObject> containers(String kind, String statuses, String stem, String... but)
            throws ConfigException {
        List<SourceField> sources = written.at(kind).items();
        List<SourceField> made = ran.isPresent() ? ran.get().at("spec", kind).items() : List.of();
        List<SourceField> digests =
                ran.isPresent() ? ran.get().at("status", statuses).items() : List.of();
        List<JsonObject> containers = new ArrayList<>();
        int suffix = 0;
        for (int i = 0; i < sources.size(); i++) {
            SourceField source = sources.get(i);
            String image = source.at("image").required();
            JsonObject container = source.copy(but);
            if (source.at("name").text().isEmpty()) {
                String name = sources.size() == 1 ? stem : "";
                while (name.isEmpty() || !names.add(name)) {
                    name = stem + "-" + suffix++;
                }
                container.put("name", name);
                if (i < made.size()) {
                    made.get(i).at("name").implied(name);
                }
            }
            // The tag may name a newer image by now. A template that was edited since is not what ran.
            if (i < Math.min(made.size(), digests.size())
                    && made.get(i).at("image").peek().equals(image)
                    && !digests.get(i).at("imageDigest").peek().isEmpty()) {
                container.put("image", digests.get(i).at("imageDigest").carry());
            }
            containers.add(container);
        }
        return containers;
    }

    private static JsonArray environment(SourceField own, Map<String, String> given) throws ConfigException {
        JsonArray env = new JsonArray();
        for (SourceField variable : own.items()) {
            String replacement = given.get(variable.at("name").text());
            if (replacement != null) {
                variable.note("not carried over; it is replaced with " + ErrorMessages.quote(replacement));
                continue;
            }
            env.add(variable.copy());
            SourceField path = variable.at("valueFrom", "fieldRef", "fieldPath");
            if (path.peek().contains("knative.dev/")) {
                path.note("the pod has none of Knative's labels and annotations, so this will be empty");
            }
        }
        given.forEach((name, value) -> env.add(JsonObject.of("name", name, "value", value)));
        return env;
    }

    /** Knative mounts all but a few kinds of volume read-only. */
    private void protectMounts(JsonObject container) throws ConfigException {
        Set<String> writable = new HashSet<>();
        for (SourceField volume : written.at("volumes").items()) {
            if (WRITABLE.stream().anyMatch(kind -> volume.at(kind).present())) {
                writable.add(volume.at("name").peek());
            }
        }
        if (container.getValue("volumeMounts") instanceof JsonArray mounts) {
            for (Object one : mounts) {
                if (one instanceof JsonObject mount && !writable.contains(String.valueOf(mount.getValue("name")))) {
                    mount.getMap().putIfAbsent("readOnly", true);
                }
            }
        }
    }

    /** Knative takes a missing port for the container's, and a period of 0 for its own quick probing. */
    private static void completeProbes(JsonObject container, int port) {
        for (String kind : List.of("readinessProbe", "livenessProbe", "startupProbe")) {
            if (container.getValue(kind) instanceof JsonObject probe) {
                probe.getMap().values().removeIf(Integer.valueOf(0)::equals);
                for (String handler : List.of("httpGet", "tcpSocket", "grpc")) {
                    if (probe.getValue(handler) instanceof JsonObject call
                            && Set.of("0", "http1", "h2c", "user-port")
                                    .contains(String.valueOf(call.getValue("port", 0)))) {
                        call.put("port", port);
                    }
                }
            }
        }
    }

    JsonObject spec() {
        return spec;
    }

    String portName() {
        return portName;
    }
}
