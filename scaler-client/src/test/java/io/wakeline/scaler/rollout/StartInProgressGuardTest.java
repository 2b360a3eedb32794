package io.wakeline.scaler.rollout;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.settings.Settings;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StartInProgressGuardTest {
    private static final Instance STARTING =
            new Instance("web-1", InetSocketAddress.createUnresolved("localhost", 1), Instance.Phase.STARTING);

    @Test
    void eachStartThatRunsOutOfTimeDoublesThatOfTheNext() {
        List<Integer> seconds = new ArrayList<>();
        StartInProgressGuard current = new StartInProgressGuard();
        for (int edit = 0; edit < 3; edit++) {
            StartInProgressGuard next = new StartInProgressGuard();
            int second = -1;
            do {
                next.follow(current);
                current.observe(workload(List.of(STARTING), Optional.empty()), 1, SECONDS.toNanos(++second));
            } while (current.protects(SECONDS.toNanos(second)));
            seconds.add(second);
            current = next;
        }

        assertThat(seconds).containsExactly(10, 20, 40);
    }

    @Test
    void waitingForTheOldInstanceToStopUsesUpNoTime() {
        StartInProgressGuard guard = new StartInProgressGuard();
        guard.observe(workload(List.of(), Optional.empty()), 1, 0);
        guard.observe(workload(List.of(STARTING), Optional.empty()), 1, SECONDS.toNanos(60));

        assertThat(guard.protects(SECONDS.toNanos(69))).isTrue();
    }

    @Test
    void aStartThatNobodyWaitsForOrThatPlainlyFailsIsNotProtected() {
        StartInProgressGuard guard = new StartInProgressGuard();

        guard.observe(workload(List.of(STARTING), Optional.empty()), 0, 0);
        assertThat(guard.protects(0)).isFalse();
        guard.observe(workload(List.of(STARTING), Optional.of("exited with code 3")), 1, 0);
        assertThat(guard.protects(0)).isFalse();
    }

    private static Workload workload(List<Instance> instances, Optional<String> obstacle) {
        Revision revision = new Revision(RevisionId.of("local", "web", "web"), Settings.DEFAULTS);
        return new Workload(revision, 1, 1, instances, obstacle, false, WorkloadTraits.of("v1"));
    }
}
