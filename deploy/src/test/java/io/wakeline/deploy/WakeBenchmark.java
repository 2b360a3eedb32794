package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Quantity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Times cold starts on the cluster, as docs/performance.md describes. It runs only when it is named. */
class WakeBenchmark {
    @RegisterExtension
    static final Installation wakeline =
            new Installation().set("javaOpts", "").set("extraEnv", List.of()).set("resources.requests.cpu", "100m");

    @Test
    void coldStarts() {
        App app = wakeline.app("slow")
                .withProbe()
                .editContainer(
                        container -> container.getResources().getRequests().put("cpu", new Quantity("500m")))
                .listeningAfter(Duration.ofSeconds(3))
                .with("window", "1s")
                .with("sleep-after", "1s")
                .create();
        List<HttpEndpoint> interceptors = wakeline.interceptors();
        List<Duration> toWrite = new ArrayList<>();
        List<Duration> toAnswer = new ArrayList<>();

        for (int start = 0; start < Integer.getInteger("starts", 15); start++) {
            HttpEndpoint interceptor = interceptors.get(start % interceptors.size());
            // Opens the client's connection, as an ingress would have one.
            assertThat(interceptor.get("nobody.test", "/").outcome()).isEqualTo("no-route");
            AuditLog audit = wakeline.audit();

            TimedResponse answer = interceptor.get(app.host(), "/");

            assertThat(answer.portOpened()).isAfter(answer.sent());
            Instant written = audit.writesTo("deployments/scale").stream()
                    .map(AuditLog.Write::received)
                    .min(Comparator.naturalOrder())
                    .orElseThrow();
            toWrite.add(Duration.between(answer.sent(), written));
            toAnswer.add(Duration.between(answer.portOpened(), answer.answered()));
            Cluster.await("sleep").until(() -> app.revision().getString("state").equals("asleep"));
        }

        double write = median("From the request to the scale write", toWrite);
        double answer = median("From the port opening to the answer", toAnswer);
        assertThat(write).as("median milliseconds to the scale write").isLessThanOrEqualTo(20);
        assertThat(answer).as("median milliseconds to the answer").isLessThanOrEqualTo(35);
    }

    private static double median(String what, List<Duration> times) {
        double[] millis = times.stream()
                .mapToDouble(time -> time.toNanos() / 1e6)
                .sorted()
                .toArray();
        double median = (millis[(millis.length - 1) / 2] + millis[millis.length / 2]) / 2;
        System.out.printf(
                Locale.ROOT,
                "%s: median %.1f ms; in order of start, %s%n",
                what,
                median,
                times.stream().map(Duration::toMillis).toList());
        return median;
    }
}
