package io.wakeline.e2e;

import static io.wakeline.e2e.Waits.await;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** A new Wakeline starts while the old one still has a connection open. */
@Execution(CONCURRENT)
@Tag("slow")
class RestartIT {
    @TempDir
    Path folder;

    private final int ownPort = FixedPorts.freePort();
    private ScriptedAppControl app;

    @BeforeEach
    void declare() throws IOException {
        app = new ScriptedAppControl(folder);
        Files.writeString(
                folder.resolve("wakeline.yaml"),
                "apps: {web: {hosts: '*', listen: %d, min-scale: 1, command: %s}}"
                        .formatted(ownPort, new JsonArray(app.command("v1"))));
    }

    private Wakeline first() throws IOException {
        return new Wakeline(Invocation.wakeline(folder, "run").onFreePorts());
    }

    private Invocation onPortsOf(Wakeline old) throws IOException {
        return Invocation.wakeline(folder, "run")
                .with(List.of(
                        "--listen",
                        "127.0.0.1:" + old.port(),
                        "--admin",
                        "127.0.0.1:" + old.admin().port()));
    }

    @Test
    void anIdleWebSocketKeepsTheNewOneFromNoPort() throws Exception {
        try (Wakeline old = first()) {
            WebSocketClient idle = new WebSocketClient(old);
            assertThat(onPortsOf(old).run().err())
                    .as("one that is not stopping keeps its ports")
                    .contains("--listen");

            old.process().destroy();

            try (Wakeline next = new Wakeline(onPortsOf(old))) {
                assertThat(idle.next(Waits.LIMIT)).isEqualTo("broken");
                assertThat(old.awaitExit()).isZero();
                new WebSocketClient(next).assertClosesCleanly();
                assertThat(app.starts()).hasSize(2);
            }
        }
    }

    @Test
    void theNewOneWaitsForARunningRequestAndStartsNoSecondCopy() throws Exception {
        try (Wakeline old = first()) {
            app.block("work");
            Client running = old.connect().request("GET /running", "any.test", "X-Script: pass work");
            await().until(() -> !app.received().isEmpty());
            old.process().destroy();
            await().until(() -> !old.listens());

            Invocation impatient = onPortsOf(old);
            Process givingUp = impatient.spawn();
            await().until(() -> impatient.err().contains("Waiting for the Wakeline that is stopping"));
            givingUp.destroy();
            await().until(() -> !givingUp.isAlive());

            Invocation patient = onPortsOf(old);
            FutureTask<Wakeline> starting = new FutureTask<>(() -> new Wakeline(patient));
            new Thread(starting).start();
            await().until(() -> patient.err().contains("Waiting for the Wakeline that is stopping"));
            Client early = await().ignoreExceptions().until(old::connect, client -> true);
            early.request("GET /early", "any.test");
            Client onOwnPort = await().ignoreExceptions().until(() -> new Client(ownPort), client -> true);
            onOwnPort.request("GET /early", "any.test");
            List<Long> startsMeanwhile = app.starts();
            app.unblock("work");

            try (Wakeline next = starting.get()) {
                assertThat(startsMeanwhile).hasSize(1);
                assertThat(running.finish().statusAndOutcome()).isEqualTo("200");
                assertThat(early.finish().statusAndOutcome()).isEqualTo("200");
                assertThat(onOwnPort.finish().statusAndOutcome()).isEqualTo("200");
                assertThat(next.log()).doesNotContain("cannot listen");
                assertThat(next.get("any.test", "/x").statusAndOutcome()).isEqualTo("200");
                assertThat(app.alive()).hasSize(1).doesNotContainAnyElementsOf(startsMeanwhile);
            }
        }
    }

    @Test
    void aTcpConnectionOfAKilledWakelineIsResetAndDoesNotLookComplete() throws Exception {
        Files.writeString(
                folder.resolve("wakeline.yaml"),
                "apps: {db: {protocol: tcp, listen: %d, command: %s}}"
                        .formatted(ownPort, new JsonArray(app.command("v1"))));
        app.block("work");
        try (Wakeline killed = first();
                Socket client = new Socket(InetAddress.getLoopbackAddress(), ownPort)) {
            client.getOutputStream()
                    .write("GET /a HTTP/1.1\r\nHost: a\r\nX-Script: pass work\r\n\r\n".getBytes(US_ASCII));
            await().until(() -> !app.received().isEmpty());

            killed.process().destroyForcibly().waitFor();

            assertThatThrownBy(client.getInputStream()::read).isInstanceOf(SocketException.class);
            await().until(() -> app.alive().isEmpty());
        }
    }
}
