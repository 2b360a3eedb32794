package io.wakeline.loadtest.cpu;

import java.time.Duration;

/** What one proxy did in one stretch of load. */
record RunResult(long requests, Duration cpu, Duration length) {
    double perCpuSecond() {
        return requests * 1e9 / (double) cpu.toNanos();
    }

    double perSecond() {
        return requests * 1e9 / (double) length.toNanos();
    }

    /** Well below 100, the client or another program set the pace, and the proxy paid for more wake-ups. */
    double busyPercent() {
        return 100.0 * (double) cpu.toNanos() / (double) length.toNanos();
    }
}
