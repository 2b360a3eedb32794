package io.wakeline.e2e;

import static io.wakeline.e2e.Build.CURRENT;
import static io.wakeline.e2e.Build.RELEASED;
import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both builds get the same requests. Whatever a program could read from the release, it can read from this build. */
@Tag("programs")
@Execution(CONCURRENT)
class OutputCompatibilityIT {
    /** Lists what a program could rely on in one of a Wakeline's outputs. */
    private interface Reader {
        Stream<String> read(SampleRun run) throws Exception;
    }

    private static final JsonShape SHAPE = new JsonShape();
    private static final JsonShape WORDS =
            new JsonShape("namespace", "app", "revision", "state", "kind", "outcome", "status", "level");

    /** The fields whose values a client acts on, and which are the same in each run. */
    private static final Pattern FIXED_FIELD =
            Pattern.compile("wakeline-outcome|content-type|cache-control|set-cookie|host|x-forwarded-.*");

    private static SampleRun released;
    private static SampleRun current;

    @BeforeAll
    static void run(@TempDir Path folder) throws IOException {
        released = new SampleRun(RELEASED, folder);
        current = new SampleRun(CURRENT, folder);
        released.sendRequests();
        current.sendRequests();
    }

    @AfterAll
    static void stop() throws Exception {
        try (SampleRun first = released;
                SampleRun second = current) {
            assertThat(List.of(first, second))
                    .allMatch(run -> run.wakeline.process().isAlive());
        }
    }

    @Test
    void answersKeepTheirStatusesAndFields() {
        assertKept(
                run -> run.answers.entrySet().stream()
                        .flatMap(answer -> fields(answer.getValue()).map(field -> answer.getKey() + ": " + field)),
                "cold: server-timing",
                "ignored: wakeline-outcome = ignored",
                "unknown: wakeline-outcome = no-route",
                "malformed: wakeline-outcome = bad-request",
                "late: wakeline-outcome = hold-timeout",
                "slow: wakeline-outcome = timeout",
                "page: wakeline-outcome = waiting-page",
                "broken: wakeline-outcome = revision-failing",
                "crashing: wakeline-outcome = upstream-failed",
                "full: wakeline-outcome = queue-full");
    }

    @Test
    void appsGetTheSameFields() {
        assertKept(
                run -> fields(ScriptedAppControl.seenByApp(run.answers.get("forwarded"))),
                "x-forwarded-for = 192.0.2.7, 127.0.0.1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/healthz", "/readyz", "/metrics", "/api/v1/status", "/api/v1/activity"})
    void anAdminRouteAnswersWithNoLogin(String path) {
        assertKept(run -> fields(run.wakeline.admin().get(path)), "HTTP/1.1 200");
    }

    @Test
    void statusKeepsItsFieldsAndStates() {
        assertKept(
                run -> SHAPE.of(run.wakeline.admin().get("/api/v1/status").body()),
                ".revisions[].desired: integer",
                ".interceptors[].leader: boolean",
                ".problems[].message: text");
        assertKept(
                run -> Stream.of("idle", "full", "web")
                        .flatMap(app ->
                                WORDS.of(run.wakeline.admin().revision(app).encode())),
                ".state = asleep",
                ".state = waking",
                ".state = awake");
    }

    @Test
    void activityKeepsItsFields() {
        assertKept(
                run -> SHAPE.of(run.wakeline.admin().get("/api/v1/activity").body()),
                ".coldStarts[].readyMillis: integer");
        assertKept(
                run -> WORDS.of(
                        run.wakeline.admin().get("/api/v1/activity?app=web").body()),
                ".events[].kind = wake",
                ".revisions[].lastWake.readyMillis: integer",
                ".revisions[].instances[].state = ready",
                ".revisions[].settings.timeout: text");
    }

    @Test
    void theStatusCommandKeepsItsFields() {
        assertKept(run -> SHAPE.of(run.status(run.build, "--json")), ".revisions[].held: integer");
        assertKept(run -> WORDS.of(run.status(run.build, "local/web", "--json")), ".revisions[].lastWake.at: text");
    }

    @Test
    void theReleasedStatusCommandReadsThisBuild() throws Exception {
        assertThat(current.status(RELEASED, "web")).containsPattern("local/web +awake");
    }

    @Test
    void everyDocumentedMetricKeepsItsTypeTagsAndBuckets() throws IOException {
        String[] documented = Pattern.compile("(?m)^\\| `(wakeline_\\w+)[^|]*\\| (\\w+) \\|")
                .matcher(Files.readString(Build.released("docs/operating.md")))
                .results()
                .map(row -> "# TYPE " + row.group(1) + " " + row.group(2))
                .toArray(String[]::new);

        assertThat(documented).isNotEmpty();
        assertKept(
                run -> run.wakeline.admin().get("/metrics").body().lines().flatMap(OutputCompatibilityIT::series),
                documented);
    }

    @Test
    void theLogsKeepTheirJsonFields() {
        assertKept(run -> run.accessLog().stream().flatMap(WORDS::of), ".outcome = served", ".totalMs: decimal");
        // The release writes a file's warnings as text.
        assertKept(
                run -> run.wakeline
                        .log()
                        .lines()
                        .filter(line -> line.startsWith("{"))
                        .flatMap(WORDS::of),
                ".level = info",
                ".level = warn");
    }

    @Test
    void simulateKeepsItsFieldsAndReadsTheReleasedAccessLog() {
        String log = released.folder.resolve("access.log").toString();

        assertKept(
                run -> new JsonShape("sleepAfter", "apps", "coldStarts")
                        .of(run.build.output(run.folder, "simulate", log, "--json")),
                ".policies[].sleepAfter = auto");
    }

    /** Some output follows its request a little later. {@code expected} tells when that of the release is complete. */
    private static void assertKept(Reader reader, String... expected) {
        Set<String> before = new TreeSet<>();
        await().untilAsserted(() -> {
            before.clear();
            reader.read(released).forEach(before::add);
            assertThat(before).as("what the release gives").contains(expected);
        });
        await().untilAsserted(() -> {
            Set<String> lost = new TreeSet<>(before);
            reader.read(current).forEach(lost::remove);
            assertThat(lost).as("what only the release gives").isEmpty();
        });
    }

    /** The first line without its reason phrase, the fields' names, and the values of some. */
    private static Stream<String> fields(Message message) {
        Stream<String> fields = message.fields().stream()
                .map(field -> field.split(":", 2)[0].toLowerCase(Locale.ROOT))
                .map(name -> FIXED_FIELD.matcher(name).matches() ? name + " = " + message.header(name) : name);
        return Stream.concat(Stream.of(message.firstLine().replaceFirst("( \\d{3}) .*", "$1")), fields);
    }

    /** A metric's type, or a sample's name by itself and with each tag. So a new tag is no break. */
    private static Stream<String> series(String line) {
        if (line.startsWith("#")) {
            return Stream.of(line).filter(comment -> comment.startsWith("# TYPE "));
        }
        String name = line.split("[{ ]", 2)[0];
        return Stream.concat(
                Stream.of(name),
                Pattern.compile("\\w+=\"[^\"]*\"").matcher(line).results().map(tag -> name + " " + tag.group()));
    }
}
