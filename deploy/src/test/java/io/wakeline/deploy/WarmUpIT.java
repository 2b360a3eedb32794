package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WarmUpIT {
    @RegisterExtension
    static final Installation wakeline = new Installation()
            .set("replicaCount", 1)
            .set("extraEnv", List.of(Map.of("name", "WAKELINE_WARM_UP", "value", "1m")));

    @Test
    void readinessWaitsForItOnlyWhileAnotherInterceptorServes() {
        assertThat(log()).contains("Listening on").doesNotContain("Warming up");
        wakeline.restart();
        assertThat(log()).containsSubsequence("Warming up", "Listening on").doesNotContain("warm-up failed");
    }

    private static String log() {
        return Cluster.kubectl(
                        "logs", wakeline.somePods().get(0).getMetadata().getName(), "--namespace", wakeline.home())
                .orFail();
    }
}
