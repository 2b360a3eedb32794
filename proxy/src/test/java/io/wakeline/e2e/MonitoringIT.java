package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonObject;
import io.wakeline.exchange.reply.Outcome;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** The dashboard and the alerts, against a real Prometheus that scrapes a real Wakeline. */
@Tag("programs")
@Execution(CONCURRENT)
class MonitoringIT {
    private static final Path FOLDER =
            Path.of("..", "deploy", "monitoring").toAbsolutePath().normalize();

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline();

    @TempDir
    Path scratch;

    @Test
    void promtoolPassesTheRulesAndTheirTests() throws Exception {
        for (List<String> command : List.of(
                List.of("promtool", "check", "rules", FOLDER + "/alerts.yaml"),
                List.of("promtool", "test", "rules", FOLDER + "/alerts-test.yaml"))) {
            Invocation.Result result = new Invocation(scratch, command).run();
            assertThat(result.exit()).as(result.toString()).isZero();
        }
    }

    @Test
    void theRunbookHasEveryAlertAndOutcome() throws IOException {
        Stream<String> alerts = Pattern.compile("alert: (\\w+)")
                .matcher(Files.readString(FOLDER.resolve("alerts.yaml")))
                .results()
                .map(found -> found.group(1));

        assertThat(Files.readString(Path.of("..", "docs", "runbook.md")))
                .contains(Stream.concat(alerts, Stream.of(Outcome.values()).map(Outcome::label))
                        .map(name -> "| `" + name + "` |")
                        .toList());
    }

    @Test
    void everyPanelHasDataAndEveryMetricOfTheAlertsIsScraped() throws Exception {
        wakeline.app("shop").awake();
        List<String> queries = new ArrayList<>();
        for (Object panel : new JsonObject(Files.readString(FOLDER.resolve("dashboard.json"))).getJsonArray("panels")) {
            queries.add(((JsonObject) panel)
                    .getJsonArray("targets")
                    .getJsonObject(0)
                    .getString("expr")
                    .replace("$namespace", ".*")
                    .replace("$app", ".*")
                    .replace("$__rate_interval", "1m")
                    .replace("$__range", "1m"));
        }
        Pattern.compile("wakeline_\\w+")
                .matcher(Files.readString(FOLDER.resolve("alerts.yaml")))
                .results()
                .map(MatchResult::group)
                .distinct()
                .forEach(queries::add);
        Files.writeString(scratch.resolve("prometheus.yml"), """
    global: {scrape_interval: 1s, evaluation_interval: 1s}
    rule_files: ["%s/alerts.yaml"]
    scrape_configs: [{job_name: wakeline, honor_labels: true, static_configs: [{targets: ["127.0.0.1:%d"]}]}]
    """.formatted(
                        FOLDER, wakeline.admin().port()));
        Invocation prometheus = new Invocation(
                scratch,
                List.of(
                        "prometheus",
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=127.0.0.1:0"));
        Process process = prometheus.spawn();
        try {
            Pattern listening = Pattern.compile("Listening on\" address=127.0.0.1:(\\d+)");
            await().until(() -> listening.matcher(prometheus.err()).find());
            Admin api = new Admin(Integer.parseInt(listening
                    .matcher(prometheus.err())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group(1)));

            assertThat(queries)
                    .hasSizeGreaterThan(15)
                    .allSatisfy(query -> await().untilAsserted(() -> assertThat(
                                    api.get("/api/v1/query?query=" + URLEncoder.encode(query, UTF_8))
                                            .body())
                            .as(query)
                            .contains("\"value\":[")));
        } finally {
            process.destroyForcibly().waitFor();
        }
    }
}
