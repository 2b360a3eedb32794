package io.wakeline.platform.kubernetes.api;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.platform.kubernetes.api.SimulatedLink.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Lease lasts 10 s. Its holder renews it every 2 s, and the others read it twice a second. */
class LeaseLeadershipTest {
    private static final String LEASE = "Lease/system/wakeline";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final Candidate a = new Candidate("a");
    private final Candidate b = new Candidate("b");

    private final class Candidate {
        final ClusterContext context;
        final SimulatedLink link;
        final LeaseLeadership lease;
        /** Whether it led, each time that its listener was called. */
        final List<Boolean> heard = new ArrayList<>();

        Candidate(String name) {
            context = cluster.connect(name);
            link = FakeCluster.link(context);
            lease = new LeaseLeadership(context);
        }

        void start() {
            lease.start(() -> heard.add(leads()));
            cluster.pass(Duration.ZERO);
        }

        boolean leads() {
            return lease.epoch().isPresent();
        }

        long epoch() {
            return lease.epoch().orElseThrow();
        }
    }

    @Test
    void theFirstCandidateCreatesTheLeaseAndTheSecondFollows() {
        a.start();
        b.start();

        assertThat(a.epoch()).isEqualTo(server.version(LEASE));
        assertThat(a.lease.certain()).isTrue();
        assertThat(a.heard).containsExactly(true);
        assertThat(server.field(LEASE, "/spec/holderIdentity")).isEqualTo("a");
        assertThat(server.field(LEASE, "/spec/leaseDurationSeconds")).isEqualTo(10);
        assertThat(b.leads()).isFalse();
        assertThat(b.lease.certain()).isFalse();
        assertThat(b.lease.holder()).contains("a");
    }

