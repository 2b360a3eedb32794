package io.wakeline.e2e;

import static io.wakeline.e2e.FixedPorts.freePort;
import static io.wakeline.e2e.Waits.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** Real databases and their own clients, with the settings of the guide. */
@Execution(CONCURRENT)
@Tag("programs")
class DatabasesIT {
    @TempDir
    static Path folder;

    @RegisterExtension
    static final SharedWakeline wakeline = new SharedWakeline("--access-log=-");

    private static Postgres postgres;

    @BeforeAll
    static void initialise() throws Exception {
        postgres = Postgres.in(folder);
    }

    private static App declare(String name, int port, String... settings) throws IOException {
        App app = wakeline.app(name, settings);
        await().until(() -> wakeline.running().log().contains(name + " is reached on 127.0.0.1:" + port));
        return app;
    }

    private static List<String> logOf(App app, String words) throws IOException {
        return wakeline.running()
                .log()
                .lines()
                .filter(line -> line.contains("[" + app.name() + "]") && line.contains(words))
                .toList();
    }

    private static void awaitStops(App app, int stops) {
        await().until(() -> logOf(app, "stopped: pid").size() == stops);
    }

    private static String output(Invocation client) throws IOException, InterruptedException {
        Invocation.Result result = client.run();
        assertThat(result.exit()).as(result.err()).isZero();
        return result.out().strip();
    }

    @Test
    void fiftyClientsOfASleepingPostgresAllSucceedFromOneStart() throws Exception {
        int port = freePort();
        Path blocked = postgres.block("crowd");
        App db = declare("crowd", port, postgres.settings("crowd", port));
        List<Invocation> clients = new ArrayList<>();
        List<Process> running = new ArrayList<>();
        for (int i = 0; i < 50; i++) {
            clients.add(postgres.psql(port, "-c", "select " + i));
            running.add(clients.get(i).spawn());
        }
        db.awaitCounts(50, 0);

        Files.delete(blocked);

        for (int i = 0; i < 50; i++) {
            assertThat(running.get(i).waitFor()).as(clients.get(i).err()).isZero();
            assertThat(clients.get(i).out()).isEqualTo(i + "\n");
        }
        db.awaitOutcomes("served", 50);
        awaitStops(db, 1);
        assertThat(logOf(db, "started: pid")).hasSize(1);
        assertThat(logOf(db, "received fast shutdown request")).hasSize(1);
        assertThat(logOf(db, "database system is shut down")).hasSize(1);
        assertThat(wakeline.admin().get("/api/v1/activity").body()).contains("TCP connection from 127.0.0.1");
        await().until(() -> wakeline.running()
                        .output()
                        .lines()
                        .filter(line -> line.matches(
                                ".* app=crowd .* outcome=served .* method=TCP host=127.0.0.1:" + port + " .*"))
                        .count()
                == 50);
    }

    @Test
    void aSilentSessionOutlastsTenTimesSleepAfterAndTheAppThatNeededIt() throws Exception {
        int port = freePort();
        App db = declare("silent", port, postgres.settings("silent", port));
        App web = wakeline.app("web", "needs: silent", "sleep-after: 1s").awake();
        Invocation psql = postgres.psql(port);
        Process session = psql.spawn();
        try (OutputStream typed = session.getOutputStream()) {
            typed.write("begin; create table notes as select 'kept' as note; select 'open';\n".getBytes(UTF_8));
            typed.flush();
            await().until(() -> psql.out().contains("open"));
            web.awaitAsleep();

            await().during(Duration.ofSeconds(10))
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> db.status().getInteger("inFlight") == 1);

            typed.write("commit;\n".getBytes(UTF_8));
        }
        assertThat(session.waitFor()).as(psql.err()).isZero();
        awaitStops(db, 1);

