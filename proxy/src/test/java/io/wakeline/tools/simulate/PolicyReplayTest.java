package io.wakeline.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.value.SleepAfter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyReplayTest {
    @TempDir
    Path folder;

    private List<PolicyReplay> play(String trace, Duration start, String... policies) throws Exception {
        PolicyComparison simulation = new PolicyComparison(Stream.of(policies)
                .map(one -> new PolicyReplay(Keys.SLEEP_AFTER.read(new Setting.Raw.Text(one)), start))
                .toList());
        simulation.play(Files.writeString(folder.resolve("trace"), trace), progress -> {});
        return simulation.replays();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
    the deadline is warm   | 0~600~1201                                           | 1 | 2 | 1800
    in any order           | 1201~# a comment~~0~600~600                          | 1 | 2 | 1800
    dates                  | 2026-03-01T10:00:00Z~2026-03-01 11:05:00+01:00       | 1 | 1 | 900
    milliseconds           | 1772359200000~1772359500                             | 1 | 1 | 900
    minutes end the trace  | Owner,Trigger,1,11,22~a,http,3,1,1~"b,c",timer,0,0,0 | 2 | 2 | 1260
    the log, as text       | time=2026-03-01T10:00:00Z namespace=n app=a outcome=served totalMs=9000 holdMs=4000 path="/ app=b"~time=2026-03-01T12:00:00Z namespace=n app=a outcome=served totalMs=1 holdMs=0 ignored=true | 1 | 1 | 605
    the log, as JSON       | {"level":"info","message":"hi"}~{"time":"2026-03-01T10:00:00Z","app":"a","totalMs":0,"holdMs":0}~{"time":"2026-03-01T10:00:00Z","app":"b","totalMs":0,"holdMs":0} | 2 | 2 | 1200
    """)
    void tenMinutesCostThis(String story, String trace, int apps, long coldStarts, long seconds) throws Exception {
        PolicyReplay replay =
                play(trace.replace("~", "\r\n"), Duration.ZERO, "10m").get(0);

        assertThat(List.of((long) replay.apps, replay.coldStarts, replay.instanceMillis / 1000))
                .containsExactly((long) apps, coldStarts, seconds);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    1~~soon                | :3: 'soon' is not a time
    App,1,2~a,1,1~b,1      | :3: this row has 2 columns, and the header 3
    App,1,2e0,3~a,1,1,1    | :1: column 3: '2e0' is not the number of a minute
            App,Kind,NaN,2~a,b,1,1 | :1: column 3: 'NaN' is neither
            A report,,~App,1,2     | :1: expected a header
            App,1,2~a,1,-1         | :2: minute 2: '-1' is not a number of calls
    1~{"time":"2026-03-01  | :2: this is not a whole line
    ``                     | :1: there is no request
    """)
    void aBadRowIsNamedByItsLine(String trace, String message) {
        assertThatThrownBy(() -> play(trace.replace('~', '\n'), Duration.ZERO, "10m"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anAppThatNeverSleepsIsCountedUntilTheTraceEnds() throws Exception {
        PolicyReplay replay = play("""
    time=2026-03-01T10:00:00Z app=a totalMs=0 holdMs=0
    time=2026-03-01T12:00:00Z app=b totalMs=0 holdMs=0
    time=2026-03-01T11:00:00Z app=b totalMs=0 holdMs=0
    """, Duration.ZERO, "never").get(0);

        assertThat(replay.coldStarts).isEqualTo(2);
        assertThat(replay.instanceHours()).isEqualTo(3);
    }

    @Test
    void aChangeOfPeriodCostsAFewColdStarts() throws Exception {
        String trace = IntStream.range(0, 200)
                .mapToObj(i -> "" + (i < 100 ? 900 * i : 90_000 + 2400 * (i - 100)))
                .collect(Collectors.joining("\n"));

        List<PolicyReplay> replays = play(trace, Duration.ofSeconds(2), "10m", "auto");

        assertThat(replays.get(0).coldStarts).isEqualTo(200);
        assertThat(replays.get(1).coldStarts).isLessThanOrEqualTo(7);
        assertThat(replays.get(1).instanceMillis).isLessThan(replays.get(0).instanceMillis / 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 60, 180, 600, 1800, 7200})
    void onRandomArrivalsItIsWithinATenthOfTheFixedTimeThatCostsTheSame(int meanSeconds) throws Exception {
        Random random = new Random(meanSeconds);
        AppRequests calls = new AppRequests();
        for (long i = 0, time = 0; i < 20_000; i++) {
            time += Math.round(-1000.0 * meanSeconds * Math.log(1 - random.nextDouble()));
            calls.add(time, time);
        }
        PolicyReplay auto = replay(calls, SleepAfter.AUTO);
        PolicyReplay fixed = auto;
        for (long low = 0, high = 7_200_000; high - low > 100; ) {
            long middle = (low + high) / 2;
            fixed = replay(calls, SleepAfter.of(Duration.ofMillis(middle)));
            low = fixed.instanceMillis < auto.instanceMillis ? middle : low;
            high = fixed.instanceMillis < auto.instanceMillis ? high : middle;
        }

        System.out.printf(
                "Random gaps of %d s: auto has %d cold starts, and %s, which costs the same, %d%n",
                meanSeconds, auto.coldStarts, fixed.policy, fixed.coldStarts);
        assertThat((double) auto.coldStarts).isLessThanOrEqualTo(1.1 * (double) fixed.coldStarts);
    }

    private static PolicyReplay replay(AppRequests calls, SleepAfter policy) {
        PolicyReplay replay = new PolicyReplay(policy, Duration.ofSeconds(2));
        replay.play(calls, done -> {});
        return replay;
    }
}
