package io.wakeline.platform.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.app.Instance;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.platform.Platform.Write;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigEditTest extends ProcessFixture {
    private final RevisionGenerations generations = platform.generations();

    @ParameterizedTest
    @ValueSource(strings = {"command", "env", "dir", "port"})
    void aNewDefinitionIsAGenerationBesideTheOldUntilThatIsSuperseded(String key) throws IOException {
        RevisionId old = edit(idle());
        wake(old);

        RevisionId next = edit(
                switch (key) {
                    case "command" -> running(sh(": edited; " + IDLE));
                    case "env" -> idle().with(Keys.ENV, Map.of("A", "b"));
                    case "dir" ->
                        idle().with(
                                        Keys.DIR,
                                        Files.createDirectory(dir.resolve("new"))
                                                .toString());
                    default -> idle().with(Keys.PORT, unusedPort());
                });

        assertThat(workloads).containsOnlyKeys(old, next).hasSize(2);
        assertThat(workloads.get(old).instances()).singleElement().matches(one -> !one.terminating());
        assertThat(workloads.get(old).retired()).isFalse();
        platform.superseded(old);
        assertThat(workloads.get(old).retired()).isTrue();
    }

    @Test
    void aGenerationThatIsTheLatestAgainIsNotSuperseded() {
        RevisionId first = edit(idle());
        edit(running(words("./absent")));

        assertThat(edit(idle())).isEqualTo(first);
        platform.superseded(first);

        assertThat(workloads.get(first).retired()).isFalse();
    }

    @Test
    void fixingHowAStartIsJudgedIsANewTemplateAndOtherEditsAreNot() {
        RevisionId id = edit(idle());
        String template = workloads.get(id).traits().template();

        edit(idle().with(Keys.HOSTS, List.of("other.localhost")));
        assertThat(workloads.get(id).traits().template()).isEqualTo(template);

        assertThat(edit(idle().with(Keys.READY_PATH, Optional.of("/health")))).isEqualTo(id);
        assertThat(workloads.get(id).traits().template()).isNotEqualTo(template);
    }

    @Test
    void otherSettingsApplyToTheRunningInstance() throws IOException {
        Settings settings = running(sh("trap '' TERM; echo $$ >pid; " + IDLE));
        Instance instance = serving(settings);
        written("pid");

        apply(settings.with(Keys.STOP_TIMEOUT, Duration.ZERO));

        assertThat(web().instances()).containsExactly(instance);
        resize(0);
        untilEmpty();
    }

    @Test
    void anOutgoingGenerationIsStoppedAsItWasStarted() throws IOException {
        RevisionId old = edit(running(sh("echo up 1 >>log")).with(Keys.STOP_COMMAND, sh("echo down 1 >>log")));
        wake(old);
        written("log");

        wake(edit(running(sh("echo up 2 >>log")).with(Keys.STOP_COMMAND, sh("echo down 2 >>log"))));
        await().until(() -> platform.resize(old, workloads.get(old).version(), 0, Set.of())
                        .toCompletableFuture()
                        .join()
                == Write.DONE);

        await().untilAsserted(() -> assertThat(dir.resolve("log")).hasContent("up 1\ndown 1\nup 2"));
    }

    @Test
    void withAMaxScaleOfOneANewGenerationWaitsForAnOldOneThatIsStopping() throws IOException {
        RevisionId old = edit(running(sh("trap '' TERM; echo $$ >pid; until [ -e go ]; do sleep 0.05; done")));
        wake(old);
        written("pid");
        platform.evict(old);

        RevisionId next = edit(idle());
        wake(next);
        assertThat(workloads.get(next).instances()).isEmpty();

        Files.createFile(dir.resolve("go"));
        await().until(() -> workloads.get(next).instances().size() == 1);
    }

    @Test
    void aRemovedAppRunsUntilItIsResizedToZero() throws IOException {
        Instance instance = serving(running(sh("echo $$ >pid; " + IDLE)));
        long pid = pid("pid");

        platform.apply(List.of());
        assertThat(web().retired()).isTrue();
        assertThat(web().instances()).containsExactly(instance);

        resize(0);
        await().until(workloads::isEmpty);
        assertThat(alive(pid)).isFalse();
        assertThat(wake(WEB)).isEqualTo(Write.CONFLICT);
    }

    @Test
    void anAppThatComesBackKeepsItsInstance() throws IOException {
        Instance instance = serving(idle());
        platform.apply(List.of());

        apply(idle());

        assertThat(web().retired()).isFalse();
        assertThat(web().instances()).containsExactly(instance);
    }

    @Test
    void aRenamedAppWaitsForItsFixedPort() throws IOException {
        Settings settings = idle().with(Keys.PORT, unusedPort());
        start(settings);
        RevisionId renamed = RevisionId.of("local", "site", "site");

        platform.apply(List.of(new Revision(renamed, settings)));
        wake(renamed);
        assertThat(workloads.get(renamed).instances()).isEmpty();

        resize(0);
        await().until(() -> workloads.get(renamed).instances().size() == 1);
        assertThat(history).extracting(Workload::obstacle).containsOnly(Optional.empty());
    }

    /** Returns the latest generation. */
    private RevisionId edit(Settings settings) {
        generations.apply(List.of(new Revision(WEB, settings)), Map.of());
        return Collections.max(
                        workloads.values(),
                        Comparator.comparingLong(one -> one.traits().creation().order()))
                .id();
    }

    private Instance serving(Settings settings) throws IOException {
        try (FakeApp app = startWithFakeApp(settings)) {
            app.reply(200);
            return ready();
        }
    }
}
