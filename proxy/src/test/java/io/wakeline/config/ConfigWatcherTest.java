package io.wakeline.config;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.wakeline.e2e.Waits;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real files, with each poll taken by hand in place of the timer's. */
class ConfigWatcherTest {
    private static final int LONG_ENOUGH = 30;

    @TempDir
    Path folder;

    private final List<String> applied = new CopyOnWriteArrayList<>();

    private Path file;
    private ConfigWatcher watcher;

    @BeforeEach
    void watchTwoApps() throws Exception {
        file = Files.writeString(folder.resolve("wakeline.yaml"), apps("a", "b"));
        watch(this::apply);
    }

    @AfterEach
    void close() {
        watcher.close();
    }

    @Test
    void aWriteInPlaceIsAppliedOnceItHasSettled() throws IOException {
        Files.writeString(file, apps("a", "b", "c"));
        poll(1);
        assertThat(applied).isEmpty();
        poll(1);
        assertThat(applied).containsExactly("a b c");
        poll(LONG_ENOUGH);
        assertThat(applied).hasSize(1);
    }

    @Test
    void aReloadWaitsForNoPoll() throws IOException {
        Files.writeString(file, apps("a"));

        watcher.reload();

        Waits.await().untilAsserted(() -> assertThat(applied).containsExactly("a"));
    }

    @Test
    void aRenameOverTheFileIsSeenThoughSizeAndTimeAreTheSame() throws IOException {
        Path next = Files.writeString(folder.resolve("next"), apps("a", "c"));
        Files.setLastModifiedTime(next, Files.getLastModifiedTime(file));
        Files.move(next, file, ATOMIC_MOVE);
        poll(2);
        assertThat(applied).containsExactly("a c");
    }

    @Test
    void aSecondWriteWithinOneTickOfTheFileClockIsSeen() throws IOException {
        FileTime tick = Files.getLastModifiedTime(Files.writeString(file, apps("a", "c")));
        poll(2);
        Files.setLastModifiedTime(Files.writeString(file, apps("a", "d")), tick);
        poll(2);
        assertThat(applied).containsExactly("a c", "a d");
    }

    @Test
    void aSwappedLinkAboveTheFileIsSeen() throws Exception {
        Files.writeString(Files.createDirectory(folder.resolve("one")).resolve("w.yaml"), apps("a"));
        Files.writeString(Files.createDirectory(folder.resolve("two")).resolve("w.yaml"), apps("b"));
        Path data = Files.createSymbolicLink(folder.resolve("..data"), Path.of("one"));
        file = Files.createSymbolicLink(folder.resolve("w.yaml"), Path.of("..data", "w.yaml"));
        watch(this::apply);
        Files.move(Files.createSymbolicLink(folder.resolve("..next"), Path.of("two")), data, ATOMIC_MOVE);
        poll(2);
        assertThat(applied).containsExactly("b");
    }

    @Test
    void aSlowSaveDropsNoAppThoughItsFirstHalfIsValid() throws IOException {
        for (String soFar : List.of("", apps("a"))) {
            Files.writeString(file, soFar);
            poll(ConfigWatcher.POLLS_IF_TRUNCATED - 1);
            assertThat(watcher.problems()).isEmpty();
        }
        Files.writeString(file, apps("a", "b", "c"));
        poll(2);
        assertThat(applied).containsExactly("a b c");
    }

    @Test
    void removingTheLastAppIsBelievedInTheEnd() throws IOException {
        Files.writeString(file, apps("a"));
        poll(ConfigWatcher.POLLS_IF_TRUNCATED);
        assertThat(applied).containsExactly("a");
    }

