package io.wakeline.platform.kubernetes.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CustomTargetTest {
    private static ScaleTarget widget(String spec, String selectorOfScale) {
        ScaleTarget watched = CustomTarget.of(
                ObjectRef.Kind.of("Widget", "example.com/v1"),
                YamlObjects.generic("name: cache", "spec: {" + spec + "}"));
        return CustomTarget.scaled(
                watched,
                JsonObject.of(
                        "metadata",
                        JsonObject.of("resourceVersion", "7"),
                        "status",
                        JsonObject.of("selector", selectorOfScale)));
    }

    private static ScaleTarget owned(String name, int port) {
        return YamlObjects.deployment("name: " + name, """
                selector: {matchLabels: {app: %s}},
                template: {metadata: {labels: {app: %1$s}}, spec: {containers: [{name: app, ports: [{containerPort: %d}]}]}}
                """.formatted(name, port), "");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            selector: {matchLabels: {app: a}}                                         | ''    | app=a | 0
            selector: {matchLabels: {app: a}}                                         | app=b | app=b | 0
            template: {spec: {containers: [{name: a, ports: [{containerPort: 80}]}]}} | app=b | app=b | 1
            template: {metadata: {}}                                                  | ''    | ''    | 0
            template: small, selector: 7                                              | app=b | app=b | 0
            template: {spec: {containers: many}}                                      | app=b | app=b | 0
            """)
    void fieldsCountOnlyIfTheyAreLikeADeployments(String spec, String ofScale, String selector, int ports) {
        ScaleTarget.Declared declared = widget(spec, ofScale).declared();

        assertThat(declared.selector()).isEqualTo(selector);
        assertThat(declared.ports()).hasSize(ports);
    }

    @Test
    void theScaleGivesTheSizeTheVersionAndWithoutATemplateThePodsLabels() {
        ScaleTarget target = widget("replicas: 3", "app=cache,tier in (a,b)");

        assertThat(target.replicas()).as("which a Scale leaves out").isZero();
        assertThat(target.version()).isEqualTo(7);
        assertThat(target.declared().podLabels()).isEqualTo(Map.of("app", "cache"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            app=server | app=server | [6379]
            ''         | app=proxy  | [80]
            app=other  | app=other  | []
            """)
    void anOperatorsObjectRunsThePodsOfTheFirstOwnedWorkloadThatItSelects(
            String ofScale, String selector, String ports) {
        ScaleTarget target =
                CustomTarget.running(widget("", ofScale), Stream.of(owned("server", 6379), owned("proxy", 80)));

        assertThat(target.ref().name()).isEqualTo("cache");
        assertThat(target.declared().selector()).isEqualTo(selector);
        assertThat(target.declared().ports().stream()
                        .map(ContainerPortView::number)
                        .toList())
                .hasToString(ports);
    }
}
