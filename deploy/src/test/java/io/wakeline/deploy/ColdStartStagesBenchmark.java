package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Times the stages of an instant app's cold starts. In some further starts, it changes an annotation of the pod every
 * 100 ms, to see whether the kubelet then reports its address sooner. It runs only when it is named.
 */
class ColdStartStagesBenchmark {
    @RegisterExtension
    static final Installation wakeline =
            new Installation().set("javaOpts", "").set("extraEnv", List.of()).set("resources.requests.cpu", "100m");

    private final Map<String, Instant> bound = new ConcurrentHashMap<>();
    private final Map<String, Instant> addressed = new ConcurrentHashMap<>();

    @Test
    void stages() {
        App app = wakeline.app("instant")
                .editContainer(
                        container -> container.getResources().getRequests().put("cpu", new Quantity("500m")))
                .with("window", "1s")
                .with("sleep-after", "1s")
                .create();
        Map<String, List<Double>> plain = new LinkedHashMap<>();
        Map<String, List<Double>> touched = new LinkedHashMap<>();
        Random random = new Random();
        var pods = Cluster.API.pods().inNamespace(app.namespace());
        try (Watch ignored = pods.withResourceVersion(pods.list().getMetadata().getResourceVersion())
                .watch(new PodTimes())) {
            for (int start = 0; start < Integer.getInteger("starts", 50); start++) {
                coldStart(app, false, random, plain);
                if (start % 2 == 0) {
                    coldStart(app, true, random, touched);
                }
            }
        }
        print("Plain", plain);
        print("Touched", touched);
    }

    private void coldStart(App app, boolean touch, Random random, Map<String, List<Double>> stages) {
        HttpEndpoint interceptor = wakeline.interceptors().get(random.nextInt(2));
        assertThat(interceptor.get("nobody.test", "/").outcome()).isEqualTo("no-route");
        // Or every start would meet the kubelet's one-second relist at the same phase.
        LockSupport.parkNanos(random.nextInt(1_000_000_000));
        AuditLog audit = wakeline.audit();
        CompletableFuture<TimedResponse> request =
                CompletableFuture.supplyAsync(() -> interceptor.get(app.host(), "/"));
        while (touch && !request.isDone()) {
            bound.keySet().stream().filter(pod -> !addressed.containsKey(pod)).forEach(pod -> touch(app, pod));
            LockSupport.parkNanos(100_000_000);
        }
        TimedResponse answer = request.join();
        String pod = answer.field("pod");
        Cluster.await("the pod's address").until(() -> addressed.containsKey(pod));
        Instant written = audit.writesTo("deployments/scale").get(0).received();
        Instant usable = Collections.max(List.of(addressed.get(pod), answer.portOpened()));
        assertThat(answer.portOpened()).isAfter(answer.sent());

        note(stages, "request to scale write", answer.sent(), written);
        note(stages, "scale write to pod bound", written, bound.get(pod));
        note(stages, "pod bound to port open", bound.get(pod), answer.portOpened());
        note(stages, "port open to address in the API", answer.portOpened(), usable);
        note(stages, "address to answer", usable, answer.answered());
        note(stages, "request to answer", answer.sent(), answer.answered());
        Cluster.await("sleep")
                .until(() -> app.pods().isEmpty()
                        && app.revision().getString("state").equals("asleep"));
    }

    private static void touch(App app, String pod) {
        Cluster.API
                .pods()
                .inNamespace(app.namespace())
                .withName(pod)
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        "{\"metadata\":{\"annotations\":{\"touched\":\"" + System.nanoTime() + "\"}}}");
    }

    private static void note(Map<String, List<Double>> stages, String name, Instant from, Instant to) {
        stages.computeIfAbsent(name, first -> new ArrayList<>())
                .add(Duration.between(from, to).toNanos() / 1e6);
    }

    private static void print(String series, Map<String, List<Double>> stages) {
        stages.forEach((name, millis) -> {
            Collections.sort(millis);
            int count = millis.size();
            System.out.printf(
                    Locale.ROOT,
                    "%s, %d starts, %s: median %.0f ms (%.0f to %.0f)%n",
                    series,
                    count,
                    name,
                    (millis.get((count - 1) / 2) + millis.get(count / 2)) / 2,
                    millis.get(0),
                    millis.get(count - 1));
        });
    }

    /** When a watch first shows each pod with a node, and with an address. */
    private final class PodTimes implements Watcher<Pod> {
        @Override
        public void eventReceived(Action action, Pod pod) {
            Instant now = Instant.now();
            if (pod.getSpec().getNodeName() != null) {
                bound.putIfAbsent(pod.getMetadata().getName(), now);
            }
            if (pod.getStatus().getPodIP() != null) {
                addressed.putIfAbsent(pod.getMetadata().getName(), now);
            }
        }

        @Override
        public void onClose(WatcherException cause) {
            // The wait for the next address fails.
        }
    }
}
