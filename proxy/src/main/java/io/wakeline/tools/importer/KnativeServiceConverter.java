package io.wakeline.tools.importer;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Makes a Deployment for each revision of a Knative Service that has traffic or a tag, and one labelled Service. */
final class KnativeServiceConverter {
    static final String GROUP = "serving.knative.dev";

    /** A revision, from the Service's template or from its own object. */
    private static final class RevisionTraffic {
        final SourceField template;
        final List<String> previews = new ArrayList<>();
        int percent;

        RevisionTraffic(SourceField template) {
            this.template = template;
        }
    }

    private final SourceField source;
    private final InputObjects input;
    private final Set<SourceField> used;
    private final Optional<String> domain;
    private final Map<String, RevisionTraffic> revisions = new LinkedHashMap<>();

    KnativeServiceConverter(SourceField source, InputObjects input, Set<SourceField> used, Optional<String> domain) {
        this.source = source;
        this.input = input;
        this.used = used;
        this.domain = domain;
    }

    List<JsonObject> objects() throws ConfigException {
        String name = source.at("metadata", "name").required();
        SourceField template = source.at("spec", "template");
        SourceField ownName = template.at("metadata", "name");
        String latest =
                ownName.or(source.at("status", "latestCreatedRevisionName")).carry();
        String latestName = latest.isEmpty() ? unusedName(name) : latest;
        Optional<String> host = host(name);
        boolean split = readTraffic(latest, latestName, host);
        List<String> hosts = new ArrayList<>(host.stream().toList());
        for (SourceField mapping : input.inNamespaceOf(source, GROUP, "DomainMapping")) {
            SourceField ref = mapping.at("spec", "ref");
            if (ref.at("name").implied(name)) {
                hosts.add(mapping.manifest().name());
                ref.at("apiVersion").implied(GROUP + "/v1", "v1");
                ref.at("kind").implied("Service", "Route");
                ref.at("namespace").implied(source.manifest().namespace());
                used.add(mapping);
            }
        }

        List<JsonObject> objects = new ArrayList<>();
        String port = "http";
        for (Map.Entry<String, RevisionTraffic> revision : revisions.entrySet()) {
            RevisionTraffic traffic = revision.getValue();
            String deployment = split || ownName.present() ? revision.getKey() : name;
            WorkloadAnnotations output = new WorkloadAnnotations();
            output.set(Keys.APP, name, source.at("metadata", "name"));
            output.set(Keys.HOSTS, hosts, source.at("metadata", "name"));
            output.set(Keys.PREVIEW_HOSTS, traffic.previews, source.at("spec", "traffic"));
            if (split) {
                output.set(Keys.WEIGHT, Integer.toString(traffic.percent), source.at("spec", "traffic"));
            }
            Optional<SourceField> ran = revision.getKey().equals(latestName)
                    ? revisionOf(template, latestName)
                    : Optional.of(traffic.template);
            KnativePodConverter pod = new KnativePodConverter(traffic.template, ran, name, revision.getKey());
            output.set(Keys.POD_PORT, pod.portName(), traffic.template);
            port = traffic.percent > 0 ? pod.portName() : port;
            KnativeScalingConverter.carry(traffic.template, output);
            objects.add(output.enrol(deployment(deployment, traffic.template, pod), source.at("metadata")));
        }
        JsonObject service = new WorkloadAnnotations().enrol(OutputObjects.object("v1", "Service", name, source));
        JsonObject servicePort = JsonObject.of("name", port, "port", 80, "targetPort", port);
        objects.add(service.put("spec", JsonObject.of("ports", JsonArray.of(servicePort))));
        return objects;
    }

