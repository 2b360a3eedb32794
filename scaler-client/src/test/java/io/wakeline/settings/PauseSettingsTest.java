package io.wakeline.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.app.DependencyGraph;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.problem.Problem;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is refused and warned of about pausing, taking turns and running once. */
class PauseSettingsTest {
    private static Settings settings(String written) {
        Settings settings = Settings.DEFAULTS;
        for (String pair : written.split(" ", -1)) {
            settings =
                    Keys.named(pair.split("=", 2)[0]).readInto(settings, new Setting.Raw.Text(pair.split("=", 2)[1]));
        }
        return settings;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
      pause-command=a                                  | ERROR   | pause-command: needs a resume-command
      resume-command=a                                 | ERROR   | resume-command: needs a pause-command
      once=true listen=5000                            | ERROR   | once: a command that runs to its end serves nothing
      pause-command=a resume-command=b                 | WARNING | pause-command: is never run
      pause-after=1m min-scale=1                       | WARNING | pause-after: does nothing with a min-scale
      pause-after=1m sleep-after=1m                    | WARNING | pause-after: is not less than sleep-after 1m
      pause-after=1m sleep-after=never stop-command=a  | WARNING | pause-after: freezes only processes
      """)
    void aConflictIsNamed(String written, Problem.Kind kind, String message) {
        Settings settings = settings(written);
        assertThat(SettingConflicts.localError(settings)
                        .map(List::of)
                        .orElseGet(() -> SettingConflicts.warnings(settings)))
                .singleElement()
                .matches(problem -> problem.kind() == kind)
                .asString()
                .startsWith(message);
    }

    @ParameterizedTest
    @CsvSource({
        "pause-after, Kubernetes cannot pause a pod",
        "resume-command, Kubernetes cannot pause a pod",
        "exclusive, resource limits",
        "once, init container"
    })
    void kubernetesRefusesThemWithAReason(String key, String reason) {
        assertThatThrownBy(() -> Keys.onKubernetes(key))
                .hasMessageContaining("exists only for local apps and on Docker")
                .hasMessageContaining(reason);
    }

    @Test
    void aNeedThatCannotRunBesideItsDependantIsLeftOut() {
        Revision web = new Revision(RevisionId.of("local", "web", "web"), settings("exclusive=gpu needs=model"));
        DependencyGraph graph = new DependencyGraph(
                List.of(web, new Revision(RevisionId.of("local", "model", "model"), settings("exclusive=gpu"))));
        assertThat(graph.of(web.id())).isEmpty();
        assertThat(graph.problems().toString()).contains("both are exclusive on gpu");
    }
}
