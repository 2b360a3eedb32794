package io.wakeline.scaler.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.scaler.collect.CollectedCounts;
import io.wakeline.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ReplicaConflictDetectorTest {
    private static final String RAISED = "something else raised the replicas to 2 after Wakeline had lowered them";

    private final ReplicaConflictDetector detector = new ReplicaConflictDetector();
    private final RevisionObserver observer = new RevisionObserver(workload(2), false, 0);
    private long now;

    @Test
    void theSecondUndoneSleepStopsLowering() {
        assertThat(sleepAndBeRaised()).contains(RAISED);
        assertThat(detector.backingOffFrom(observer.workload(), now)).isEmpty();

        assertThat(sleepAndBeRaised()).contains(RAISED + ", again; Wakeline will not lower them for 1m");
        assertThat(detector.backingOffFrom(observer.workload(), now)).contains("something else");
    }

    @Test
    void aWriteOfTheSameSizeDoesNotHideAnotherWriter() {
        detector.writing(2, 0, now); // Its answer is lost, so the scaler uses up the version.
        detector.writing(2, 2, now);

        assertThat(sleepAndBeRaised()).contains(RAISED);
    }

    @Test
    void itsOwnRaiseThatLandsAfterALargerOneWasSentIsNoConflict() {
        detector.writing(2, 0, now);
        becomes(0);
        detector.writing(0, 2, now);
        detector.writing(0, 3, now);

        assertThat(becomes(2)).isEmpty();
    }

    private Optional<String> sleepAndBeRaised() {
        detector.writing(2, 0, now);
        assertThat(becomes(0)).isEmpty();
        return becomes(2);
    }

    /** What the owner is told in the round after the replicas have changed. */
    private Optional<String> becomes(int replicas) {
        now += 1_000_000_000;
        detector.update(observer.workload(), workload(replicas), now);
        observer.update(workload(replicas), now);
        CollectedCounts idle = new CollectedCounts(now, Map.of(), List.of(), List.of(), List.of(), false, List.of());
        return detector.check(observer, false, idle, now);
    }

    private static Workload workload(int replicas) {
        Revision web = new Revision(RevisionId.of("shop", "web", "web"), Settings.DEFAULTS);
        return new Workload(web, replicas, 1, List.of(), Optional.empty(), false, WorkloadTraits.of("v1"));
    }
}
