package io.wakeline.tools.importer;

import io.vertx.core.json.JsonObject;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.ErrorMessages;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Enrols the workload behind an HTTPScaledObject or an InterceptorRoute: whole if it was given, or else by a patch. */
final class KedaHttpConverter {
    private final SourceField source;
    private final SourceField spec;
    private final InputObjects input;
    private final Set<SourceField> used;
    private final WorkloadAnnotations output = new WorkloadAnnotations();

    KedaHttpConverter(SourceField source, InputObjects input, Set<SourceField> used) {
        this.source = source;
        this.spec = source.at("spec");
        this.input = input;
        this.used = used;
    }

    JsonObject workload() throws ConfigException {
        boolean route = source.manifest().kind().equals("InterceptorRoute");
        SourceField target = spec.at(route ? "target" : "scaleTargetRef");
        String serviceName = target.at("service").required();
        Optional<SourceField> service = input.named(source, "", "Service", serviceName);
        Optional<SourceField> scaled = scaledObject(route ? "interceptorRoute" : "httpScaledObject");
        service.ifPresent(used::add);

        List<SourceField> rules = route ? spec.at("rules").items() : List.of(spec);
        if (rules.isEmpty()) {
            spec.at("rules").note("there are none, so no host leads to the app; add wakeline.io/hosts");
        } else {
            KedaRuleConverter.carry(rules, output);
        }
        KedaRuleConverter.carryStatic(spec.at("staticRoutes"), output);
        new KedaScalingConverter(spec, scaled, output).carry();
        KedaFallbackConverter.carry(
                spec, other -> input.named(source, "", "Service", other).flatMap(this::selectedBy), output);

        SourceField ref = scaled.map(one -> one.at("spec", "scaleTargetRef")).orElse(target);
        Optional<SourceField> selected = service.flatMap(this::selectedBy);
        String name = ref.at("name").over(ref.at("deployment")).carry();
        String kind = !ref.at("kind").carry().isEmpty()
                ? ref.at("kind").text()
                : name.isEmpty() ? selected.map(one -> one.manifest().kind()).orElse("Deployment") : "Deployment";
        if (!Set.of("Deployment", "StatefulSet").contains(kind)) {
            throw ref.at("kind").mistake("Wakeline scales Deployments and StatefulSets, and this is a " + kind);
        }
        for (SourceField one : List.of(ref, target)) {
            one.at("apiVersion").implied("apps/v1", "");
            one.at("kind").implied(kind, "");
            one.at("name").implied(name);
        }
        if (name.isEmpty()) {
            name = selected.map(one -> one.manifest().name()).orElse(serviceName);
            if (selected.isEmpty()) {
                target.at("service")
                        .note("the Deployment is taken to have the same name; give its ScaledObject to be sure");
            }
        }
        Optional<SourceField> given = input.named(source, "apps", kind, name);
        port(target, service, given);
        given.ifPresent(used::add);
        return given.isPresent()
                ? whole(given.get())
                : output.enrol(OutputObjects.object("apps/v1", kind, name, source));
    }

    private Optional<SourceField> scaledObject(String key) throws ConfigException {
        for (SourceField scaled : input.inNamespaceOf(source, "keda.sh", "ScaledObject")) {
            for (SourceField trigger : scaled.at("spec", "triggers").items()) {
                if (trigger.at("metadata", key).implied(source.manifest().name())) {
                    trigger.at("type").implied("external-push", "external");
                    trigger.at("metricType").implied("AverageValue");
                    // The add-on's own address, whatever it is, goes with the add-on.
                    SourceField address = trigger.at("metadata", "scalerAddress");
                    address.implied(address.peek());
                    used.add(scaled);
                    return Optional.of(scaled);
                }
            }
        }
        return Optional.empty();
    }

    private Optional<SourceField> selectedBy(SourceField service) {
        SourceField selector = service.at("spec", "selector");
        return Stream.of("Deployment", "StatefulSet")
                .flatMap(kind -> input.inNamespaceOf(source, "apps", kind).stream())
                .filter(one -> selects(selector, one.at("spec", "template", "metadata", "labels")))
                .findFirst();
    }

    private static boolean selects(SourceField selector, SourceField labels) {
        Set<String> keys = selector.keys();
        return !keys.isEmpty()
                && keys.stream()
                        .allMatch(key ->
                                selector.at(key).peek().equals(labels.at(key).peek()));
    }

    /** The add-on names a port of the Service, and Wakeline one of the pod. */
    private void port(SourceField target, Optional<SourceField> service, Optional<SourceField> workload)
            throws ConfigException {
        SourceField servicePort = target.at("port").or(target.at("portName"));
        String wanted = servicePort.carry();
        String name = target.at("service").carry();
        for (SourceField port :
                service.isPresent() ? service.get().at("spec", "ports").items() : List.<SourceField>of()) {
            if (wanted.equals(port.at("port").peek())
                    || wanted.equals(port.at("name").peek())) {
                output.carry(Keys.POD_PORT, port.at("targetPort").or(port.at("port")));
                if (port.at("appProtocol").implied("kubernetes.io/h2c")) {
                    output.set(Keys.PROTOCOL, "h2c", port);
                }
                return;
            }
        }
        servicePort.note(
                ErrorMessages.quote(wanted) + " is a port of the Service " + ErrorMessages.quote(name) + ", which "
                        + (service.isPresent() ? "has none such" : "was not given")
                        + ", so Wakeline takes the pod's only port or the one named http; "
                        + (workload.isPresent() ? "wakeline check tells if it needs" : "if it has neither, add")
                        + " wakeline.io/port");
    }

    /** Without what the API server adds, and without the replicas, which are Wakeline's to set. */
    private JsonObject whole(SourceField given) throws ConfigException {
        JsonObject object = OutputObjects.object(
                "apps/v1", given.manifest().kind(), given.manifest().name(), given);
        given.at("spec", "replicas").noteIfPresent("not carried over, since Wakeline sets it");
        return output.enrol(object, given.at("metadata"))
                .put("spec", given.at("spec").copy("replicas"));
    }
}
