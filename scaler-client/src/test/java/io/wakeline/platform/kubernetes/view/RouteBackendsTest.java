package io.wakeline.platform.kubernetes.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteBackendsTest {
    private static String backends(String fields) {
        return RouteBackends.of(
                        "shop", YamlObjects.generic("name: route", fields).getAdditionalProperties())
                .stream()
                .map(ObjectRef::toString)
                .sorted()
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            defaultBackend: {service: {name: web}}                                      | shop/web
            defaultBackend: {resource: {kind: Bucket, name: web}}                       | ''
            rules: [{host: a.test}, {http: {paths: [{backend: {service: {name: a}}}]}}] | shop/a
            rules: [{backendRefs: [{name: a}, {name: b}]}, {backendRefs: [{name: a}]}]  | shop/a shop/b
            rules: [{backendRefs: [{name: a, kind: Service, group: ""}]}]               | shop/a
            rules: [{backendRefs: [{name: a, namespace: shop}]}]                        | shop/a
            rules: [{backendRefs: [{name: a, kind: ServiceImport}]}]                    | ''
            rules: [{backendRefs: [{name: a, kind: Service, group: example.com}]}]      | ''
            rules: 7                                                                    | ''
            ''                                                                          | ''
            """)
    void anIngressOrARouteNamesServices(String spec, String services) {
        assertThat(backends("spec: {" + spec + "}")).isEqualTo(services);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                    | shop/own
            {type: Accepted, status: "True"}      | shop/own
            {type: ResolvedRefs, status: "False"} | shop/own
            {type: ResolvedRefs, status: "True"}  | blog/web shop/own
            """)
    void aServiceOfAnotherNamespaceCountsOnlyOnceAGatewayHasResolvedIt(String condition, String services) {
        String route = """
                spec: {rules: [{backendRefs: [{name: own}, {name: web, namespace: blog}]}]},
                status: {parents: [{conditions: [%s]}]}""".formatted(condition);

        assertThat(backends(route)).isEqualTo(services);
    }
}
