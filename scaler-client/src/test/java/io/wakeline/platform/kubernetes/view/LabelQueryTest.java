package io.wakeline.platform.kubernetes.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelQueryTest {
    private static final Map<String, String> LABELS = Map.of("app", "web", "example.com/tier", "a", "index", "");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                        | true
            app=web                                   | true
            app == web                                | true
            app=we                                    | false
            app!=web                                  | false
            app!=db                                   | true
            absent!=web                               | true
            app                                       | true
            absent                                    | false
            !app                                      | false
            !absent                                   | true
            index                                     | true
            index=                                    | true
            absent=                                   | false
            app in (db, web)                          | true
            app in (db)                               | false
            absent in (web)                           | false
            app notin (db,web)                        | false
            absent notin (web)                        | true
            example.com/tier in (a,b),app=web,!canary | true
            example.com/tier in (a,b),app=db          | false
            """)
    void aQueryMatchesAsInKubernetes(String text, boolean matches) {
        assertThat(LabelQuery.parse(text).orElseThrow().matches(LABELS)).isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"=web", "app web", "app=web,!", "{\"app\":\"web\"}"})
    void otherTextIsNoQuery(String text) {
        assertThat(LabelQuery.parse(text)).isEmpty();
    }

    @Test
    void onlyATermWithOneValueRequiresALabel() {
        assertThat(LabelQuery.parse("a=1,b in (2),c in (3,4),d!=5,e,!f")
                        .orElseThrow()
                        .required())
                .isEqualTo(Map.of("a", "1", "b", "2"));
    }

    @Test
    void aWorkloadsSelectorBecomesAQuery() {
        ScaleTarget target = YamlObjects.deployment("name: web", """
                template: {spec: {}}, selector: {matchLabels: {app: web}, matchExpressions: [
                  {key: a, operator: In, values: [x, z]}, {key: b, operator: NotIn, values: [x]},
                  {key: c, operator: Exists}, {key: d, operator: DoesNotExist}]}""", "");

        assertThat(target.declared().selector()).isEqualTo("app=web,a in (x,z),b notin (x),c,!d");
    }
}
