package io.wakeline.cli;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.value.SleepAfter;
import io.wakeline.tools.simulate.PolicyComparison;
import io.wakeline.tools.simulate.PolicyReplay;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "simulate",
        description = "Replay a trace, and compare the cold starts and instance time of several sleep-after values.")
final class SimulateCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "TRACE",
            description =
                    "The access log of Wakeline, nginx, Traefik or Caddy, an Azure Functions CSV, or a timestamp on each line; - is standard input.")
    Path trace = Path.of("-");

    @Option(
            names = "--sleep-after",
            paramLabel = "TIMES",
            description = "The values to compare (default 1m,5m,10m,30m,1h,auto).")
    String sleepAfter = "1m,5m,10m,30m,1h,auto";

    @Option(names = "--start-time", paramLabel = "DURATION", description = "What a cold start takes (default 2s).")
    Duration startTime = Duration.ofSeconds(2);

    @Option(names = "--json", description = "Print JSON in place of the table.")
    boolean json;

    @Option(names = "--svg", paramLabel = "FILE", description = "Draw cold starts against instance-hours.")
    @Nullable
    Path svg;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Override
    public Integer call() throws ConfigException, IOException {
        if (svg != null && Files.exists(svg) && Files.exists(trace) && Files.isSameFile(svg, trace)) {
            throw new ParameterException(spec.commandLine(), "--svg names the trace itself");
        }
        PolicyComparison simulation = new PolicyComparison(policies().stream()
                .map(policy -> new PolicyReplay(policy, startTime))
                .toList());
        simulation.play(trace, progress -> System.err.println("wakeline: " + progress));
        System.out.print(json ? simulation.json() : simulation.table());
        if (svg != null) {
            try (OutputStream file = new FileOutputStream(svg.toFile())) {
                file.write(simulation.svg().getBytes(StandardCharsets.UTF_8));
            } catch (IOException e) {
                throw new IOException("cannot write " + e.getMessage(), e);
            }
        } else if (!json) {
            System.out.println("\nAdd --svg FILE for a chart.");
        }
        return 0;
    }

    private List<SleepAfter> policies() {
        try {
            return Stream.of(sleepAfter.split(",", -1))
                    .map(one -> Keys.SLEEP_AFTER.read(new Setting.Raw.Text(one)))
                    .distinct()
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), "--sleep-after: " + e.getMessage(), e);
        }
    }
}
