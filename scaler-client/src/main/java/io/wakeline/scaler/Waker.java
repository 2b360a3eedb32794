package io.wakeline.scaler;

import io.wakeline.app.RevisionId;
import io.wakeline.platform.Platform;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.status.NoticeReporter;
import io.wakeline.time.Scheduler;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Raises revisions from zero for one interceptor, with no need of the scaler.
 *
 * <p>State belongs to the scheduler. Each revision has at most one attempt under way, and attempts go on, whatever the
 * platform answered, until the caller sees no more need: an answer can be lost, and a sleep can land after a wake.
 */
public final class Waker {
    private static final Logger LOG = LoggerFactory.getLogger(Waker.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(1);

    private final Platform platform;
    private final Scheduler scheduler;
    private final Set<String> warnedOf = new HashSet<>();
    private final Set<RevisionId> waking = new HashSet<>();

    public Waker(Platform platform, Scheduler scheduler) {
        this.platform = platform;
        this.scheduler = scheduler;
    }

    /** Tries at once, and again for as long as {@code needed} says that requests wait at zero. */
    public void wake(RevisionId id, String why, BooleanSupplier needed) {
        scheduler.execute(() -> {
            if (waking.add(id)) {
                attempt(id, why, needed, FIRST_PAUSE);
            }
        });
    }

    /** Passes on that an instance keeps refusing connections. */
    public void unreachable(RevisionId id, String instance) {
        String subject = id + ": instance " + instance;
        scheduler.execute(() -> {
            if (warnedOf.add(subject)) {
                scheduler.after(BETWEEN_WARNINGS, () -> warnedOf.remove(subject));
                LOG.warn("{} is said to be ready, but refuses connections", subject);
            }
        });
        platform.unreachable(id, instance);
    }

    private void attempt(RevisionId id, String why, BooleanSupplier needed, Duration pause) {
        CompletionStage<Platform.Write> answer;
        try {
            if (!needed.getAsBoolean()) {
                waking.remove(id);
                return;
            }
            answer = platform.wake(id);
        } catch (RuntimeException e) {
            answer = CompletableFuture.failedFuture(e);
        }
        answer.whenComplete((write, failure) -> {
            Duration doubled = pause.multipliedBy(2);
            Duration next = doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE;
            scheduler.after(pause, () -> attempt(id, why, needed, next));
            if (write == Platform.Write.DONE) {
                NoticeReporter.note(platform, id, RevisionNotice.Kind.WAKING, "waking " + why);
            } else if (failure != null && pause.equals(FIRST_PAUSE)) {
                LOG.warn("{}: could not wake it, and will keep trying: {}", id, failure.getMessage());
            }
        });
    }
}
