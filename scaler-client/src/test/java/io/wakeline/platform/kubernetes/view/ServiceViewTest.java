package io.wakeline.platform.kubernetes.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.settings.value.Protocol;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceViewTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name: postgres                       |
            name: tcp-web                        |
            appProtocol: example.com/custom      |
            appProtocol: HTTP                    | HTTP1
            appProtocol: http2                   | HTTP1
            appProtocol: grpc-web                | HTTP1
            appProtocol: kubernetes.io/ws        | HTTP1
            appProtocol: kubernetes.io/h2c       | H2C
            appProtocol: grpc                    | H2C
            name: grpc, appProtocol: tcp         | H2C
            name: grpc, appProtocol: tls         | TCP
            appProtocol: TCP                     | TCP
            appProtocol: postgresql              | TCP
            appProtocol: https                   | TCP
            appProtocol: kubernetes.io/wss       | TCP
            """)
    void aPortSaysWhatItCarries(String port, Protocol protocol) {
        ServiceView service = YamlObjects.service(
                "name: api, labels: {wakeline.io/enabled: 'true'}", "ports: [{port: 80, " + port + "}]");

        assertThat(service.ports().get(0).protocol()).isEqualTo(Optional.ofNullable(protocol));
    }
}
