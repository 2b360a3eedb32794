package io.wakeline.platform.docker;

import io.vertx.core.Vertx;
import io.wakeline.platform.OutputLog;
import io.wakeline.probe.Prober;

/** What the parts of the platform share. Belongs to its thread. */
record DockerContext(
        Vertx vertx, EngineClient engine, EngineWatcher watcher, ContainerExec exec, Prober prober, OutputLog output) {
    /** Only grows, so that a revision that is removed and comes back repeats no version or instance id. */
    long nextNumber() {
        return watcher.nextSerial();
    }
}
