package io.wakeline.loadtest.cpu;

import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.TestHarness;
import io.wakeline.loadtest.harness.TimedResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A running proxy with the means to load it. */
record LoadTarget(ProxyUnderTest proxy, RunningServer server, TestHarness harness, List<String> clientPin) {
    static LoadTarget open(
            ProxyUnderTest proxy,
            RunningServer backend,
            TestHarness harness,
            List<String> proxyPin,
            List<String> clientPin)
            throws IOException, InterruptedException {
        RunningServer server = proxy.start(harness, proxyPin, backend.url());
        TimedResponse small = TimedResponse.get(server.url());
        TimedResponse large = TimedResponse.get(server.url().resolve("/large"));
        if (!small.body().equals(Nginx.SMALL_BODY) || large.body().length() != Nginx.LARGE_BYTES) {
            throw server.process().failure(proxy.name() + " did not pass on the backend's answers: " + small);
        }
        return new LoadTarget(proxy, server, harness, clientPin);
    }

    String name() {
        return proxy.name();
    }

    RunResult run(String label, LoadGenerator client, Duration length) throws IOException, InterruptedException {
        Duration before = server.process().cpuTime();
        ChildProcess load = client.run(harness, clientPin, server, length);
        Duration cpu = server.process().cpuTime().minus(before);
        if (cpu.isZero()) {
            throw server.process().failure(name() + " served too little to measure");
        }
        RunResult round = new RunResult(client.read(load.output()).requests(), cpu, length);
        System.out.printf(
                "%-9s %-12s %,8.0f requests/CPU s %,8.0f requests/s %4.0f%% busy%n",
                label, name(), round.perCpuSecond(), round.perSecond(), round.busyPercent());
        return round;
    }
}
