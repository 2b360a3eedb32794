package io.wakeline.loadtest;

import io.wakeline.loadtest.cpu.CpuBenchmark;
import io.wakeline.loadtest.cpu.EventLoopsBenchmark;
import io.wakeline.loadtest.cpu.FirstSecondsBenchmark;
import io.wakeline.loadtest.cpu.IdleAppsBenchmark;
import io.wakeline.loadtest.cpu.LatencyBenchmark;
import io.wakeline.loadtest.cpu.SoakBenchmark;
import io.wakeline.loadtest.cpu.TcpBenchmark;
import io.wakeline.loadtest.decisions.DecisionBenchmark;
import io.wakeline.loadtest.harness.LoadTestFailure;
import io.wakeline.loadtest.memory.HeldMemoryBenchmark;
import io.wakeline.loadtest.memory.LargeBacklogBenchmark;
import io.wakeline.loadtest.memory.NoisyNeighbourBenchmark;
import io.wakeline.loadtest.simulation.ColdBurstCommand;
import io.wakeline.loadtest.simulation.InterceptorKilledCommand;
import io.wakeline.loadtest.simulation.ManyAppsCommand;
import io.wakeline.loadtest.simulation.RampCommand;
import io.wakeline.loadtest.simulation.RolloutCommand;
import io.wakeline.loadtest.simulation.SteadyCommand;
import io.wakeline.loadtest.simulation.TimeoutsCommand;
import io.wakeline.loadtest.wake.DatabaseSleepsCommand;
import io.wakeline.loadtest.wake.QueueBenchmark;
import io.wakeline.loadtest.wake.ReloadBenchmark;
import io.wakeline.loadtest.wake.ResumeLatencyBenchmark;
import io.wakeline.loadtest.wake.StartUpBenchmark;
import io.wakeline.loadtest.wake.WakeLatencyBenchmark;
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
            ColdBurstCommand.class,
            SteadyCommand.class,
            RampCommand.class,
            ManyAppsCommand.class,
            TimeoutsCommand.class,
            RolloutCommand.class,
            InterceptorKilledCommand.class,
            CpuBenchmark.class,
            FirstSecondsBenchmark.class,
            TcpBenchmark.class,
            LatencyBenchmark.class,
            IdleAppsBenchmark.class,
            EventLoopsBenchmark.class,
            SoakBenchmark.class,
            HeldMemoryBenchmark.class,
            LargeBacklogBenchmark.class,
            NoisyNeighbourBenchmark.class,
            StartUpBenchmark.class,
            ReloadBenchmark.class,
            WakeLatencyBenchmark.class,
            ResumeLatencyBenchmark.class,
            DatabaseSleepsCommand.class,
            QueueBenchmark.class,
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
                    if (!(exception instanceof LoadTestFailure)) {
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
