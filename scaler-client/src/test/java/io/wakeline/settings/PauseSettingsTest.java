package io.wakeline.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.app.AppId;
import io.wakeline.app.DependencyGraph;
import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.problem.Problem;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
      pause-after=1m queue=redis://localhost/0/jobs    | ERROR   | pause-after: a frozen worker could take a job
            exclusive=gpu queue=beanstalk://localhost/jobs   | WARNING | exclusive: a worker is not stopped in mid-job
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    exclusive=gpu needs=a | timeout=1s    |        | a and web take turns on gpu
    exclusive=gpu needs=c | needs=a       | c      | a and web take turns on gpu
    needs=a,b,c           | timeout=1s    | c      | b and a take turns on gpu, and cannot both be up for web
    needs=a,c             | needs=b       | c      | b and a take turns on gpu
    needs=a,c             | needs=a       | a c    |
    """)
    void needsThatCouldNeverBeUpTogetherAreLeftOut(String ofWeb, String ofC, String kept, String problem) {
        List<Revision> revisions = Stream.of("web:" + ofWeb, "a:exclusive=gpu", "b:exclusive=gpu", "c:" + ofC)
                .map(one -> one.split(":", 2))
                .map(one -> new Revision(RevisionId.of("local", one[0], one[0]), settings(one[1])))
                .toList();
        DependencyGraph graph = new DependencyGraph(revisions);
        assertThat(graph.of(revisions.get(0).id()).stream().map(AppId::name).collect(Collectors.joining(" ")))
                .isEqualTo(Objects.toString(kept, ""));
        assertThat(graph.problems().toString()).contains(Objects.toString(problem, "[]"));
    }
}
