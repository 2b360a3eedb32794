package io.wakeline.platform.kubernetes.api;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.Leadership;
import io.wakeline.platform.kubernetes.view.ObjectRef.Kind;
import io.wakeline.time.Clock;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leader election on a Lease. It compares no wall clocks: a Lease has expired once this process has seen it unchanged
 * for its duration, and a leader counts from before it sent its last renewal, so it gives up before another takes over.
 *
 * <p>One call is under way at a time, and the state belongs to the scheduler; what others read is volatile.
 */
public final class LeaseLeadership implements Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseLeadership.class);
    public static final Duration DURATION = Duration.ofSeconds(10);
    public static final Duration RENEW = Duration.ofSeconds(2);
    public static final Duration POLL = Duration.ofMillis(500);
    public static final Duration CERTAIN_FOR = RENEW.multipliedBy(2);
    public static final Duration ASIDE_FOR = DURATION.dividedBy(2);
    private static final DateTimeFormatter MICROS = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private record Term(long epoch, long renewedAt) {}

    private final ApiClient api;
    private final InstallationId installation;
    private final Watches watches;
    private final Clock clock;
    private final Scheduler scheduler;
    private final String path;
    private volatile Runnable onChange = () -> {};
    private volatile BooleanSupplier healthy = () -> true;
    private volatile @Nullable Term term;
    private volatile Optional<String> holder = Optional.empty();
    private volatile Optional<String> error = Optional.empty();
    private volatile boolean versionsWentBack;
    private long highestVersion;
    private CompletionStage<?> inFlight = CompletableFuture.completedFuture(null);
    private String seenVersion = "";
    private long seenAt;
    private long lastContact;
    private OptionalLong asideUntil = OptionalLong.empty();
    private OptionalLong announced = OptionalLong.empty();
    private boolean resigned;

    public LeaseLeadership(ClusterContext cluster) {
        this.api = cluster.api();
        this.installation = cluster.installation();
        this.watches = cluster.watches();
        this.clock = cluster.clock();
        this.scheduler = cluster.scheduler();
        this.path = installation.path(Kind.LEASE);
    }

    public void start(Runnable changed) {
        onChange = changed;
        scheduler.execute(() -> {
            lastContact = clock.nanos();
            step();
        });
    }

    /** The Lease's resourceVersion when the term began, which keeps growing even if the Lease is deleted. */
    @Override
    public OptionalLong epoch() {
        Term now = term;
        return now != null && age(now) < DURATION.toNanos() ? OptionalLong.of(now.epoch()) : OptionalLong.empty();
    }

    @Override
    public boolean certain() {
        Term now = term;
        return now != null && age(now) < CERTAIN_FOR.toNanos() && error.isEmpty() && watches.synced();
    }

    @Override
    public void leadOnlyWhile(BooleanSupplier condition) {
        healthy = condition;
    }

    @Override
    public Optional<String> fault() {
        return versionsWentBack
                ? Optional.of("the cluster's resource versions have gone back, as after a restore of etcd")
                : Optional.empty();
    }

    /** Who holds the Lease, as last seen. */
    public Optional<String> holder() {
        return holder;
    }

    public Optional<String> error() {
        return error;
    }

    /** Stops leading or trying to, and frees the Lease so that another can take it at once. */
    public CompletionStage<?> resign() {
        return scheduler
                .call(() -> {
                    resigned = true;
                    return inFlight;
                })
                .thenCompose(call -> call)
                .thenCompose(over -> {
                    term = null;
                    announced = OptionalLong.empty();
                    onChange.run();
                    return api.get(path);
                })
                .thenCompose(reply -> {
                    JsonObject lease = reply.json();
                    Object was = lease.getJsonObject("spec").remove("holderIdentity");
                    boolean ours = installation.self().equals(was);
                    return ours ? api.replace(path, lease) : CompletableFuture.completedFuture(reply);
                })
                .handle((reply, failure) -> reply); // At worst the Lease expires.
    }

    /** Frees the Lease, and leaves it to the others for some seconds. */
    public void stepAside() {
        scheduler.execute(() -> asideUntil = OptionalLong.of(clock.nanos() + ASIDE_FOR.toNanos()));
    }

    private long age(Term of) {
        return clock.nanos() - of.renewedAt();
    }

    private void step() {
        long began = clock.nanos();

        inFlight = api.get(path)
                .thenComposeAsync(reply -> acquireOrRenew(reply, began), scheduler)
                .handleAsync(
                        (done, failure) -> {
                            // First, so that nothing below can end the election by throwing.
                            scheduler.after(epoch().isPresent() && failure == null ? RENEW : POLL, this::step);
                            recordResult(failure);
                            announce();
                            return true;
                        },
                        scheduler);
    }

    /** Compares with what was last announced, because a term can also run out between two steps. */
    private void announce() {
        OptionalLong now = epoch();
        if (!now.equals(announced)) {
            announced = now;
            LOG.info("This interceptor {} runs the scaler", now.isPresent() ? "now" : "no longer");
            onChange.run();
        }
    }

    private void recordResult(@Nullable Throwable failure) {
        if (failure != null) {
            if (error.isEmpty()) {
                LOG.warn("Cannot use the Lease, and will keep trying: {}", ApiClient.explain(failure));
            }
            error = Optional.of("cannot use the Lease: " + ApiClient.explain(failure));
            return;
        }
        if (clock.nanos() - lastContact > DURATION.toNanos()) {
            LOG.info("The API server answers again");
            watches.restart(); // Whatever cut us off may have left them open and dead.
        }
        error = Optional.empty();
        lastContact = clock.nanos();
    }

    /**
     * Epochs, drains and watches all count on versions that only grow, and each interceptor remembers the highest that
     * it has seen. After a restore it would ignore the next leader, so it fails its health check, and is restarted.
     */
    private void checkOrder(long version) {
        if (version < highestVersion && !versionsWentBack) {
            versionsWentBack = true;
            LOG.error("Unhealthy until it is restarted: {}", fault().orElseThrow());
        }
        highestVersion = Math.max(highestVersion, version);
    }

    private CompletionStage<?> acquireOrRenew(ApiClient.Reply reply, long began) {
        boolean exists = reply.code() != 404;
        JsonObject lease =
                exists ? reply.json() : JsonObject.of("metadata", JsonObject.of("name", installation.name()));
        JsonObject spec = lease.getJsonObject("spec", new JsonObject());
        String version = lease.getJsonObject("metadata").getString("resourceVersion", "");
        if (!version.equals(seenVersion)) {
            seenVersion = version;
            seenAt = clock.nanos();
        }
        if (exists) {
            checkOrder(Long.parseLong(version));
        }
        holder = Optional.ofNullable(spec.getString("holderIdentity")).filter(name -> !name.isEmpty());
        boolean ours = holder.equals(Optional.of(installation.self()));
        boolean aside = asideUntil.isPresent() && asideUntil.getAsLong() - clock.nanos() > 0;
        if (versionsWentBack || !healthy.getAsBoolean() || aside) {
            term = null;
            spec.remove("holderIdentity");
            return ours ? api.replace(path, lease) : CompletableFuture.completedFuture(false);
        }
        OptionalLong currentEpoch = ours ? epoch() : OptionalLong.empty();
        if (currentEpoch.isEmpty()) {
            term = null;
        }
        if (resigned || (holder.isPresent() && !ours && clock.nanos() - seenAt < DURATION.toNanos())) {
            return CompletableFuture.completedFuture(false);
        }
        String now = MICROS.format(Instant.now());
        if (currentEpoch.isEmpty()) {
            spec.put("acquireTime", now).put("leaseTransitions", spec.getInteger("leaseTransitions", -1) + 1);
        }
        spec.put("holderIdentity", installation.self()).put("leaseDurationSeconds", DURATION.toSeconds());
        lease.put("spec", spec.put("renewTime", now));
        return (exists ? api.replace(path, lease) : api.create(Kind.LEASE.path(installation.namespace()), lease))
                .thenAcceptAsync(written -> recordTerm(written, currentEpoch, began), scheduler);
    }

    private void recordTerm(ApiClient.Reply written, OptionalLong currentEpoch, long began) {
        if (written.code() != 409) {
            long acquired =
                    Long.parseLong(written.json().getJsonObject("metadata").getString("resourceVersion"));
            highestVersion = Math.max(highestVersion, acquired);
            term = new Term(currentEpoch.orElse(acquired), began);
            holder = Optional.of(installation.self());
        }
    }
}
