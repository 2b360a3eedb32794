package io.wakeline.platform.kubernetes.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScaleTargetTest {
    private static final String TEMPLATE = "template: {spec: {containers: [{name: app, image: 'api:1'}]}}";

    @Test
    void theDeploymentsAnnotationsWinOverItsTemplates() {
        ScaleTarget target = YamlObjects.deployment(
                "name: api, annotations: {wakeline.io/timeout: 5s, other.io/window: 1s}",
                "template: {metadata: {%s}, spec: {}}".formatted(YamlObjects.annotations("timeout=9s; hosts=a.test")),
                "");

        assertThat(target.declared().annotations()).isEqualTo(Map.of("timeout", "5s", "hosts", "a.test"));
    }

    @Test
    void theSelectorKeepsItsExpressions() {
        ScaleTarget target = YamlObjects.deployment("name: api", TEMPLATE + """
                , selector: {matchLabels: {app: api}, matchExpressions: [
                  {key: tier, operator: In, values: [a, b]}, {key: zone, operator: NotIn, values: [c]},
                  {key: live, operator: Exists}, {key: old, operator: DoesNotExist}]}""", "");

        assertThat(target.declared().selector()).isEqualTo("app=api,tier in (a,b),zone notin (c),live,!old");
    }

    @Test
    void onlyTheTemplateChangesItsDigest() {
        String digest =
                YamlObjects.deployment("name: api", TEMPLATE, "").declared().template();

        assertThat(YamlObjects.deployment(
                                "name: api, " + YamlObjects.annotations("timeout=1s"), TEMPLATE + ", replicas: 4", "")
                        .declared()
                        .template())
                .isEqualTo(digest);
        assertThat(YamlObjects.deployment("name: api", TEMPLATE.replace(":1", ":2"), "")
                        .declared()
                        .template())
                .isNotEqualTo(digest);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                              | false |
            replicas: 3, updatedReplicas: 3 | false |
            replicas: 3, updatedReplicas: 1 | true  |
            replicas: 1                     | true  |
            conditions: [{type: ReplicaFailure, status: 'True', message: over quota}]  | false | over quota
            conditions: [{type: ReplicaFailure, status: 'False', message: over quota}] | false |
            conditions: [{type: Progressing, status: 'True', message: fine}]           | false |
            """)
    void theStatusTellsOfAnUpdateAndOfPodsThatCannotBeMade(String status, boolean rolling, String failure) {
        ScaleTarget target = YamlObjects.deployment("name: api", TEMPLATE, status);

        assertThat(target.rolling()).isEqualTo(rolling);
        assertThat(target.failure()).isEqualTo(Optional.ofNullable(failure));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            argocd                  | argocd
            wakeline                |
            argocd wakeline         |
            wakeline-fence-7        |
            wakeline-fence-7 argocd | argocd
            """)
    void theWriterIsWhoeverElseManagesTheReplicas(String managers, String writer) {
        String fields = Stream.of(managers.split(" ", -1))
                .map(manager -> ", {manager: " + manager + ", fieldsV1: {'f:spec': {'f:replicas': {}}}}")
                .collect(Collectors.joining());
        ScaleTarget target = YamlObjects.deployment(
                "name: api, managedFields: [{manager: helm, fieldsV1: {'f:spec': {'f:template': {}}}}" + fields + "]",
                TEMPLATE,
                "");

        assertThat(target.writer()).isEqualTo(Optional.ofNullable(writer));
    }
}
