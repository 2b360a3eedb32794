package io.wakeline.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.value.SleepAfter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Web servers' logs and spellings of time. Each trace is played with ten minutes of {@code sleep-after}. */
class TraceFormatsTest {
    private record Cost(int apps, long coldStarts, long seconds) {}

    private static final String NGINX =
            "::1 - - [05/Jan/2026:09:30:00 +0000] \"GET / HTTP/1.1\" 200 2 \"-\" \"a, 1\"\n";

    @TempDir
    Path folder;

    private final List<String> told = new ArrayList<>();

    private Cost play(String trace) throws Exception {
        return play(trace, "UTF-8");
    }

    private Cost play(String trace, String encoding) throws Exception {
        PolicyReplay replay = new PolicyReplay(SleepAfter.of(Duration.ofMinutes(10)), Duration.ZERO);
        new PolicyComparison(List.of(replay))
                .play(Files.writeString(folder.resolve("trace"), trace, Charset.forName(encoding)), told::add);
        return new Cost(replay.apps, replay.coldStarts, replay.instanceMillis / 1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkTellsTheEncoding(String encoding) throws Exception {
        assertThat(play("\uFEFF" + NGINX, encoding)).isEqualTo(new Cost(1, 1, 600));
    }

    @Test
    void aByteThatIsNotUtf8DoesNotStopALog() throws Exception {
        assertThat(play(NGINX.replace("a, 1", "caf\u00e9"), "ISO-8859-1")).isEqualTo(new Cost(1, 1, 600));
    }

    @Test
    void nginxsLogIsOneAppInAnyZone() throws Exception {
        assertThat(play(NGINX + """
    127.0.0.1 - ann [x] b [05/Jan/2026:04:35:00 -0500] "GET /?a=[1] HTTP/1.1" 200 2 "-" "a \\x22b\\x22" "127.0.0.2"
    127.0.0.1 - - [05/Sep/2026:09:30:00 +0530] "junk" 400 157 "-" "-"
    """)).isEqualTo(new Cost(1, 2, 1500));
        assertThat(told).noneMatch(news -> news.contains("skipped"));
    }

    @Test
    void ingressNginxsHasAnAppForEachUpstreamAndLogsTheEnd() throws Exception {
        assertThat(play("""
    ::1 - - [05/Jan/2026:09:30:00 +0000] "GET / HTTP/1.1" 200 2 "-" "-" 80 0.000 [shop-a-80] [] ::1:80 2 0.000 200 f0
    ::1 - - [05/Jan/2026:09:45:00 +0000] "GET / HTTP/1.1" 200 2 "-" "-" 80 400.000 [shop-a-80] [] ::1:80 2 400.000 200 f1
    ::1 - - [05/Jan/2026:09:45:00 +0000] "GET / HTTP/1.1" 200 2 "-" "-" 80 0.000 [shop-b-80] [] ::1:80 2 0.000 200 f2
    ::1 - - [05/Jan/2026:09:45:00 +0000] "junk" 400 2 "-" "-" 0 0.000 [] [] - - - - f3
    """)).isEqualTo(new Cost(2, 2, 2100));
    }

    @Test
    void traefiksHasAnAppForEachRouterAndLogsTheStart() throws Exception {
        assertThat(play("""
    \033[90m2026-01-05T09:00:00Z\033[0m WRN A message, with a comma
    that goes on
    ::1 - - [05/Jan/2026:09:30:00 +0000] "GET / HTTP/1.1" 200 2 "-" "-" 1 "a@file" "http://127.0.0.1:80" 400000ms
    ::1 - - [05/Jan/2026:09:45:00 +0000] "GET / HTTP/1.1" 200 2 "-" "-" 2 "a@file" "http://127.0.0.1:80" 0ms
    ::1 - - [05/Jan/2026:09:45:00 +0000] "GET / HTTP/1.1" 200 2 "-" "-" 3 "b@file" "http://127.0.0.1:80" 0ms
    ::1 - - [05/Jan/2026:09:45:00 +0000] "GET / HTTP/1.1" 404 19 "-" "-" 4 "-" "-" 0ms
    ::1 - - [05/Jan/2026:09:45:00 +0000] "GET /ping HTTP/1.1" 200 2 "-" "-" 5 "ping@internal" "-" 0ms
    2026-01-05T10:00:00Z INF Stopping
    """)).isEqualTo(new Cost(2, 2, 2100));
        assertThat(told).contains("skipped 3 of 8 lines, which are not requests; the first is line 1");
    }

    @Test
    void soHasItsJson() throws Exception {
        assertThat(play("""
    {"level":"info","time":"2026-01-05T09:00:00Z","message":"Starting"}
    {"StartUTC":"2026-01-05T09:30:00.000000001Z","Duration":400000000000,"RouterName":"a@file","level":"info","msg":""}
    {"StartUTC":"2026-01-05T09:45:00Z","Duration":0,"RouterName":"a@file"}
    {"StartUTC":"2026-01-05T09:45:00Z","Duration":0,"RouterName":"b@file"}
    {"StartUTC":"2026-01-05T09:45:00Z","Duration":0}
    """)).isEqualTo(new Cost(2, 2, 2100));
    }

    @Test
    void caddysHasAnAppForEachHostAndLogsTheEnd() throws Exception {
        assertThat(play("""
    {"level":"info","ts":1767600000.5,"msg":"serving"}
    {"ts":1767605400.25,"logger":"http.log.access","request":{"host":"a.test"},"duration":0.00001,"status":200}
    {"ts":1767606300.25,"logger":"http.log.access.log0","request":{"host":"A.test:443"},"duration":400,"status":200}
    {"ts":1767606300.25,"logger":"http.log.access","request":{"host":"[::1]"},"duration":0,"status":502}
    {"ts":1767609999.25,"logger":"http.log.error","request":{"host":"a.test"},"duration":0,"status":502}
    {"ts":1767606300.25,"logger":"http.log.access","request":{"host":"no-site.test"},"duration":0,"status":0.0}
    {"ts":1767606300.25,"logger":"http.log.acc
    """)).isEqualTo(new Cost(2, 2, 2100));
        assertThat(told).contains("skipped 3 of 7 lines, which are not requests; the first is line 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    20260105093000~20260105093500     | 1 | 900
    20260105093000~20260105100000     | 2 | 1200
    20260105093000.500~1767605700500  | 1 | 900
    202601050955~202601051000         | 1 | 900
    20260105T093000Z~20260105T103500+0100 | 1 | 900
    20260105~20260405~20260499        | 1 | 994
    20260105.0~20260106.0             | 1 | 601
    """)
    void digitsThatSpellADateAreNoUnixTime(String trace, long coldStarts, long seconds) throws Exception {
        assertThat(play(trace.replace('~', '\n'))).isEqualTo(new Cost(1, coldStarts, seconds));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
    1~20261305093000          | :2: '20261305093000' is not a time
    260105093000              | :1: '260105093000' is not a time
    20260105~20260106         | :1: '20260105' may be a date or a number of seconds
    2026010509~2026010510     | :1: '2026010509' may be a date or a number of seconds
    NGINX::1 - - [31/Feb/2026:09:30:00 +0000] "GET /" 200 2   | :2: '31/Feb/2026:09:30:00 +0000' is not a time
    NGINXtime=2026-01-05T09:30:00Z app=a totalMs=1 holdMs=0   | :2: Wakeline's access log is mixed with a web server's
    1767605400~NGINX                                          | :2:
    {"ts":1,"logger":"http.log.access","duration":"1ms"}      | :1: duration: '1ms' is not a number
    Starting, please wait~Stopping                            | nginx, Traefik or Caddy
    """)
    void whatCouldBeMisreadIsRefusedAtItsLine(String trace, String message) {
        assertThatThrownBy(() -> play(trace.replace('~', '\n').replace("NGINX", NGINX)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }
}
