package io.wakeline.platform.docker;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From containers' labels to settings. */
class ProjectPlanTest {
    private final List<ProjectPlan.Labelled> containers = new ArrayList<>();

    /** Labels are written without their prefix: {@code wakeline.} by default, and Compose's after a dot. */
    private ContainerLabels add(String service, List<Integer> exposed, String... written) {
        JsonObject labels = JsonObject.of(
                "wakeline.enabled",
                "true",
                "com.docker.compose.project",
                "shop",
                "com.docker.compose.service",
                service,
                "com.docker.compose.oneoff",
                "False");
        for (String label : written) {
            String[] pair = label.split("=", 2);
            labels.put((label.startsWith(".") ? "com.docker.compose" : "wakeline.") + pair[0], pair[1]);
        }
        JsonObject ports = new JsonObject().put("53/udp", new JsonObject());
        exposed.forEach(port -> ports.put(port + "/tcp", new JsonObject()));
        Container container = Container.of(JsonObject.of(
                "Id",
                "id" + containers.size(),
                "Name",
                "/shop-" + service,
                "Created",
                Instant.ofEpochSecond(containers.size()).toString(),
                "Config",
                JsonObject.of("Labels", labels, "ExposedPorts", ports)));
        ContainerLabels read = ContainerLabels.of(container);
        read.id().ifPresent(id -> containers.add(new ProjectPlan.Labelled(container, read)));
        return read;
    }

    private ServiceDeclaration planOf(String service) {
        return ProjectPlan.of(containers, Settings.DEFAULTS.with(Keys.MAX_HELD, 7)).stream()
                .filter(one -> one.revision().id().name().equals(service))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void dependsOnGivesNeedsAndOnceAndLeavesOutWhatHasNoLabel() {
        add("db", List.of(5432));
        add("migrate", List.of(5432), ".depends_on=db:service_healthy:false");
        add("cache", List.of(), "app=redis");
        add(
                "web",
                List.of(80),
                "hosts=shop.test",
                "needs=db",
                ".depends_on=migrate:service_completed_successfully:false,mail:service_started:false,cache");

        assertThat(planOf("web").settings().get(Keys.NEEDS)).containsExactly("db", "migrate", "redis");
        assertThat(planOf("web").settings().get(Keys.CONTAINER_PORT)).contains(80);
        assertThat(planOf("web").settings().get(Keys.MAX_HELD)).isEqualTo(7);
        assertThat(planOf("migrate").settings().get(Keys.ONCE)).isTrue();
        assertThat(planOf("db").settings().get(Keys.CONTAINER_PORT)).isEmpty();
        assertThat(Stream.of("web", "migrate", "db", "cache").map(this::planOf))
                .allMatch(one -> one.problems().isEmpty() && one.pinned().isEmpty());
    }

    @Test
    void theNewestContainerGivesTheSettingsAndASuccessorIsNoFurtherReplica() {
        add("web", List.of(80), "hosts=old.test", ".container-number=1");
        add("web", List.of(80), "hosts=old.test", ".container-number=2");
        add("web", List.of(80), "hosts=new.test", ".container-number=1", "max-scale=5", "min-scale=3");

        Settings settings = planOf("web").settings();
        assertThat(settings.get(Keys.HOSTS)).containsExactly("new.test");
        assertThat(List.of(
                        settings.get(Keys.MIN_SCALE),
                        settings.get(Keys.MAX_SCALE).orElseThrow()))
                .containsExactly(2, 2);
        assertThat(planOf("web").problems().toString()).contains("Wakeline makes no containers, and there are 2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
      sleep-after=soon                  | true  | the label wakeline.sleep-after: 'soon'
      sleep_after=1m                    | false | did you mean 'sleep-after'?
      io/hosts=a.test                   | false | on Docker it is written wakeline.hosts
      command=rm -r /                   | false | 'command' exists only for local apps
      ready-command=true                | false | give the container a healthcheck
      waiting-page-template=/etc/shadow | false | none may name a file of Wakeline's
      pause-command=true                | true  | needs a resume-command
      exclusive=gpu:0                   | true  | the label wakeline.exclusive cannot be read
            once=true                         | true  | cannot have hosts
      port=http                         | true  | name its port with the label wakeline.port
      """)
    void aMistakeIsNamed(String label, boolean pinned, String message) {
        add("web", List.of(80), "hosts=shop.test", label);
        assertThat(planOf("web").problems().toString()).contains(message);
        assertThat(planOf("web").pinned().isPresent()).isEqualTo(pinned);
        assertThat(planOf("web").settings().get(Keys.WAITING_PAGE_TEMPLATE)).isEmpty();
    }

    @Test
    void nothingIsGuessedAboutPortsOrRoutes() {
        add("two", List.of(80, 443), "hosts=two.test");
        add("bad-path", List.of(80), "hosts=path.test", "paths=/a b?");
        add("unreached", List.of(80));
        add("long", List.of(80), "hosts=" + "a.test,".repeat(3000));

        assertThat(planOf("two").obstacle())
                .contains("it exposes [80, 443], so name its port with the label wakeline.port");
        assertThat(planOf("bad-path").settings().get(Keys.HOSTS)).isEmpty();
        assertThat(planOf("unreached").pinned().orElseThrow()).startsWith("nothing would wake it again");
        assertThat(planOf("long").problems().toString()).contains("is longer than 16384 characters");
    }

    @Test
    void oneOffsAndContainersThatAreNotEnabledAreLeftAlone() {
        assertThat(add("web", List.of(), ".oneoff=True").id()).isEmpty();
        assertThat(add("web", List.of(), "enabled=false").id()).isEmpty();
        assertThat(add("web", List.of(), "enabled=ture").problems().toString())
                .contains("container shop-web: is left alone", "'ture'");
        assertThat(add("../web", List.of()).id()).isEmpty();
    }
}
