package io.wakeline.loadtest.simulation;

import io.gatling.javaapi.core.Simulation;
import io.wakeline.loadtest.harness.ChildProcess;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A simulation in a JVM of its own, because Gatling's entry point ends the JVM that calls it. */
record GatlingRun(ChildProcess process) {
    static GatlingRun start(TestHarness harness, Class<? extends Simulation> simulation, Map<String, String> properties)
            throws IOException {
        Path reports = TestHarness.checkout().resolve("loadtest/target/gatling");
        List<String> command =
                new ArrayList<>(List.of(TestHarness.java(), "--add-opens=java.base/java.lang=ALL-UNNAMED"));
        // Gatling keeps preferences, which would otherwise land in the user's home.
        command.add("-Djava.util.prefs.userRoot=" + harness.folder());
        properties.forEach((key, value) -> command.add("-D" + key + "=" + value));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), OfflineGatling.class.getName()));
        command.addAll(List.of("--simulation", simulation.getName(), "--results-folder", reports.toString()));
        return new GatlingRun(harness.start("Gatling", command));
    }

    /** Prints Gatling's summary, which names the HTML report, and fails if an assertion did. */
    void finish(Duration expected) throws IOException, InterruptedException {
        int status = process.awaitExit(expected);
        System.out.print(process.output());
        if (status != 0) {
            throw new LoadTestFailure("the simulation ended with status " + status + "; see Gatling's output above");
        }
    }
}
