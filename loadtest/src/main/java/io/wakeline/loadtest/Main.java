package io.wakeline.loadtest;

import io.wakeline.loadtest.cpu.AppsBenchmark;
import io.wakeline.loadtest.cpu.CpuBenchmark;
import io.wakeline.loadtest.cpu.LatencyBenchmark;
import io.wakeline.loadtest.cpu.LoopsBenchmark;
import io.wakeline.loadtest.cpu.Soak;
import io.wakeline.loadtest.decisions.DecisionBenchmark;
import io.wakeline.loadtest.memory.HeldMemory;
import io.wakeline.loadtest.memory.LargeBacklog;
import io.wakeline.loadtest.memory.NoisyNeighbours;
import io.wakeline.loadtest.rig.Failure;
import io.wakeline.loadtest.simulation.ColdBurst;
import io.wakeline.loadtest.simulation.InterceptorKilled;
import io.wakeline.loadtest.simulation.ManyApps;
import io.wakeline.loadtest.simulation.Ramp;
import io.wakeline.loadtest.simulation.Rollout;
import io.wakeline.loadtest.simulation.Steady;
import io.wakeline.loadtest.simulation.Timeouts;
import io.wakeline.loadtest.wake.StartUp;
import io.wakeline.loadtest.wake.WakeLatency;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Exits with 0 when a test's checks and goals are met, 1 when not, and 2 for a wrong call. */
@Command(
        name = "loadtest/run",
        scope = ScopeType.INHERIT,
        showDefaultValues = true,
        subcommands = {
            ColdBurst.class,
            Steady.class,
            Ramp.class,
            ManyApps.class,
            Timeouts.class,
            Rollout.class,
            InterceptorKilled.class,
            CpuBenchmark.class,
            LatencyBenchmark.class,
            AppsBenchmark.class,
            LoopsBenchmark.class,
            Soak.class,
            HeldMemory.class,
            LargeBacklog.class,
            NoisyNeighbours.class,
            StartUp.class,
            WakeLatency.class,
            DecisionBenchmark.class
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    private Main() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Main())
                .registerConverter(int.class, Main::positive)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((exception, command, parsed) -> {
                    if (!(exception instanceof Failure)) {
                        throw exception;
                    }
                    command.getErr().println("FAILED: " + exception.getMessage());
                    return 1;
                })
                .execute(args));
    }

    /** Every whole-number option is a count or a length of time, and zero of either measures nothing. */
    private static int positive(String text) {
        if (!text.matches("[1-9][0-9]{0,8}")) {
            throw new CommandLine.TypeConversionException("'" + text + "' is not a whole number above zero");
        }
        return Integer.parseInt(text);
    }
}
