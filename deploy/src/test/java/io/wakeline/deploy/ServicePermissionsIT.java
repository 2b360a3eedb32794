package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What environments add to the rights of Wakeline's ServiceAccount. No interceptor runs. */
@Execution(ExecutionMode.CONCURRENT)
class ServicePermissionsIT {
    private static final String REFUSAL = "Wakeline may change only";

    @RegisterExtension
    static final Installation wakeline =
            new Installation().set("replicaCount", 0).set("environments.enabled", true);

    @BeforeAll
    static void createServices() {
        Cluster.apply(wakeline.namespace(), """
                apiVersion: v1
                kind: Service
                metadata: {name: web}
                spec: {selector: {app: web}, ports: [{port: 80}]}
                ---
                apiVersion: v1
                kind: Service
                metadata: {name: taken}
                spec: {selector: {app: web, wakeline.io/intercepted-by: wakeline}, ports: [{port: 80}]}
                ---
                apiVersion: v1
                kind: Service
                metadata: {name: bare}
                spec: {ports: [{port: 80}]}
                """);
        Cluster.await("the policy to take effect")
                .until(() ->
                        patch("web", "{metadata: {labels: {a: b}}}").output().contains(REFUSAL));
    }

    @Test
    void itMayAddAndRemoveItsKey() {
        assertThat(patch("web", "{spec: {selector: {wakeline.io/intercepted-by: wakeline}}}")
                        .orFail())
                .contains("intercepted-by");
        assertThat(patch("taken", "{spec: {selector: {wakeline.io/intercepted-by: null}}}")
                        .orFail())
                .doesNotContain("intercepted-by");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            web   | {spec: {selector: {app: other}}}
            web   | {spec: {selector: {tier: db}}}
            web   | {spec: {selector: null}}
            taken | {spec: {selector: {app: null}}}
            bare  | {spec: {selector: {wakeline.io/intercepted-by: wakeline}}}
            web   | {spec: {ports: [{port: 80, targetPort: 81}]}}
            web   | {spec: {type: NodePort}}
            web   | {spec: {sessionAffinity: ClientIP, selector: {wakeline.io/intercepted-by: wakeline}}}
            web   | {metadata: {annotations: {wakeline.io/probe-now: now}}}
            web   | {metadata: {managedFields: [{}]}}
            """)
    void thePolicyRefusesAnyOtherChange(String service, String change) {
        assertThat(patch(service, change).output()).contains(REFUSAL);
    }

    @ParameterizedTest
    @CsvSource({
        "list, ingresses, yes",
        "patch, ingresses, no",
        "update, services, no",
        "create, services, no",
        "delete, services, no",
        "list, namespaces, no",
        "list, namespaces/NAME, yes",
        "patch, namespaces/NAME, no",
        "get, secrets, no"
    })
    void rbacAllowsNoMoreThanItNeeds(String verb, String resource, String allowed) {
        Command answer = Cluster.kubectl(
                "auth",
                "can-i",
                verb,
                resource.replace("NAME", wakeline.namespace()),
                "--namespace",
                wakeline.namespace(),
                "--as=" + wakeline.user());

        assertThat(answer.output().lines()).last().isEqualTo(allowed);
    }

    /** Without the document marker, kubectl would take the YAML for JSON. */
    private static Command patch(String service, String change) {
        return Cluster.kubectl(
                "patch",
                "service/" + service,
                "--namespace",
                wakeline.namespace(),
                "--as=" + wakeline.user(),
                "--field-manager=wakeline",
                "--dry-run=server",
                "--type=merge",
                "--output=jsonpath={.spec.selector}",
                "--patch=---\n" + change);
    }
}
