package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Compose example and the recipes for a proxy in front, each as it stands and on the ports that it names. */
@Tag("docker")
class DockerExamplesIT {
    private static final Path DEPLOY = Path.of("..", "deploy").toAbsolutePath();

    private final Admin admin = new Admin(9090);
    private Docker docker;

    @BeforeEach
    void connect(@TempDir Path folder) {
        docker = new Docker(folder);
    }

    @AfterEach
    void removeContainers() throws Exception {
        docker.removeAll();
    }

    private void awaitStates(String... states) {
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(Stream.of("web", "migrate", "database")
                                .map(app -> admin.revision(app).getString("state")))
                        .containsExactly(states));
    }

    private static long wakesListed() {
        Message page = new Client(8080).request("GET /", "localhost:8080").finish();
        assertThat(page.status()).isEqualTo(200);
        return page.body()
                .lines()
                .filter(line -> line.contains("align=\"right\""))
                .count();
    }

    private void assertStartedInOrder() throws IOException, InterruptedException {
        assertThat(List.of(
                        docker.time("guestbook-database-1", "FinishedAt"),
                        docker.time("guestbook-database-1", "StartedAt"),
                        docker.time("guestbook-migrate-1", "StartedAt"),
                        docker.time("guestbook-migrate-1", "FinishedAt"),
                        docker.time("guestbook-web-1", "StartedAt")))
                .isSorted();
    }

    @Test
    void theComposeProjectSleepsAndWakesInOrderFromItsLabelsAlone() throws Exception {
        Path file = DEPLOY.resolve("examples/compose/compose.yaml");
        docker.run("load", "--input", DEPLOY.resolve("target/jib-image.tar").toString());
        docker.compose(file, "up", "--detach");
        awaitStates("awake", "asleep", "awake");
        assertThat(wakesListed()).isEqualTo(1);
        assertThat(admin.status("problems")).isEmpty();

        // The example's own minute would tell no more.
        docker.compose(file, "exec", "wakeline", "wakeline", "sleep", "web");
        awaitStates("asleep", "asleep", "asleep");
        assertThat(docker.run("ps", "--format={{.Names}}")).isEqualTo("guestbook-wakeline-1");
        assertThat(docker.time("guestbook-web-1", "FinishedAt"))
                .isBefore(docker.time("guestbook-database-1", "FinishedAt"));

        assertThat(wakesListed()).isEqualTo(2);
        assertStartedInOrder();
        assertThat(admin.activity("").encode()).doesNotContain("\"crash\"");

        docker.compose(file, "exec", "wakeline", "wakeline", "sleep", "web");
        awaitStates("asleep", "asleep", "asleep");
        // Compose waits for the engine's own healthcheck, for longer than the database's sleep-after.
        docker.compose(file, "up", "--detach");
        awaitStates("awake", "asleep", "awake");
        assertThat(wakesListed()).isEqualTo(3);
        assertStartedInOrder();
        docker.compose(file, "down", "--volumes");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "caddy run --config $RECIPES/Caddyfile",
                "traefik --entryPoints.web.address=:80 --providers.file.filename=$RECIPES/traefik.yaml --global.checkNewVersion=false",
                "nginx -p . -c nginx.conf -e stderr"
            })
    void aProxyInFrontWakesByHostAndStreams(String command) throws Exception {
        Path recipes = DEPLOY.resolve("examples/in-front");
        Files.writeString(
                docker.folder().resolve("nginx.conf"),
                "daemon off; pid pid; events {} http { access_log off; include " + recipes + "/nginx.conf; }");
        docker.create("behind");
        Process front = new Invocation(docker.folder(), List.of("sh", "-c", "exec " + command))
                .env("RECIPES", recipes.toString())
                .env("HOME", docker.folder().toString())
                .spawn();
        try (Wakeline wakeline = new Wakeline(Invocation.wakeline(
                docker.folder(), "docker", "--state-dir", docker.folder().toString()))) {
            await().ignoreExceptions()
                    .until(() -> new Client(80)
                                    .request("GET /", "nobody.test")
                                    .finish()
                                    .header("Wakeline-Outcome")
                            != null);
            try (Client client = new Client(80).request("GET /cgi-bin/slow", "behind.test")) {
                Message head = client.head();
                await().until(client::hasAnswer);
                assertThat(wakeline.admin().revision("behind").getInteger("inFlight"))
                        .as("the first line has come before the last is sent")
                        .isEqualTo(1);
                assertThat(client.body(head).body()).isEqualTo("first\nlast\n");
            }
            assertThat(wakeline.admin().activity("behind").encode()).contains("GET behind.test/cgi-bin/slow");
        } finally {
            front.destroy();
            front.waitFor();
        }
    }
}
