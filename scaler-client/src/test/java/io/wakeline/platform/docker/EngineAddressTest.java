package io.wakeline.platform.docker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import io.wakeline.problem.ConfigException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the engine is, and which version it is spoken to in. */
class EngineAddressTest {
    @ParameterizedTest
    @CsvSource({
        "'', /var/run/docker.sock",
        "unix:///run/user/1000/podman/podman.sock, /run/user/1000/podman/podman.sock",
        "tcp://socket_proxy, socket_proxy:2375",
        "' tcp://127.0.0.1:1234/ ', 127.0.0.1:1234"
    })
    void readsDockerHost(String written, String socket) throws ConfigException {
        assertThat(EngineAddress.of(Map.of("DOCKER_HOST", written)).socket()).hasToString(socket);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssh://me@server", "unix://", "/var/run/docker.sock", "tcp://", "tcp://a:port"})
    void refusesWhatItCannotReach(String written) {
        assertThatThrownBy(() -> EngineAddress.of(Map.of("DOCKER_HOST", written)))
                .hasMessageContaining("DOCKER_HOST")
                .hasMessageContaining("write unix:///PATH");
    }

    @Test
    void neverSpeaksPlainlyWhereTlsIsAskedFor() {
        assertThatThrownBy(() -> EngineAddress.of(Map.of("DOCKER_HOST", "tcp://a:2376", "DOCKER_TLS_VERIFY", "1")))
                .hasMessageContaining("TLS");
    }

    @ParameterizedTest
    @CsvSource({"1.41, 1.12, 1.41", "1.52, 1.24, 1.44", "1.60, 1.50, 1.50"})
    void negotiatesTheVersion(String newest, String oldest, String chosen) {
        assertThat(ApiVersion.negotiate(JsonObject.of("ApiVersion", newest, "MinAPIVersion", oldest)))
                .hasToString(chosen);
    }

    @Test
    void refusesAnEngineThatIsTooOld() {
        assertThatThrownBy(() -> ApiVersion.negotiate(JsonObject.of("ApiVersion", "1.24")))
                .hasMessageContaining("needs 1.25 or later");
    }
}
