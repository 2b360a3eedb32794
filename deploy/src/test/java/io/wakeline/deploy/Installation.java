package io.wakeline.deploy;

import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A Helm release of the chart with namespaces of its own, for one test class:
 *
 * <pre>{@code @RegisterExtension static final Installation wakeline = new Installation().set("replicaCount", 3);}</pre>
 *
 * <p>It serves only its own app namespaces, and its home enforces the restricted pod security level. The logs and
 * objects are saved in target/cluster-logs before they are deleted; -Dcluster.keep=true keeps them in the cluster.
 */
final class Installation implements BeforeAllCallback, AfterAllCallback {
    static final String NAME = "wakeline";
    static final Map<String, String> NO_WARM_UP = Map.of("name", "WAKELINE_WARM_UP", "value", "0s");

    private final String home = "test-" + UUID.randomUUID().toString().substring(0, 8);
    private final List<String> namespaces = new ArrayList<>(List.of(home + "-a"));
    private final Map<String, Object> values = new LinkedHashMap<>();
    private boolean automatic = true;
    private String chart;

    Installation() {
        current();
        if (Boolean.getBoolean("cluster.released")) {
            released();
        }
        set("namespaces", namespaces);
        // These four save time and CPU on a small machine. A test that is about one of them sets it to its default.
        set("peerSecret.existingSecret", "supplied");
        set("javaOpts", "-XX:TieredStopAtLevel=1");
        set("resources.requests.cpu", "60m");
        set("extraEnv", List.of(NO_WARM_UP));
    }

    /** Installs the released chart and image. */
    Installation released() {
        return from(ReleasedBuild.chart().toString(), ReleasedBuild.image());
    }

    private void current() {
        from("chart", System.getProperty("wakeline.image"));
    }

    private Installation from(String folder, String image) {
        chart = folder;
        set("image.repository", image.substring(0, image.lastIndexOf(':')));
        return set("image.tag", image.substring(image.lastIndexOf(':') + 1));
    }

    /** A chart value by its dotted path: text, a number, a boolean, a list or a map. */
    Installation set(String path, Object value) {
        values.put(path, value);
        return this;
    }

    /** Serves this many app namespaces in place of one. */
    Installation withNamespaces(int count) {
        while (namespaces.size() < count) {
            namespaces.add(home + "-" + (char) ('a' + namespaces.size()));
        }
        return this;
    }

    /** Makes the namespaces, and leaves {@link #install} to the test. */
    Installation notInstalled() {
        automatic = false;
        return this;
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        createNamespace(home, Map.of("pod-security.kubernetes.io/enforce", "restricted"));
        namespaces.forEach(namespace -> createNamespace(namespace, Map.of()));
        Cluster.API
                .resource(new SecretBuilder()
                        .withNewMetadata()
                        .withNamespace(home)
                        .withName("supplied")
                        .endMetadata()
                        .addToStringData("secret", UUID.randomUUID().toString())
                        .addToStringData("token", UUID.randomUUID().toString())
                        .build())
                .create();
        if (automatic) {
            install();
        }
    }

