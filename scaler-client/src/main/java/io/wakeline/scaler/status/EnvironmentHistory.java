package io.wakeline.scaler.status;

import io.wakeline.app.Pause;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.Platform;
import io.wakeline.platform.RevisionNotice;
import io.wakeline.scaler.collect.RevisionUsage;
import io.wakeline.scaler.decide.Decision;
import io.wakeline.scaler.decide.EnvironmentDecision;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Durations;
import io.wakeline.sync.RevisionCounts;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * What an environment has been through as a whole, for status, the log and Events. It is awake from when its first
 * member is raised until its last is at zero. Belongs to the scheduler.
 */
public final class EnvironmentHistory {
    /** The request behind a wake can be reported a round after the wake is seen. */
    private static final long CAUSE_NANOS = 2_000_000_000;

    private static final long LONG_START_NANOS = 10_000_000_000L;

    private final String namespace;
    private final Platform platform;
    private final RevisionHistory history;
    private Workload whole;
    private Set<RevisionId> failed = Set.of();
    private Optional<String> sleepReason = Optional.empty();
    private OptionalLong sleptAt = OptionalLong.empty();
    private long wokeAt;
    private boolean wakeUntold;
    private boolean waitUntold;

    public EnvironmentHistory(String namespace, Platform platform, List<Workload> members, long now) {
        this.namespace = namespace;
        this.platform = platform;
        this.whole = whole(members, true);
        this.history = new RevisionHistory(now);
    }

    public ActivityJson.Subject subject() {
        return new ActivityJson.Subject(whole.id(), whole, history, true);
    }

    public void ordered(String order, long now) {
        history.note("order", order, now);
        tell(RevisionNotice.Kind.ORDER, order);
    }

    public void skipRound(long now) {
        history.skipRound(now);
    }

    /** Takes in a round. {@code usage} is the sum of the members'. */
    public void observe(
            List<Workload> members,
            List<RevisionStatus> statuses,
            EnvironmentDecision decision,
            RevisionUsage usage,
            long now) {
        Workload before = whole;
        whole = whole(members, decision.waitingFor().isEmpty());
        Optional<String> cause = usage.wokenBy()
                .map(RevisionCounts.Cause::request)
                .or(decision::cause)
                .or(() -> deployer(members));
        String wokenBy = cause.orElse("a request, or by hand");
        String sleptFor = sleepReason.orElse("its members were set to zero");
        history.update(before, whole, Decision.of(whole.replicas(), whole.replicas() > 0 ? wokenBy : sleptFor), now);
        history.observe(usage, cause, false, now);
        if (before.replicas() < whole.replicas()) {
            wokeAt = now;
            wakeUntold = true;
            waitUntold = true;
        }
        if (wakeUntold && (cause.isPresent() || now - wokeAt > CAUSE_NANOS || whole.replicas() == 0)) {
            wakeUntold = false;
            String slept = sleptAt.isPresent() ? ", after " + seconds(wokeAt - sleptAt.getAsLong()) + " asleep" : "";
            tell(RevisionNotice.Kind.WAKING, "waking" + slept + ": " + wokenBy);
        }
        if (before.replicas() > whole.replicas()) {
            sleptAt = OptionalLong.of(now);
            tell(RevisionNotice.Kind.SLEEPING, "going to sleep: " + sleptFor);
        }
        boolean sleeping = decision.kind() == EnvironmentDecision.Kind.SLEEP && whole.replicas() > 0;
        sleepReason = sleeping ? Optional.of(decision.reason()) : Optional.empty();
        tellOfLongStart(decision.waitingFor(), now);
        tellOfFailures(statuses, now);
    }

    private void tellOfLongStart(Optional<String> waitingFor, long now) {
        waitUntold &= waitingFor.isPresent();
        if (waitUntold && now - wokeAt > LONG_START_NANOS) {
            waitUntold = false;
            String message = "still waiting for " + waitingFor.orElseThrow();
            history.note("waiting", message, now);
            tell(RevisionNotice.Kind.WAITING, message);
        }
    }

    private void tellOfFailures(List<RevisionStatus> statuses, long now) {
        Set<RevisionId> failing = new HashSet<>();
        for (RevisionStatus member : statuses) {
            if (member.state() == RevisionStatus.State.FAILED
                    && failing.add(member.id())
                    && !failed.contains(member.id())) {
                String message = member.id().name() + " " + member.reason();
                history.note("failed", message, now);
                tell(RevisionNotice.Kind.FAILED, message);
            }
        }
        failed = Set.copyOf(failing);
    }

    private static Optional<String> deployer(List<Workload> members) {
        return members.stream()
                .filter(one -> one.replicas() > 0)
                .flatMap(one -> one
                        .traits()
                        .writer()
                        .map(writer -> writer + " raised " + one.id().name())
                        .stream())
                .findFirst();
    }

    /** The members as one workload of one replica, with the settings of the one that sleeps last. */
    private Workload whole(List<Workload> members, boolean ready) {
        Settings settings = members.stream()
                .map(Workload::settings)
                .max(Comparator.comparing(one -> one.get(Keys.SLEEP_AFTER).time()))
                .orElseThrow();
        int replicas = members.stream().anyMatch(one -> one.replicas() > 0) ? 1 : 0;
        return new Workload(
                new Revision(RevisionId.ofEnvironment(namespace), settings),
                replicas,
                0,
                members.stream().flatMap(one -> one.instances().stream()).toList(),
                Optional.empty(),
                false,
                WorkloadTraits.of(""),
                Pause.NONE,
                ready ? replicas : 0);
    }

    private void tell(RevisionNotice.Kind kind, String message) {
        NoticeReporter.noteForEnvironment(platform, namespace, kind, message);
    }

    private static String seconds(long nanos) {
        return Durations.show(Duration.ofSeconds(nanos / 1_000_000_000));
    }
}
