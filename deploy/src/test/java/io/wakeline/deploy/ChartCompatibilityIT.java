package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each value of the released chart keeps its default, and does to the rendered objects what it did. */
class ChartCompatibilityIT {
    private static final Path CHART = Path.of("chart");
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    /** Switches on what other values need to have an effect. */
    private static final List<String> SWITCHES =
            List.of("tls.secrets=[\"one\"]", "keda.enabled=true", "serviceMonitor.enabled=true");

    private static final String CHANGES = """
            replicaCount=3
            image.repository="example/wakeline"
            image.tag=2
            image.pullPolicy="Always"
            imagePullSecrets=[{"name": "registry"}]
            fullnameOverride="edge"
            namespaces=["shop", "docs"]
            defaults={"sleep-after": "10m", "max-held": 1000000, "early-ready": false, "ignore-paths": ["/a", "/b"]}
            allowedHosts=["*.{namespace}.example.com", "*.test"]
            trustedProxies=["10.0.0.0/8"]
            threads=4
            drainTimeoutSeconds=30
            javaOpts="-Xss1m"
            extraArgs=["--access-log"]
            extraEnv=[{"name": "TZ", "value": "UTC"}]
            service.type="NodePort"
            service.port=8000
            service.tlsPort=8443
            service.annotations={"team": "platform"}
            tls.secrets=["one", "two"]
            keda.enabled=false
            keda.port=6000
            peerSecret.existingSecret="mine"
            rbac.create=false
            admissionPolicy.enabled=false
            uninstallHook.enabled=false
            serviceMonitor.enabled=false
            serviceMonitor.interval="1m"
            serviceMonitor.labels={"release": "prometheus"}
            podDisruptionBudget.enabled=false
            podDisruptionBudget.maxUnavailable="50%"
            resources={"limits": {"cpu": "2"}}
            podSecurityContext={"runAsUser": 1000}
            podLabels={"team": "platform"}
            podAnnotations={"team": "platform"}
            priorityClassName="high"
            nodeSelector={"disk": "ssd"}
            tolerations=[{"key": "dedicated", "operator": "Exists"}]
            affinity={"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1}]}}
            topologySpreadConstraints=[{"topologyKey": "rack"}]
            """;

    /** What Helm passes to a subchart. The chart only has to accept them. */
    private static final List<String> FROM_A_PARENT = List.of("global={\"team\": \"platform\"}", "enabled=true");

    /** The chart as {@code helm upgrade --reuse-values} renders it: with the released defaults in place of its own. */
    private static Path reusing;

    private static Set<String> releasedBase;

    @BeforeAll
    static void prepare(@TempDir Path folder) {
        reusing = folder.resolve("chart");
        Command.run("cp", "-R", CHART.toString(), reusing.toString()).orFail();
        Command.run("cp", ReleasedBuild.chart().resolve("values.yaml").toString(), reusing.toString())
                .orFail();
        releasedBase = render(ReleasedBuild.chart(), SWITCHES);
    }

    static Stream<String> changes() {
        return CHANGES.lines();
    }

    @ParameterizedTest
    @MethodSource("changes")
    void aValueHasTheEffectThatItHad(String change) {
        assertSameEffect(
                releasedBase,
                Stream.concat(SWITCHES.stream(), Stream.of(change)).toList());
    }

    @Test
    void soHaveTheSwitches() {
        assertSameEffect(render(ReleasedBuild.chart(), List.of()), SWITCHES);
    }

    private static void assertSameEffect(Set<String> before, List<String> values) {
        Set<String> released = render(ReleasedBuild.chart(), values);
        Set<String> added = new TreeSet<>(released);
        added.removeAll(before);
        Set<String> removed = names(before);
        removed.removeAll(released);
        assertThat(added.size() + removed.size()).as("effects in the release").isPositive();

        for (Path chart : List.of(CHART, reusing)) {
            Set<String> current = render(chart, values);
            assertThat(added).as("what it adds, in %s", chart).isSubsetOf(current);
            assertThat(removed).as("what it removes, in %s", chart).noneMatch(current::contains);
        }
    }

    @Test
    void theObjectsKeepTheirNamesAlsoInASubchart() {
        List<String> values =
                Stream.concat(SWITCHES.stream(), FROM_A_PARENT.stream()).toList();

        assertThat(names(releasedBase)).isNotEmpty().isSubsetOf(render(CHART, values));
    }

    @Test
    void theDefaultsStay() throws IOException {
        assertThat(defaults(ReleasedBuild.chart()))
                .contains(".replicaCount = 2", ".allowedHosts = []", ".defaults = {}")
                .isSubsetOf(defaults(CHART));
    }

    @Test
    void everyReleasedValueIsTried() throws IOException {
        JsonObject schema =
                new JsonObject(Files.readString(ReleasedBuild.chart().resolve("values.schema.json")));

        assertThat(Stream.concat(changes(), FROM_A_PARENT.stream()).map(change -> "." + change.split("=", 2)[0]))
                .hasSameElementsAs(paths("", schema).toList());
    }

    private static Stream<String> paths(String path, JsonObject schema) {
        JsonObject properties = schema.getJsonObject("properties");
        return properties == null
                ? Stream.of(path)
                : properties.fieldNames().stream()
                        .flatMap(name -> paths(path + "." + name, properties.getJsonObject(name)));
    }

    private static List<String> defaults(Path chart) throws IOException {
        return leaves("", parse(Files.readString(chart.resolve("values.yaml")))).toList();
    }

    private static Set<String> names(Set<String> leaves) {
        return leaves.stream()
                .filter(leaf -> leaf.matches("\\w+\\.metadata\\.name = .*"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Every value in the rendered objects, as {@code Service.spec.ports[http].port = 80}. */
    private static Set<String> render(Path chart, List<String> values) {
        List<String> words = new ArrayList<>(
                List.of("helm", "template", "wakeline", chart.toString(), "--set-json=image.tag=\"1\""));
        values.forEach(value -> words.add("--set-json=" + value));
        return Stream.of(Command.run(words, "").orFail().split("(?m)^---$"))
                .filter(document -> !document.isBlank())
                .map(ChartCompatibilityIT::parse)
                .flatMap(object -> leaves(String.valueOf(object.get("kind")), object))
                .filter(leaf -> !leaf.contains("app.kubernetes.io/version"))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Map<?, ?> parse(String yaml) {
        return YAML.unmarshal(yaml, Map.class);
    }

    /** An item of a list is known by its name and not by its place, so that others may join it. So is a JVM flag. */
    private static Stream<String> leaves(String path, Object value) {
        if (path.endsWith("[JAVA_OPTS].value")) {
            return Stream.of(value.toString().split(" ")).map(flag -> path + " has " + flag);
        }
        if (value instanceof Map<?, ?> map && !map.isEmpty()) {
            return map.entrySet().stream().flatMap(field -> leaves(path + "." + field.getKey(), field.getValue()));
        }
        if (value instanceof List<?> list && !list.isEmpty()) {
            return list.stream().flatMap(item -> {
                Object name = item instanceof Map<?, ?> map && map.containsKey("name") ? map.get("name") : "";
                return leaves(path + "[" + name + "]", item);
            });
        }
        return Stream.of(path + " = " + value);
    }
}