        assertThat(output(postgres.psql(port, "-c", "select note from notes"))).isEqualTo("kept");
        assertThat(logOf(db, "not properly shut down")).isEmpty();
    }

    @Test
    void aPoolWaitsOutASlowStartAndLetsItsDatabaseSleep() throws Exception {
        int port = freePort();
        Path blocked = postgres.block("pooled");
        App db = declare("pooled", port, postgres.settings("pooled", port));
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl("jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres&sslResponseTimeout=60000");
            pool.setConnectionTimeout(60_000);
            pool.setMinimumIdle(0);
            FutureTask<Integer> first = new FutureTask<>(() -> query(pool));
            new Thread(first).start();
            db.awaitCounts(1, 0);

            // By default pgJDBC would give this connection up after 5 s, and open another.
            await().during(Duration.ofSeconds(6))
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> db.status().getInteger("held") == 1);
            Files.delete(blocked);
            assertThat(first.get()).isEqualTo(42);

            pool.getHikariPoolMXBean().softEvictConnections(); // As its idleTimeout does, after 10 s at the least.
            awaitStops(db, 1);
            assertThat(query(pool)).isEqualTo(42);
        }
    }

    private static int query(HikariDataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery("select 42")) {
            rows.next();
            return rows.getInt(1);
        }
    }

    @Test
    void mariaDbSpeaksFirstAndIsSparedAbortedConnects() throws Exception {
        Path data = Files.createDirectory(folder.resolve("maria"));
        int port = freePort();
        App db = declare(
                "maria",
                port,
                "hosts: none",
                "protocol: tcp",
                "listen: " + port,
                "dir: " + data,
                // With no accounts it needs no system tables, which take seconds to make.
                "command: /usr/sbin/mariadbd --no-defaults --datadir=$PWD --socket=$PWD/socket --port=$PORT"
                        + " --bind-address=127.0.0.1 --user=$(id -un) --skip-grant-tables --innodb-log-file-size=4M",
                "ready-command: mariadb-admin --no-defaults --host=127.0.0.1 --port=$PORT ping",
                "sleep-after: 1s");
        List<String> client = List.of("mariadb", "--no-defaults", "-h127.0.0.1", "-P" + port, "-BNe");

        output(new Invocation(folder, client).with(List.of("create database d; create table d.t as select 7")));
        awaitStops(db, 1);

        assertThat(output(new Invocation(folder, client)
                        .with(List.of("select * from d.t; show global status like 'Aborted_connects'"))))
                .as("one connection may check that the port is open")
                .matches("7\nAborted_connects\t[01]");
        assertThat(logOf(db, "Shutdown complete")).isNotEmpty();
    }

    @Test
    void redisKeepsItsKeysOverASleep() throws Exception {
        int port = freePort();
        App db = declare(
                "redis",
                port,
                "hosts: none",
                "protocol: tcp",
                "listen: " + port,
                "dir: " + Files.createDirectory(folder.resolve("redis")),
                "command: redis-server --bind 127.0.0.1 --port $PORT --save 3600 1",
                "ready-command: redis-cli -p $PORT ping | grep -q PONG",
                "sleep-after: 1s");
        List<String> client = List.of("redis-cli", "-p", String.valueOf(port));

        assertThat(output(new Invocation(folder, client).with(List.of("set", "key", "kept"))))
                .isEqualTo("OK");
        awaitStops(db, 1);

        assertThat(output(new Invocation(folder, client).with(List.of("get", "key"))))
                .isEqualTo("kept");
    }

    @Test
    void anEditRunsNoSecondCopyAndAnIdleSessionDoesNotBringTheOldOneBack() throws Exception {
        int port = freePort();
        String redis = "command: redis-server --bind 127.0.0.1 --port $PORT --save 3600 1";
        App db = declare(
                "edited",
                port,
                "hosts: none",
                "protocol: tcp",
                "listen: " + port,
                "dir: " + Files.createDirectory(folder.resolve("edited")),
                redis,
                "ready-command: redis-cli -p $PORT ping | grep -q PONG",
                "stop-timeout: 3s");
        try (Socket session = new Socket(InetAddress.getLoopbackAddress(), port)) {
            session.getOutputStream().write("set key kept\r\n".getBytes(UTF_8));
            assertThat(session.getInputStream().readNBytes(5)).asString(UTF_8).isEqualTo("+OK\r\n");

            db.set(redis + " --maxclients 77");
            assertThat(session.getInputStream().read())
                    .as("the old one has stopped")
                    .isEqualTo(-1);

            Invocation client = new Invocation(folder, List.of("redis-cli", "-p", String.valueOf(port)));
            assertThat(output(client.with(List.of("get", "key")))).isEqualTo("kept");
            assertThat(logOf(db, "started: pid")).hasSize(2);
            assertThat(wakeline.running().log()).doesNotContain("waking to 1: replaced");
        }
    }

    @Test
    void aListenPortThatIsTakenIsReportedAndOpenedOnceItIsFree() throws Exception {
        int port = freePort();
        try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            wakeline.app("own-port", "hosts: none", "listen: " + taken.getLocalPort());
            await().until(() -> problems().contains("cannot listen on 127.0.0.1:" + port));
        }
        await().until(() -> !problems().contains("cannot listen"));

        assertThat(new Client(port).request("GET /", "any.test").finish().statusAndOutcome())
                .isEqualTo("200");
    }

    private static String problems() {
        return wakeline.admin().status("problems").toString();
    }
}
