package io.wakeline.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plays a range of seeds: {@code -Dseeds=7} for one, {@code -Dseeds=1-5000} for many. */
class SimulationTest {
    private static final int FAILURES_SHOWN = 20;

    @Test
    void promisesHoldAndTheClusterRecovers() {
        playSeeds(RandomFaultScenario::play, System.getProperty("seeds", "1-8"));
    }

    @Test
    void theyHoldThroughRollouts() {
        playSeeds(RandomRolloutScenario::play, System.getProperty("seeds", "1-3"));
    }

    @Test
    void theyHoldForEnvironments() {
        playEnvironments(System.getProperty("seeds", "1-5"));
    }

    @Test
    void theyHoldForQueueWorkers() {
        playQueues(System.getProperty("seeds", "1-4"));
    }

    @Test
    void theyHoldUnderOrdersByHand() {
        playOrders(System.getProperty("seeds", "1-3"));
    }

    @Test
    void theyHoldForAppsThatTakeTurns() {
        playTurns(System.getProperty("seeds", "1-2"));
    }

    @Test
    @Tag("slow")
    void theyHoldForMoreSeeds() {
        playTurns("3-30");
        playOrders("4-30");
        playQueues("5-40");
        playEnvironments("6-40");
        playSeeds(RandomFaultScenario::play, "9-60");
        playSeeds(RandomRolloutScenario::play, "4-25");
    }

    /** Members have no limits and no sizing, so only the checks of environments have a floor. */
    private static void playEnvironments(String seeds) {
        List<int[]> checked = new ArrayList<>();
        play(
                seed -> {
                    SimulatedCluster cluster = RandomFaultScenario.playEnvironment(seed);
                    checked.add(new int[] {cluster.environment.sleepsChecked, cluster.environment.grantsChecked});
                    return cluster;
                },
                seeds);
        int beyondGrace = checked.size() - 3;
        assertThat(checked.stream().mapToInt(one -> one[0]).sum())
                .as("members put to sleep")
                .isGreaterThan(3 * beyondGrace);
        assertThat(checked.stream().mapToInt(one -> one[1]).sum())
                .as("requests passed on")
                .isGreaterThan(3 * beyondGrace);
    }

    private static void playOrders(String seeds) {
        List<Long> sleeps = new ArrayList<>();
        play(
                seed -> {
                    SimulatedCluster cluster = RandomFaultScenario.playOrders(seed);
                    sleeps.add(Stream.concat(
                                    cluster.environment.notices.stream(),
                                    cluster.apps.values().stream().flatMap(app -> app.notices.stream()))
                            .filter(notice -> notice.message().equals("going to sleep: ordered to sleep"))
                            .count());
                    return cluster;
                },
                seeds);
        assertThat(sleeps.stream().mapToLong(one -> one).sum())
                .as("ordered sleeps")
                .isGreaterThan((sleeps.size() - 3) / 2);
    }

    private static void playTurns(String seeds) {
        List<Integer> turns = new ArrayList<>();
        play(
                seed -> {
                    SimulatedCluster cluster = RandomTurnsScenario.play(seed);
                    turns.add(cluster.turns.turnsChecked);
                    return cluster;
                },
                seeds);
        assertThat(turns).as("turns of each seed").allMatch(count -> count >= 4);
    }

    private static void playQueues(String seeds) {
        List<Integer> checked = new ArrayList<>();
        play(
                seed -> {
                    SimulatedCluster cluster = RandomFaultScenario.playQueues(seed);
                    checked.add(cluster.broker("one").loweringsChecked + cluster.broker("two").loweringsChecked);
                    return cluster;
                },
                seeds);
        assertThat(checked.stream().mapToInt(one -> one).sum())
                .as("lowerings of workers")
                .isGreaterThan(4 * (checked.size() - 2));
    }

    private static void playSeeds(LongFunction<SimulatedCluster> scenario, String seeds) {
        List<Long> played = new ArrayList<>();
        CheckCounts total = play(
                seed -> {
                    played.add(seed);
                    return scenario.apply(seed);
                },
                seeds);
        assertThat(total.rareChecks(played.size())).isEmpty();
    }

    private static CheckCounts play(LongFunction<SimulatedCluster> scenario, String seeds) {
        String[] range = seeds.split("-", 2);
        long first = Long.parseLong(range[0]);
        long last = Long.parseLong(range[range.length - 1]);
        List<AssertionError> failures = new ArrayList<>();
        CheckCounts total = new CheckCounts();
        Map<Double, Integer> overshoots = new TreeMap<>();
        for (long seed = first; seed <= last && failures.size() < FAILURES_SHOWN; seed++) {
            try {
                SimulatedCluster cluster = scenario.apply(seed);
                total.add(cluster.counts);
                List<String> overused = cluster.counts.overusedExcuses();
                if (!overused.isEmpty()) {
                    throw cluster.time.log.failure(String.join(", ", overused), null);
                }
                overshoots.merge(Math.ceil(cluster.limits.worst), 1, Integer::sum);
            } catch (AssertionError e) {
                failures.add(e);
            }
        }
        System.out.println(total);
        System.out.println("Seeds by the worst multiple of max-concurrency, rounded up: " + overshoots);
        if (!failures.isEmpty()) {
            String others = failures.stream()
                    .skip(1)
                    .map(failure ->
                            "\nAlso " + failure.getMessage().lines().findFirst().orElseThrow())
                    .collect(Collectors.joining());
            throw new AssertionError(
                    failures.get(0).getMessage() + others, failures.get(0).getCause());
        }
        assertThat(total.overusedExcuses()).as("over all seeds").isEmpty();
        return total;
    }

    /** Seeds beyond the usual range that once broke a promise. A change to the cluster can give them another scenario. */
    @ParameterizedTest
    @ValueSource(longs = {814, 1388, 1732, 2167, 2317, 3888, 6173, 7906, 14207})
    @Tag("slow")
    void rareSeedsStillHold(long seed) {
        assertThat(RandomFaultScenario.play(seed).requests).isNotEmpty().allMatch(request -> request.outcome != null);
    }

    /** Each JVM salts the order of {@code Set.of} and {@code Map.of} anew, and has its own identity hashes. */
    @Test
    @Timeout(120)
    @Tag("slow")
    void aSeedGivesTheSameRunInAnotherJvm() throws IOException {
        List<String> seeds = List.of("1", "2", "3", "4", "5", "8");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                RandomFaultScenario.class.getName()));
        command.addAll(seeds);
        Process other = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            List<String> here = seeds.stream()
                    .map(seed -> Long.toString(RandomFaultScenario.play(Long.parseLong(seed))
                            .time
                            .log
                            .fingerprint()))
                    .toList();
            assertThat(other.inputReader().lines().toList()).isEqualTo(here).doesNotHaveDuplicates();
        } finally {
            other.destroy();
        }
    }
}
