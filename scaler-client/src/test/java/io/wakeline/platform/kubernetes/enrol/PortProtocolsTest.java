package io.wakeline.platform.kubernetes.enrol;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import io.wakeline.platform.kubernetes.view.YamlObjects;
import io.wakeline.settings.value.Protocol;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortProtocolsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # The Service's port        | container's | its probe                            | annotations    | carries
            name: main                  | app         | ''                                   | ''             | TCP
            name: http                  | app         | ''                                   | ''             | HTTP1
            name: admin-http            | app         | ''                                   | ''             | HTTP1
            name: grpc-api              | app         | ''                                   | ''             | HTTP1
            name: metrics               | app         | ''                                   | ''             | HTTP1
            name: main                  | web         | ''                                   | ''             | HTTP1
            name: webhook               | app         | ''                                   | ''             | TCP
            name: http-tls              | app         | ''                                   | ''             | TCP
            name: tcp-metrics           | app         | ''                                   | ''             | TCP
            name: https                 | http        | ''                                   | ''             | TCP
            appProtocol: http           | app         | ''                                   | ''             | HTTP1
            appProtocol: grpc           | app         | ''                                   | ''             | HTTP1
            appProtocol: postgresql     | http        | httpGet: {port: 8080}                | ''             | TCP
            appProtocol: example.com/ws | http        | ''                                   | ''             | HTTP1
            name: main                  | app         | httpGet: {port: app}                 | ''             | HTTP1
            name: main                  | app         | grpc: {port: 8080}                   | ''             | HTTP1
            name: main                  | app         | httpGet: {port: 9090}                | ''             | TCP
            name: main                  | app         | tcpSocket: {port: 8080}              | ''             | TCP
            appProtocol: http           | http        | httpGet: {port: 8080, scheme: HTTPS} | ''             | TCP
            name: main                  | app         | ''                                   | protocol=h2c   | HTTP1
            name: http                  | app         | httpGet: {port: 8080}                | protocol=tcp   | TCP
            appProtocol: http           | app         | ''                                   | protocol=tcp   | HTTP1
            appProtocol: http           | app         | ''                                   | protocol=https | TCP
            """)
    void aPortIsHttpOnlyIfSomethingSaysSoAndNothingSaysTls(
            String port, String containerPort, String probe, String annotations, Protocol carries) {
        ServiceView service = YamlObjects.service("name: web", "ports: [{port: 80, targetPort: 8080, " + port + "}]");
        ScaleTarget workload = YamlObjects.deployment(
                "name: web, " + YamlObjects.annotations(annotations), """
                template: {spec: {containers: [{name: app, ports: [{name: %s, containerPort: 8080}], readinessProbe: {%s}}]}}
                """.formatted(containerPort, probe), "");

        assertThat(PortProtocols.of(service.ports().get(0), workload.declared()))
                .isEqualTo(carries);
    }
}
