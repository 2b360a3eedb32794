package io.wakeline.platform.process;

import io.wakeline.app.Instance;
import io.wakeline.app.Instance.Phase;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Function;

/** An instance as its group sees it. Only the platform's thread touches it. */
final class ProcessInstance {
    private final InstanceRunner runner;
    private Instance instance;
    private long readySince;

    ProcessInstance(String id, int port, Function<ProcessInstance, InstanceRunner> runner) {
        this.instance = new Instance(id, LoopbackPorts.address(port), Phase.STARTING);
        this.runner = runner.apply(this);
    }

    InstanceRunner runner() {
        return runner;
    }

    Instance instance() {
        return instance;
    }

    int port() {
        return instance.address().getPort();
    }

    /** Whether it counts toward the replicas. */
    boolean current() {
        return !instance.terminating();
    }

    Duration readyFor() {
        return instance.ready() ? Duration.ofNanos(System.nanoTime() - readySince) : Duration.ZERO;
    }

    void ready(InetSocketAddress address) {
        instance = new Instance(instance.id(), address, Phase.READY);
        readySince = System.nanoTime();
    }

    void terminate() {
        instance = instance.in(Phase.TERMINATING);
    }
}
