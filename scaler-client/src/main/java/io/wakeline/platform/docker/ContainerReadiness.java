package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.wakeline.app.Revision;
import io.wakeline.platform.instance.ReadinessRule;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.ListenAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the moment at which a container is ready: its port answers, if it has one, and then its healthcheck passes.
 * The engine first runs that after its interval, 30 s by default, so it is run here too. Belongs to the platform's thread.
 */
final class ContainerReadiness {
    /** What it needs of the container, and tells of it. */
    interface Subject {
        Container container();

        void unreachable(Optional<String> why);

        void ready(InetSocketAddress address);
    }

    static final InetSocketAddress NO_ADDRESS = InetSocketAddress.createUnresolved("", 0);

    private static final Logger LOG = LoggerFactory.getLogger(ContainerReadiness.class);
    private static final long FIRST_NOTICE_MILLIS = 10_000;

    /** Silence may be a first page that takes long to build, so each probe that meets it waits twice as long. */
    private static final Duration FIRST_SILENCE = Duration.ofSeconds(2);

    private final DockerContext context;
    private final Revision revision;
    private final Subject subject;
    private final Optional<Integer> port;
    private final boolean engineIsCurrent;
    private final long began = System.nanoTime();
    private InetSocketAddress address = NO_ADDRESS;
    private Duration silence = FIRST_SILENCE;
    private long notice = FIRST_NOTICE_MILLIS;
    private boolean cancelled;

    /** {@code engineIsCurrent} is false if the engine's last check may be from before a pause. */
    ContainerReadiness(DockerContext context, Revision revision, Subject subject, boolean engineIsCurrent) {
        this.context = context;
        this.revision = revision;
        this.subject = subject;
        this.engineIsCurrent = engineIsCurrent;
        this.port = revision.settings().get(Keys.CONTAINER_PORT);
    }

    void cancel() {
        cancelled = true;
    }

    void poll() {
        if (cancelled) {
            return;
        }
        if (port.isPresent() && address.isUnresolved() && !locate(port.get())) {
            context.watcher().refresh(subject.container().id());
            context.vertx().setTimer(1000, timer -> poll());
            return;
        }
        portAnswers().compose(answers -> isHealthy()).onComplete(result -> {
            if (cancelled) {
                return;
            }
            if (result.succeeded()) {
                subject.ready(address);
            } else {
                notReady(result.cause());
            }
        });
    }

    private boolean locate(int number) {
        Optional<InetSocketAddress> found =
                subject.container().networks().addressOf(number, ContainerNetworks.Vantage.current());
        address = found.orElse(NO_ADDRESS);
        subject.unreachable(
                found.isPresent()
                        ? Optional.empty()
                        : Optional.of(
                                "its port " + number
                                        + " cannot be reached; put it on a network of Wakeline's, or publish the port if Wakeline runs on the host"));
        return found.isPresent();
    }

    private void notReady(Throwable cause) {
        long age = (System.nanoTime() - began) / 1_000_000;
        if (age >= notice) {
            LOG.info("{}: not ready after {}s: {}", revision.id(), notice / 1000, cause.getMessage());
            notice *= 3;
        }
        // A command in a container costs some tens of milliseconds of CPU, and a refused connection next to nothing.
        long pause = cause instanceof Unhealthy
                ? Math.min(1000, Math.max(20, age / 10))
                : Math.min(250, Math.max(5, age / 100));
        context.vertx().setTimer(pause, timer -> poll());
    }

    private Future<Void> portAnswers() {
        if (port.isEmpty()) {
            return Future.succeededFuture();
        }
        ReadinessRule rule = ReadinessRule.of(revision.settings())
                .withCommand(subject.container().healthcheck().map(Container.Healthcheck::command));
        long sent = System.nanoTime();
        return Future.fromCompletionStage(
                        context.prober().probe(address, rule.probe(port.get()), silence),
                        context.vertx().getOrCreateContext())
                .compose(result -> {
                    silence = System.nanoTime() - sent >= silence.toNanos() ? silence.multipliedBy(2) : silence;
                    return rule.passes(result)
                            ? Future.succeededFuture()
                            : Future.failedFuture(ListenAddress.show(address) + ": " + rule.describe(result));
                });
    }

    private Future<Void> isHealthy() {
        Container container = subject.container();
        boolean healthy = container.health() == Container.Health.HEALTHY;
        if (container.healthcheck().isEmpty() || (healthy && engineIsCurrent) || cancelled) {
            return Future.succeededFuture();
        }
        if (!revision.settings().get(Keys.EARLY_READY)) {
            return healthy
                    ? Future.succeededFuture()
                    : Future.failedFuture(new Unhealthy("the engine does not call it healthy"));
        }
        Container.Healthcheck check = container.healthcheck().get();
        return context.exec()
                .run(container.id(), check.command(), Optional.empty(), check.timeout())
                .compose(result -> result.exitedWith(0)
                        ? Future.succeededFuture()
                        : Future.failedFuture(new Unhealthy("its healthcheck " + result.description())));
    }

    private static final class Unhealthy extends Exception {
        private static final long serialVersionUID = 1;

        Unhealthy(String message) {
            super(message, null, false, false);
        }
    }
}
