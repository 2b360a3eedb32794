package io.wakeline.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Deploys and visitors at random moments of an environment's sleeps and wakes. -Dseed repeats the choices. */
class EnvironmentDeploysIT {
    private static final int SLEEPS = Cluster.THOROUGH ? 21 : 3;

    @RegisterExtension
    static final Installation wakeline = new Installation()
            .set("environments.enabled", true)
            .set("replicaCount", Cluster.THOROUGH ? 2 : 1)
            .set("defaults.window", "1s")
            .set("defaults.sleep-after", "2s");

    private final Environment environment = new Environment(wakeline, wakeline.namespace());
    private final Shop shop = new Shop(wakeline.namespace());
    private final long seed = Long.getLong("seed", System.nanoTime());
    private final Random random = new Random(seed);
    private final List<String> failures = new CopyOnWriteArrayList<>();
    private int served;

    @Test
    void noDeployAndNoRequestFailsAndAnUninstallGivesAllBack() throws IOException {
        try (Traefik traefik = new Traefik(shop.namespace())) {
            shop.helmUpgrade("0").orFail();
            shop.awaitPage(traefik);
            environment.label();

            for (int sleep = 1; sleep <= SLEEPS; sleep++) {
                environment.awaitZero();
                // Either may come first: while the pods stop, while they are gone, during the wake, or after it.
                CompletableFuture<Void> deploy = deployAfter(random.nextInt(10_000), sleep);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(6_000)));
                visitUntil(
                        traefik,
                        () -> deploy.isDone()
                                && environment.selector("frontend").containsKey(Environment.SELECTOR_KEY));
                deploy.join();
                // A last one at about the time when it goes to sleep.
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2_000 + random.nextInt(4_000)));
                visit(traefik);
            }
            System.out.printf("%d sleeps and deploys, %d requests served, seed %d%n", SLEEPS, served, seed);
            assertThat(failures).as("with the seed %d", seed).isEmpty();

            environment.awaitZero();
            wakeline.uninstall();
            assertThat(environment.sizes()).isEqualTo(Shop.SIZES);
            assertThat(environment.selector("frontend")).isEqualTo(Map.of("app", "frontend"));
            assertThat(environment.objects().keySet()).noneMatch(name -> name.startsWith("endpointslice"));
            shop.awaitPage(traefik);
        }
    }

    private CompletableFuture<Void> deployAfter(int millis, int number) {
        return CompletableFuture.runAsync(
                () -> {
                    Command deploy = number % 3 == 0
                            ? shop.helmUpgrade(Integer.toString(number))
                            : shop.kubectlApply(number % 3 == 1);
                    if (deploy.status() != 0) {
                        failures.add(Instant.now() + " " + deploy);
                    }
                },
                CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS));
    }

    /** Up to 20 requests a second, and at least 20. */
    private void visitUntil(Traefik traefik, BooleanSupplier done) {
        int least = served + failures.size() + 20;
        Cluster.await("the deploy, and the Service to be taken over again")
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofMinutes(4))
                .until(() -> {
                    visit(traefik);
                    return served + failures.size() >= least && done.getAsBoolean();
                });
    }

    private void visit(Traefik traefik) {
        try {
            TimedResponse answer = shop.visit(traefik);
            if (answer.body().equals(Shop.PAGE)) {
                served++;
            } else {
                failures.add(answer.toString());
            }
        } catch (CompletionException e) {
            failures.add(Instant.now() + " " + e);
        }
    }
}