    @Test
    void aDeletedFileKeepsItsAppsAndIsReportedUntilItIsBack() throws IOException {
        Files.delete(file);
        poll(ConfigWatcher.POLLS_IF_TRUNCATED - 1);
        assertThat(watcher.problems()).isEmpty();
        poll(LONG_ENOUGH);
        assertThat(watcher.problems()).containsExactly(new Problem(file.toString(), file + ": no such file"));
        Files.writeString(file, apps("a", "b"));
        poll(2);
        assertThat(watcher.problems()).isEmpty();
        assertThat(applied).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "apps:\n", "apps:\n  c: {comm", "apps: {c: {command: x, timout: 1}}"})
    void aBadEditIsReportedAndNotApplied(String text) throws IOException {
        Files.writeString(file, text);
        poll(LONG_ENOUGH);
        assertThat(watcher.problems()).extracting(Problem::object).containsExactly(file.toString());
        Files.writeString(file, apps("c"));
        poll(2);
        assertThat(watcher.problems()).isEmpty();
        assertThat(applied).containsExactly("c");
    }

    @Test
    void anEditThatChangesNoSettingIsNoChange() throws IOException {
        Files.writeString(file, "# mine\r\n" + apps("a", "b"));
        poll(LONG_ENOUGH);
        assertThat(applied).isEmpty();
    }

    @Test
    void warningsFollowTheConfigInForce() throws IOException {
        Files.writeString(file, "apps: {c: {command: x}}");
        poll(2);
        Files.writeString(file, "oops");
        poll(2);
        assertThat(watcher.problems()).extracting(Problem::object).containsExactly(file.toString(), "local/c");
    }

    @Test
    void aRefusedFileIsAppliedOnceItsFolderExists() throws IOException {
        Files.writeString(file, "defaults: {dir: site}\n" + apps("c"));
        poll(LONG_ENOUGH);
        assertThat(applied).isEmpty();
        Files.createDirectory(folder.resolve("site"));
        poll(ConfigWatcher.POLLS_BETWEEN_RETRIES);
        assertThat(applied).containsExactly("c");
    }

    @Test
    void aChangeThatCouldNotBeAppliedIsReportedAndTriedAgain() throws Exception {
        AtomicBoolean failing = new AtomicBoolean(true);
        watch(config -> {
            if (failing.getAndSet(false)) {
                throw new IllegalStateException("busy");
            }
            apply(config);
        });
        Files.writeString(file, apps("c"));
        poll(2);
        assertThat(watcher.problems())
                .extracting(Problem::message)
                .singleElement()
                .asString()
                .endsWith("busy");
        poll(ConfigWatcher.POLLS_BETWEEN_RETRIES);
        assertThat(applied).containsExactly("c");
    }

    @Test
    void theTimerFindsAnEditMadeBeforeItStartedAndKeepsTheOverrides() throws Exception {
        Settings overrides = SetOverrides.parse(List.of("timeout=7s"), Keys::named);
        ConfigSource initial = new ConfigSource(file, overrides);
        Files.writeString(file, apps("c"));
        AtomicReference<Config> seen = new AtomicReference<>();
        watcher = new ConfigWatcher(initial, seen::set);
        watcher.start();
        await().until(() -> seen.get() != null);
        assertThat(seen.get().revisions().get(0).id().name()).isEqualTo("c");
        assertThat(seen.get().revisions().get(0).settings().get(Keys.TIMEOUT)).hasSeconds(7);
    }

    @Test
    void anEditOfAnEnvFileIsAppliedOnceItHasSettledAndOnlyIfAValueDiffers() throws Exception {
        Path env = watchEnvFile();
        Files.writeString(env, "# mine\nPORT=80\nA='1'\n");
        poll(LONG_ENOUGH);
        Files.writeString(env, "");
        poll(ConfigWatcher.POLLS_IF_TRUNCATED - 1);
        Files.writeString(env, "A=2");
        poll(1);
        assertThat(applied).isEmpty();
        poll(1);
        assertThat(applied).containsExactly("{A=2}");
    }

    @Test
    void aBadOrMissingEnvFileIsReportedAndNotApplied() throws Exception {
        Path env = watchEnvFile();
        Files.writeString(env, "A='2");
        poll(2);
        assertThat(watcher.problems()).singleElement().asString().contains(env + ":1: ");
        Files.delete(env);
        poll(LONG_ENOUGH);
        assertThat(watcher.problems()).singleElement().asString().endsWith(env + ": no such file");
        Files.writeString(env, "A=3");
        poll(2);
        assertThat(watcher.problems()).isEmpty();
        assertThat(applied).containsExactly("{A=3}");
    }

    @Test
    void anEnvFileThatIsNamedBeforeItExistsIsWaitedFor() throws Exception {
        watchEnvFile();
        Files.writeString(file, "defaults: {env-file: next.env}\n" + apps("a"));
        poll(LONG_ENOUGH);
        Files.writeString(folder.resolve("next.env"), "B=1");
        poll(2);
        assertThat(applied).containsExactly("{B=1}");
    }

    @Test
    void anEnvFileThatSettlesWhileTheConfigIsBeingSavedIsNotMissed() throws Exception {
        Files.writeString(watchEnvFile(), "A=2");
        String config = Files.readString(file);
        Files.writeString(file, "");
        poll(2);
        Files.writeString(file, config);
        poll(2);
        assertThat(applied).containsExactly("{A=2}");
    }

    @Test
    void anEnvFileThatIsCompletedWhileItsConfigSettlesIsAppliedWhole() throws Exception {
        watchEnvFile();
        Path next = Files.writeString(folder.resolve("next.env"), "B=1");
        Files.writeString(file, "defaults: {env-file: next.env}\n" + apps("a"));
        poll(1);
        Files.writeString(next, "B=12");
        poll(1);

        assertThat(applied).containsExactly("{B=12}");
    }

    @Test
    void anEditThatIsTakenBackBeforeItSettlesLeavesNoTrace() throws Exception {
        Path env = watchEnvFile();
        String config = Files.readString(file);
        Files.writeString(file, "defaults: {env: {C: 3}}\n" + apps("c"));
        poll(1);
        Files.writeString(file, config);
        poll(LONG_ENOUGH);
        Files.writeString(env, "A=2");
        poll(2);

        assertThat(applied).containsExactly("{A=2}");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aConfigAndItsEnvFileThatAreSavedTogetherApplyTogether(int pollsBetween) throws Exception {
        Path env = watchEnvFile();
        Files.writeString(file, "defaults: {env-file: .env, env: {B: 2}}\n" + apps("a"));
        poll(pollsBetween);
        Files.writeString(env, "A=2");
        poll(2);

        assertThat(applied).containsExactly("{A=2, B=2}");
    }

    @Test
    void anEditThatComesBackIsCheckedAgain() throws Exception {
        Path site = Files.createDirectory(folder.resolve("site"));
        String edit = "apps: {c: {command: x, dir: site}}";
        Files.writeString(file, edit);
        poll(1);
        Files.writeString(file, apps("a", "b"));
        poll(LONG_ENOUGH);
        Files.delete(site);
        Files.writeString(file, edit);
        poll(2);

        assertThat(applied).isEmpty();
        assertThat(watcher.problems()).singleElement().asString().endsWith(site + " does not exist");
    }

    @Test
    void aReloadReadsEnvFilesToo() throws Exception {
        Files.writeString(watchEnvFile(), "A=2");

        watcher.reload();

        Waits.await().untilAsserted(() -> assertThat(applied).containsExactly("{A=2}"));
    }

    private Path watchEnvFile() throws Exception {
        Path env = Files.writeString(folder.resolve(".env"), "A=1");
        Files.writeString(file, "defaults: {env-file: .env}\n" + apps("a"));
        watch(config ->
                applied.add(config.revisions().get(0).settings().get(Keys.ENV).toString()));
        return env;
    }

    private void watch(Consumer<Config> onChange) throws ConfigException {
        watcher = new ConfigWatcher(new ConfigSource(file, Settings.DEFAULTS), onChange);
        poll(LONG_ENOUGH);
    }

    private void poll(int times) {
        for (int i = 0; i < times; i++) {
            watcher.poll();
        }
    }

    private void apply(Config config) {
        applied.add(config.revisions().stream()
                .map(revision -> revision.id().name())
                .collect(Collectors.joining(" ")));
    }

    private static String apps(String... names) {
        return Stream.of(names)
                .map(name -> "  " + name + ": {hosts: " + name + ".test, command: x}\n")
                .collect(Collectors.joining("", "apps:\n", ""));
    }
}
