package io.wakeline.platform.kubernetes.api;

import static java.time.Duration.ofSeconds;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.wakeline.time.ManualScheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;

/**
 * One interceptor's way to the API server. Each call really crosses the socket, but within one task of the manual
 * scheduler, so that delays and losses are on the test's clock and calls interleave the same way in every run.
 */
public final class SimulatedLink extends ApiClient {
    private static final Duration TIMEOUT = ofSeconds(5);

    /** What happens to a call. */
    public enum Fault {
        NONE,
        /** It fails at once, and never arrives. */
        RESET,
        REQUEST_LOST,
        ANSWER_LOST
    }

    private final ManualScheduler time;
    private Fault fault = Fault.NONE;
    private String methods = "";
    private Duration toServer = Duration.ZERO;
    private Duration toClient = Duration.ZERO;

    SimulatedLink(KubernetesClient client, ManualScheduler time) {
        super(client);
        this.time = time;
    }

    /** For the calls from now on whose method matches the pattern. */
    public void fail(String pattern, Fault next) {
        methods = pattern;
        fault = next;
    }

    public void heal() {
        fault = Fault.NONE;
    }

    public void delay(Duration requests, Duration answers) {
        toServer = requests;
        toClient = answers;
    }

    @Override
    CompletionStage<Reply> send(HttpRequest.Builder request) {
        Fault fate = request.build().method().matches(methods) ? fault : Fault.NONE;
        CompletableFuture<Reply> result = new OnScheduler<>();
        if (fate == Fault.RESET) {
            time.execute(() -> result.completeExceptionally(new IOException("Connection reset")));
        } else if (fate != Fault.REQUEST_LOST) {
            time.after(toServer, () -> {
                Reply reply = super.send(request).toCompletableFuture().join();
                if (fate == Fault.NONE) {
                    time.after(toClient, () -> result.complete(reply));
                }
            });
        }
        time.after(TIMEOUT, () -> result.completeExceptionally(new TimeoutException()));
        return result;
    }

    /** Keeps the stages that name no executor off the common pool. */
    private final class OnScheduler<T> extends CompletableFuture<T> {
        @Override
        public Executor defaultExecutor() {
            return time;
        }

        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            return new OnScheduler<>();
        }
    }
}
