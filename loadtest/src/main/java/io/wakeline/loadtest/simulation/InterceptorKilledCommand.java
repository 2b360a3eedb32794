package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Several interceptors need a cluster, so with no URL this has the cluster tests set one up and call back. */
@Command(
        name = "interceptor-killed",
        description = "Kills one interceptor under load: no request through another may fail.")
public final class InterceptorKilledCommand implements Callable<Integer> {
    @Mixin
    SteadyLoad load = new SteadyLoad();

    @Option(
            names = "--action",
            paramLabel = "COMMAND",
            description = "With --url: the shell command that kills another interceptor.")
    @Nullable
    String action;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (load.target.url == null && action == null) {
            return new ProcessBuilder(
                            TestHarness.checkout().resolve("deploy/test").toString(),
                            "-Dit.test=KilledUnderLoad",
                            "-Drate=" + load.rate,
                            "-Dseconds=" + load.seconds)
                    .inheritIO()
                    .start()
                    .waitFor();
        }
        if (load.target.url == null || action == null) {
            throw new ParameterException(new CommandLine(this), "--url and --action need each other");
        }
        try (TestHarness harness = TestHarness.open()) {
            load.run(harness, "Interceptor killed", load.target.url, SteadyLoad.command(harness, action));
        }
        return 0;
    }
}