    private static void createNamespace(String name, Map<String, String> labels) {
        Cluster.API
                .resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .withLabels(labels)
                        .endMetadata()
                        .build())
                .create();
    }

    /** Installs or upgrades with the values as they are now, and waits for the rollout. */
    void install() {
        helm("upgrade", "--install").orFail();
        awaitReady();
    }

    /** Begins an upgrade to this checkout's chart and image. Helm then leaves out the new chart's defaults. */
    void upgradeReusingValues() {
        current();
        helm("upgrade", "--reuse-values").orFail();
    }

    /** Runs a helm command that takes a release, the chart and the values. */
    Command helm(String... command) {
        List<String> words = new ArrayList<>(List.of("helm"));
        words.addAll(List.of(command));
        words.addAll(List.of(NAME, chart, "--namespace", home));
        values.forEach((path, value) -> words.add("--set-json=" + path + "=" + Json.encode(value)));
        return Command.run(words, "");
    }

    void awaitReady() {
        Cluster.kubectl("rollout", "status", "deployment/" + NAME, "--namespace", home, "--timeout=3m")
                .orFail();
    }

    /** A rolling restart, to its end. */
    void restart() {
        Cluster.kubectl("rollout", "restart", "deployment/" + NAME, "--namespace", home)
                .orFail();
        awaitReady();
    }

    void uninstall() {
        Command.run("helm", "uninstall", NAME, "--namespace", home).orFail();
    }

    /** Runs a command of the jar beside the tests, with their kubeconfig. */
    static Command cli(String... args) {
        return Command.run(
                Stream.concat(
                                Stream.of("java", "-XX:TieredStopAtLevel=1", "-jar", "../proxy/target/wakeline.jar"),
                                Stream.of(args))
                        .toList(),
                "");
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        try {
            saveLogs(Files.createDirectories(Path.of(
                    "target", "cluster-logs", context.getRequiredTestClass().getSimpleName())));
        } finally {
            if (Boolean.getBoolean("cluster.keep")) {
                System.out.println("Kept the namespaces " + home + " and " + namespaces);
            } else {
                namespaces.forEach(namespace ->
                        Cluster.API.namespaces().withName(namespace).delete());
                Cluster.API.namespaces().withName(home).delete();
                Cluster.kubectl(
                                "delete",
                                "--ignore-not-found",
                                "clusterrole,clusterrolebinding,validatingadmissionpolicy,validatingadmissionpolicybinding",
                                NAME + "." + home,
                                NAME + "." + home + ".namespaces")
                        .orFail();
                // Deleting a namespace takes a while to reach its pods, which would slow the next test.
                Cluster.API.apps().deployments().inNamespace(home).delete();
            }
        }
    }

    private void saveLogs(Path folder) throws IOException {
        for (Pod pod : Cluster.API.pods().inNamespace(home).list().getItems()) {
            String name = pod.getMetadata().getName();
            Files.writeString(
                    folder.resolve(name + ".log"),
                    Cluster.kubectl("logs", name, "--namespace", home).output());
        }
        for (String namespace :
                Stream.concat(Stream.of(home), namespaces.stream()).toList()) {
            Files.writeString(
                    folder.resolve(namespace + ".txt"),
                    Cluster.kubectl(
                                    "get",
                                    "deployments,statefulsets,pods,services,endpointslices,events",
                                    "--output=wide",
                                    "--namespace",
                                    namespace)
                            .output());
        }
    }

    /** The namespace that Wakeline runs in. */
    String home() {
        return home;
    }

    /** The first app namespace. */
    String namespace() {
        return namespaces.get(0);
    }

    List<String> namespaces() {
        return List.copyOf(namespaces);
    }

    /** Wakeline's ServiceAccount, as the API server names it. */
    String user() {
        return "system:serviceaccount:" + home + ":" + NAME;
    }

    App app(String name) {
        return app(namespace(), name);
    }

    App app(String namespace, String name) {
        return new App(this, namespace, name);
    }

    /** Wakeline's writes from now on. */
    AuditLog audit() {
        return new AuditLog(user());
    }

    /** The interceptors' pods that are ready and not being deleted. */
    List<Pod> pods() {
        return Cluster.pods(home, "wakeline.io/installation", NAME).stream()
                .filter(Cluster::isReady)
                .toList();
    }

    /** The pod that holds the Lease, once there is one. */
    Pod leader() {
        return Cluster.await("a leader")
                .until(this::leaseHolder, Optional::isPresent)
                .orElseThrow();
    }

    private Optional<Pod> leaseHolder() {
        return Optional.ofNullable(
                        Cluster.API.leases().inNamespace(home).withName(NAME).get())
                .map(lease -> lease.getSpec().getHolderIdentity())
                .flatMap(holder -> pods().stream()
                        .filter(pod -> pod.getMetadata().getName().equals(holder))
                        .findFirst());
    }

    /** The traffic port of each of {@link #pods}. */
    List<HttpEndpoint> interceptors() {
        return somePods().stream().map(pod -> Cluster.endpoint(pod, 8080)).toList();
    }

    /** On a busy machine, all of them can miss their readiness probes for a while. */
    List<Pod> somePods() {
        return Cluster.await("a ready interceptor").until(this::pods, ready -> !ready.isEmpty());
    }

    /** The traffic port of the first interceptor. */
    HttpEndpoint traffic() {
        return interceptors().get(0);
    }

    /** The chart's Service, once kube-proxy leads it to an interceptor. */
    HttpEndpoint service() {
        HttpEndpoint service = Cluster.service(home, NAME, 80);
        Cluster.await("the Service")
                .ignoreException(CompletionException.class)
                .until(() -> service.get("/").status() > 0);
        return service;
    }

    JsonObject status() {
        return status(somePods().get(0));
    }

    static JsonObject status(Pod interceptor) {
        return Cluster.endpoint(interceptor, 9090).get("/api/v1/status").json();
    }

    /** An interceptor's peak resident memory. */
    long peakMebibytes(Pod interceptor) {
        String name = interceptor.getMetadata().getName();
        String line = Cluster.kubectl("exec", name, "--namespace", home, "--", "grep", "VmHWM", "/proc/1/status")
                .orFail();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
    }

    /** The text of one of its stored documents; empty until that is written. */
    String stored(String document) {
        return Optional.ofNullable(Cluster.API
                        .configMaps()
                        .inNamespace(home)
                        .withName(NAME + "-" + document)
                        .get())
                .map(map -> map.getData().get("state.json"))
                .orElse("");
    }

    /** The status's problems, as {@code object: message}. */
    List<String> problems() {
        return status().getJsonArray("problems").stream()
                .map(JsonObject.class::cast)
                .map(problem -> problem.getString("object") + ": " + problem.getString("message"))
                .toList();
    }
}
