package io.wakeline.platform.kubernetes.enrol;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.view.NamespaceView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.YamlObjects;
import io.wakeline.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The roles that {@link WorkloadRoles} and the {@link ServicePlanner} give in a labelled namespace. */
class NamespacePlanTest {
    private static ScaleTarget workload(String name, String metadata) {
        return YamlObjects.deployment("namespace: shop, name: " + name + ", " + metadata, """
                template: {metadata: {labels: {app: %s, chart: shop}},
                  spec: {containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}}""".formatted(name), "");
    }

    private static NamespacePlan plan(List<ScaleTarget> targets, List<ServiceView> services, Optional<String> hpa) {
        NamespaceView shop = new NamespaceView(ObjectRef.ofNamespace("shop"), "uid", Map.of());
        return new NamespacePlan(
                new OperatorSettings(Settings.DEFAULTS, AllowedHosts.ANY, true, List.of()),
                new NamespaceObjects(Optional.of(shop), targets, services, ref -> false, ref -> false, ref -> hpa),
                Optional.empty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                           | web          | MEMBER
            ''                                                           | keda-hpa-web | LEFT_ALONE
            labels: {wakeline.io/enabled: "true"}                        | web          | APP
            labels: {wakeline.io/enabled: "false"}                       | web          | none
            ownerReferences: [{controller: true, kind: Widget, name: a}] | web          | LEFT_ALONE
            ownerReferences: [{kind: Widget, name: a}]                   | web          | MEMBER
            """)
    void aWorkloadIsAMemberUnlessItSaysOtherwiseOrAnotherScalesIt(String metadata, String hpa, String role) {
        ScaleTarget web = workload("web", metadata);

        NamespacePlan plan = plan(List.of(web), List.of(), Optional.of(hpa));

        assertThat(plan.roleOf(web.ref()).map(Enum::name).orElse("none")).isEqualTo(role);
    }

    @Test
    void aWorkloadThatHasTheNameOfAnAppIsLeftAlone() {
        ScaleTarget web = workload("web", "");
        ScaleTarget app =
                workload("web-v2", "labels: {wakeline.io/enabled: 'true'}, annotations: {wakeline.io/app: web}");

        assertThat(plan(List.of(web, app), List.of(), Optional.empty()).roleOf(web.ref()))
                .contains(WorkloadRole.LEFT_ALONE);
    }

    @Test
    void withOneWorkloadTooManyNoneIsAMember() {
        List<ScaleTarget> all = IntStream.rangeClosed(0, WorkloadRoles.MOST_MEMBERS)
                .mapToObj(i -> workload("w" + i, ""))
                .toList();
        ObjectRef last = all.get(all.size() - 1).ref();

        assertThat(plan(all.subList(1, all.size()), List.of(), Optional.empty()).roleOf(last))
                .contains(WorkloadRole.MEMBER);
        NamespacePlan over = plan(all, List.of(), Optional.empty());
        assertThat(over.roleOf(last)).isEmpty();
        assertThat(over.problems()).singleElement().asString().contains("none of them sleeps");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # label | selector                                | further spec       | port             | role
            none    | app: web                                | ''                 | ''               | INTERNAL
            true    | app: web                                | ''                 | ''               | ENTRY
            none    | app: web                                | type: NodePort     | ''               | ENTRY
            none    | app: web                                | type: LoadBalancer | ''               | ENTRY
            false   | app: web                                | type: LoadBalancer | ''               | none
            false   | app: web, wakeline.io/intercepted-by: a | ''                 | ''               | RELEASED
            none    | app: web                                | clusterIP: None    | ''               | SKIPPED
            true    | app: web                                | clusterIP: None    | ''               | UNSEEN
            true    | app: web                                | ''                 | protocol: UDP    | UNSEEN
            none    | app: web                                | ''                 | targetPort: nope | SKIPPED
            true    | chart: shop                             | ''                 | ''               | UNSEEN
            none    | app: excluded                           | type: NodePort     | ''               | none
            """)
    void aServiceIsTakenOverOnlyIfAllOfItsTrafficCanBe(
            String label, String selector, String spec, String port, String role) {
        List<ScaleTarget> targets =
                List.of(workload("web", ""), workload("excluded", "labels: {wakeline.io/enabled: 'false'}"));
        ServiceView service = YamlObjects.service(
                "name: web, labels: {wakeline.io/enabled: '" + label + "'}",
                "selector: {%s}, ports: [{port: 8080, %s}], %s".formatted(selector, port, spec));

        NamespacePlan plan = plan(targets, List.of(service), Optional.empty());

        assertThat(plan.service(service.ref()).map(one -> one.role().name()).orElse("none"))
                .isEqualTo(role);
    }
}