    private String unusedName(String service) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> String.format(Locale.ROOT, "%s-%05d", service, number))
                .filter(name -> input.named(source, GROUP, "Revision", name).isEmpty())
                .findFirst()
                .orElseThrow();
    }

    /** The Revision that Knative has made of the Service's template. */
    private Optional<SourceField> revisionOf(SourceField template, String name) throws ConfigException {
        Optional<SourceField> revision = input.named(source, GROUP, "Revision", name);
        if (revision.isPresent()) {
            used.add(revision.get());
            revision.get().repeats(template);
        } else if (source.at("status", "latestCreatedRevisionName").peek().equals(name)) {
            for (SourceField container : template.at("spec", "containers").items()) {
                SourceField image = container.at("image");
                if (!image.required().contains("@")) {
                    image.note("Knative runs the image that this named at the time; give the Revision " + name
                            + " to keep its digest");
                }
            }
        }
        return revision;
    }

    private JsonObject deployment(String name, SourceField template, KnativePodConverter pod) throws ConfigException {
        JsonObject deployment = OutputObjects.object("apps/v1", "Deployment", name, source);
        JsonObject selector = JsonObject.of("matchLabels", JsonObject.of("deployment", name));
        JsonObject podMetadata = new JsonObject();
        OutputObjects.copyMetadata(template.at("metadata"), podMetadata, Map.of("deployment", name), Map.of());
        JsonObject podTemplate = JsonObject.of("metadata", podMetadata, "spec", pod.spec());
        return deployment.put("spec", JsonObject.of("selector", selector, "template", podTemplate));
    }

    /** Empty for a Service that only the cluster can reach. */
    private Optional<String> host(String name) throws ConfigException {
        SourceField labels = source.at("metadata", "labels");
        SourceField visibility = labels.at("networking.knative.dev/visibility").over(labels.at(GROUP + "/visibility"));
        String statusHost =
                source.at("status", "url").peek().replaceFirst("^\\w+://", "").replaceFirst("[:/].*", "");
        if (visibility.implied("cluster-local") || (domain.isEmpty() && statusHost.contains(".svc."))) {
            return Optional.empty();
        }
        if (domain.isEmpty() && !statusHost.isEmpty()) {
            return Optional.of(statusHost);
        }
        String host = name + "." + source.manifest().namespace() + "." + domain.orElse("example.com");
        if (domain.isEmpty()) {
            source.at("status", "url")
                    .note("it is missing, so the host is taken to be " + host + "; give yours with --domain");
        }
        return Optional.of(host);
    }

    /** Fills {@link #revisions}. Tells whether the traffic is more than all of it to the latest revision. */
    private boolean readTraffic(String latest, String latestName, Optional<String> host) throws ConfigException {
        RevisionTraffic newest = new RevisionTraffic(source.at("spec", "template"));
        List<SourceField> targets = source.at("spec", "traffic").items();
        newest.percent = targets.isEmpty() ? 100 : 0;
        boolean split = false;
        int total = 0;
        for (SourceField target : targets) {
            // Knative's latest is the latest that has become ready.
            String revision = target.at("revisionName")
                    .or(source.at("status", "latestReadyRevisionName"))
                    .text();
            int percent = (int) target.at("percent").number(0);
            total += percent;
            String tag = target.at("tag").text();
            RevisionTraffic traffic = newest;
            if (!revision.isEmpty() && !revision.equals(latest)) {
                split = true;
                Optional<SourceField> own = input.named(source, GROUP, "Revision", revision);
                if (own.isEmpty()) {
                    target.note("not carried over: the Revision " + revision + " was not given, so its " + percent
                            + "% would go to the others; import what 'kubectl get ksvc,revision -o yaml' prints");
                    continue;
                }
                used.add(own.get());
                traffic = revisions.computeIfAbsent(revision, first -> new RevisionTraffic(own.get()));
            }
            traffic.percent += percent;
            target.at("percent").carry();
            target.at("revisionName").carry();
            target.at("latestRevision")
                    .implied(Boolean.toString(!target.at("revisionName").present()));
            if (!tag.isEmpty() && host.isEmpty()) {
                target.at("tag").note("not carried over: inside the cluster a Service leads to the whole app");
            } else if (!tag.isEmpty()) {
                traffic.previews.add(target.at("tag").carry() + "-" + host.get());
            }
        }
        if (!targets.isEmpty() && total != 100) {
            source.at("spec", "traffic")
                    .noteWithoutAccounting("the percentages add up to " + total + ", which Knative refuses");
        }
        revisions.put(latestName, newest);
        return split;
    }
}
