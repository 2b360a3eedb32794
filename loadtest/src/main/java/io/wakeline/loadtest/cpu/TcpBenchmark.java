package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.Goals;
import io.wakeline.loadtest.harness.Loopback;
import io.wakeline.loadtest.harness.MedianAndRange;
import io.wakeline.loadtest.harness.Postgres;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Gives both proxies the same TCP loads in turns. */
@Command(
        name = "tcp",
        description = "Measures pgbench's transactions and bulk bytes for each CPU second, beside HAProxy.")
public final class TcpBenchmark implements Callable<Integer> {
    private static final double GOAL = 0.9;

    /** What goes through the proxies. */
    enum Load {
        SELECT("pgbench's select-only transactions, 16 clients", new Pgbench("select-only", 16)),
        TPCB("pgbench's TPC-B-like transactions, 16 clients", new Pgbench("tpcb-like", 16)),
        BULK("Downloads of 1 MiB, 8 connections", new Wrk(8, "/large"));

        final String description;

        @SuppressWarnings("ImmutableEnumChecker") // Every client is a record.
        final LoadGenerator client;

        Load(String description, LoadGenerator client) {
            this.description = description;
            this.client = client;
        }
    }

    @Mixin
    InterleavedRuns runs = new InterleavedRuns();

    @Option(names = "--loads", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
    List<Load> loads = List.of(Load.values());

    /** These loads are slow, so the JIT takes longer than a noisy machine lets the rate show, and rounds vary more. */
    public TcpBenchmark() {
        runs.minWarmUp = 45;
        runs.rounds = 41;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Goals goals = new Goals();
        for (Load load : loads) {
            System.out.println("\n" + load.description);
            goals.atLeast(load + ", share of HAProxy", shareOfHaproxy(load), GOAL);
        }
        return goals.finish();
    }

    private double shareOfHaproxy(Load load) throws IOException, InterruptedException {
        CorePinning cores = CorePinning.available();
        try (TestHarness harness = TestHarness.open()) {
            URI backend = load == Load.BULK
                    ? Nginx.backend(harness, cores.onLoadCore()).url()
                    : postgres(harness, cores.onLoadCore());
            ProxyUnderTest haproxy = new HaproxyTcp(load == Load.BULK);
            ProxyUnderTest wakeline = new WakelineTcp();
            List<LoadTarget> targets = new ArrayList<>();
            for (ProxyUnderTest proxy : List.of(haproxy, wakeline)) {
                RunningServer server = proxy.start(harness, cores.onProxyCore(), backend);
                targets.add(new LoadTarget(proxy, server, harness, cores.onLoadCore()));
            }
            Map<String, MedianAndRange> rates = runs.rates(targets, load.client);
            return InterleavedRuns.median(rates, wakeline) / InterleavedRuns.median(rates, haproxy);
        }
    }

    private static URI postgres(TestHarness harness, List<String> pin) throws IOException, InterruptedException {
        int port = Loopback.freePort();
        List<String> command = new ArrayList<>(pin);
        command.addAll(Postgres.create(harness).server(String.valueOf(port)));
        ChildProcess server = harness.start("Postgres", command, "-F"); // Waiting for the disk loads no proxy.
        server.await("Postgres being ready", () -> server.output().contains("ready to accept connections"));
        Postgres.run(harness, Postgres.client("pgbench", String.valueOf(port), "--initialize", "--scale=16"));
        return Loopback.url(port);
    }
}