    @Test
    void renewingKeepsTheLeadAndTheEpoch() {
        a.start();
        b.start();
        long epoch = a.epoch();

        cluster.pass(ofSeconds(20));

        assertThat(a.epoch()).isEqualTo(epoch);
        assertThat(a.lease.certain()).isTrue();
        assertThat(a.heard).containsExactly(true);
        assertThat(b.heard).isEmpty();
        assertThat(server.field(LEASE, "/spec/leaseTransitions")).isEqualTo(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2001-01-01T00:00:00.000000Z", "2999-01-01T00:00:00.000000Z"})
    void aLeaseExpiresOnceItWasSeenUnchangedForTenSecondsWhateverTimeItNames(String renewed) {
        server.apply(LEASE, "spec: {holderIdentity: gone, leaseTransitions: 4, renewTime: '" + renewed + "'}");
        cluster.pass(ofMinutes(1));
        a.start();

        cluster.pass(ofMillis(9_999));
        assertThat(a.leads()).isFalse();

        cluster.pass(ofMillis(1));
        assertThat(a.leads()).isTrue();
        assertThat(server.field(LEASE, "/spec/leaseTransitions")).isEqualTo(5);
    }

    @Test
    void aResignedLeaseIsTakenAtOnceAndNeverTakenBack() {
        a.start();
        b.start();
        long first = a.epoch();

        cluster.join(a.lease.resign());
        assertThat(a.leads()).isFalse();
        cluster.pass(ofMillis(500));
        assertThat(b.epoch()).isGreaterThan(first);

        cluster.join(b.lease.resign());
        cluster.pass(ofSeconds(11));
        assertThat(a.heard).containsExactly(true, false);
        assertThat(server.field(LEASE, "/spec/holderIdentity")).isNull();
    }

    @Test
    void aFollowerThatResignsLeavesTheLeaseAlone() {
        a.start();
        b.start();

        cluster.join(b.lease.resign());

        assertThat(server.field(LEASE, "/spec/holderIdentity")).isEqualTo("a");
    }

    @Test
    void resigningWaitsForAnAcquisitionThatIsUnderWay() {
        a.link.delay(ofMillis(300), ofMillis(300));
        a.start();
        cluster.pass(ofMillis(700));

        cluster.join(a.lease.resign());
        cluster.pass(ofSeconds(1));

        assertThat(a.leads()).isFalse();
        assertThat(server.get(LEASE).getJsonObject("spec").containsKey("holderIdentity"))
                .isFalse();
    }

    @Test
    void aLeaderThatIsCutOffDoubtsAndThenStepsDownBeforeAnotherTakesOver() {
        a.start();
        b.start();
        long first = a.epoch();
        a.link.fail(".*", Fault.REQUEST_LOST);

        cluster.pass(ofMillis(3_999));
        assertThat(a.lease.certain()).isTrue();
        cluster.pass(ofMillis(1));
        assertThat(a.lease.certain()).isFalse();

        cluster.pass(ofMillis(5_999));
        assertThat(List.of(a.leads(), b.leads())).containsExactly(true, false);
        cluster.pass(ofMillis(1));
        assertThat(List.of(a.leads(), b.leads())).containsExactly(false, true);
        assertThat(b.epoch()).isGreaterThan(first);

        a.link.heal();
        cluster.pass(ofSeconds(5));
        assertThat(a.leads()).isFalse();
        assertThat(a.lease.holder()).contains("b");
    }

    @Test
    void aTermCountsFromBeforeItsWriteWasSentHoweverLateTheAnswer() {
        a.link.delay(Duration.ZERO, ofSeconds(3));
        a.start();
        cluster.pass(ofSeconds(6));
        assertThat(a.leads()).isTrue();
        assertThat(a.lease.certain()).isFalse();

        a.link.fail(".*", Fault.REQUEST_LOST);
        cluster.pass(ofSeconds(4));

        assertThat(a.leads()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ofTwoThatFindItFreeOnlyTheFirstToWriteLeads(boolean exists) {
        if (exists) {
            server.apply(LEASE, "spec: {holderIdentity: ''}");
        }
        a.link.delay(Duration.ZERO, ofMillis(200));
        a.start();
        b.start();

        cluster.pass(ofMillis(400));

        assertThat(List.of(a.leads(), b.leads())).containsExactly(false, true);
        assertThat(a.lease.error()).as("a conflict is no error").isEmpty();
        assertThat(server.field(LEASE, "/spec/holderIdentity")).isEqualTo("b");
    }

    @Test
    void anAcquisitionWhoseAnswerIsLostIsRepeatedBeforeItCounts() {
        a.link.fail("POST", Fault.ANSWER_LOST);
        a.start();
        long unanswered = server.version(LEASE);
        cluster.pass(ofSeconds(5));
        assertThat(a.leads()).isFalse();
        assertThat(a.lease.error()).contains("cannot use the Lease: the API server did not answer in time");

        cluster.pass(ofMillis(500));

        assertThat(a.epoch()).isGreaterThan(unanswered);
        assertThat(a.lease.error()).isEmpty();
    }

    @Test
    void aRenewalWhoseAnswerIsLostCostsCertaintyButNotTheTerm() {
        a.start();
        long epoch = a.epoch();
        a.link.fail("PUT", Fault.ANSWER_LOST);
        cluster.pass(ofSeconds(7));
        assertThat(a.lease.certain()).isFalse();

        a.link.heal();
        cluster.pass(ofMillis(500));

        assertThat(a.epoch()).isEqualTo(epoch);
        assertThat(a.lease.certain()).isTrue();
    }

    @Test
    void oneRefusedRenewalEndsCertaintyAtOnce() {
        a.start();
        server.refuse("PUT", 403, "leases is forbidden");

        cluster.pass(ofSeconds(2));

        assertThat(a.leads()).isTrue();
        assertThat(a.lease.certain()).isFalse();
        assertThat(a.lease.error()).contains("cannot use the Lease: the API server answered 403: leases is forbidden");
    }

    @Test
    void anOutageLongerThanTheLeaseEndsTheTermAndTheListenerHearsOfIt() {
        a.start();
        long first = a.epoch();
        a.link.fail(".*", Fault.RESET);

        cluster.pass(ofSeconds(11));
        assertThat(a.heard).containsExactly(true, false);

        a.link.heal();
        cluster.pass(ofMillis(500));
        assertThat(a.heard).containsExactly(true, false, true);
        assertThat(a.epoch()).isGreaterThan(first);
    }

    @Test
    void afterAnOutageItIsNotCertainUntilTheWatchesHaveListedAgain() {
        ConfigMapStore store = new ConfigMapStore(a.context);
        cluster.startWatches(a.context);

        a.start();
        a.link.fail(".*", Fault.RESET);
        server.stallWatches();
        server.apply("ConfigMap/system/wakeline-missed", "metadata: {" + FakeCluster.OURS + "}");
        server.refuse("configmaps", 503, "starting");
        cluster.pass(ofSeconds(11));

        a.link.heal();
        cluster.pass(ofMillis(500));
        assertThat(a.leads()).isTrue();
        assertThat(a.lease.certain()).isFalse();

        server.refuseNothing();
        cluster.await(a.lease::certain);
        assertThat(store.read("missed")).isPresent();
    }

    @Test
    void aLeaderThatFindsAnotherHolderStopsAtOnce() {
        a.start();
        server.apply(LEASE, "spec: {holderIdentity: other}");

        cluster.pass(ofSeconds(2));

        assertThat(a.heard).containsExactly(true, false);
    }

    @Test
    void epochsKeepGrowingWhenTheLeaseIsDeleted() {
        a.start();
        long first = a.epoch();
        server.delete(LEASE);

        cluster.pass(ofSeconds(2));

        assertThat(a.epoch()).isGreaterThan(first);
    }

    @Test
    void steppingAsideLeavesTheLeaseFreeForFiveSeconds() {
        a.start();
        a.lease.stepAside();

        cluster.pass(ofMillis(4_999));
        assertThat(a.leads()).isFalse();
        assertThat(server.field(LEASE, "/spec/holderIdentity")).isNull();

        cluster.pass(ofMillis(1));
        assertThat(a.leads()).isTrue();
    }

    @Test
    void twoNeverLeadAtOnceWhateverTheNetworkDoes() {
        electUnderFaults(1);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20})
    void twoNeverLeadAtOnceWithOtherSeeds(int seed) {
        electUnderFaults(seed);
    }

    private void electUnderFaults(int seed) {
        Random random = new Random(seed);
        List<Fault> faults = List.of(Fault.values());
        List<Candidate> all = List.of(a, b, new Candidate("c"));
        all.forEach(Candidate::start);
        List<Long> epochs = new ArrayList<>(List.of(a.epoch()));
        for (int round = 0; round < 20; round++) {
            for (Candidate one : all) {
                one.link.fail(random.nextBoolean() ? ".*" : "PUT", faults.get(random.nextInt(faults.size())));
                one.link.delay(ofMillis(random.nextInt(2000)), ofMillis(random.nextInt(2000)));
                if (random.nextInt(3) == 0) {
                    one.link.heal();
                }
            }
            for (int tick = random.nextInt(300); tick >= 0; tick--) {
                cluster.pass(ofMillis(50));
                List<Long> now = all.stream()
                        .filter(Candidate::leads)
                        .map(Candidate::epoch)
                        .toList();
                assertThat(now.size()).as("leaders").isLessThan(2);
                epochs.addAll(now);
            }
        }
        assertThat(epochs).isSorted();
        assertThat(Set.copyOf(epochs)).as("terms").hasSizeGreaterThan(1);

        for (Candidate one : all) {
            one.link.heal();
            one.link.delay(Duration.ZERO, Duration.ZERO);
        }
        cluster.pass(ofSeconds(20));
        assertThat(all)
                .as("once the faults have stopped")
                .filteredOn(one -> one.lease.certain())
                .hasSize(1);
    }
}
