package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(name = "rollout", description = "Replaces an app's revision under load: no request may fail.")
public final class RolloutCommand implements Callable<Integer> {
    @Mixin
    SteadyLoad load = new SteadyLoad();

    @Option(
            names = "--action",
            paramLabel = "COMMAND",
            description = "With --url: the shell command that starts the rollout.")
    @Nullable
    String action;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if ((action == null) != (load.target.url == null)) {
            throw new ParameterException(new CommandLine(this), "--url and --action need each other");
        }
        try (TestHarness harness = TestHarness.open()) {
            if (load.target.url != null && action != null) {
                load.run(harness, "Rollout", load.target.url, SteadyLoad.command(harness, action));
                return 0;
            }
            AppControl app = new AppControl(harness);
            RunningWakeline wakeline = RunningWakeline.start(harness, List.of(), SteadyLoad.app(app, 1));
            load.run(harness, "Rollout", wakeline.url(), () -> {
                RunningWakeline.write(wakeline.file(), SteadyLoad.app(app, 2));
                wakeline.process()
                        .await(
                                "the new process replacing the old",
                                () -> app.starts() == 2 && app.living() == 1 && !app.firstLives());
            });
            System.out.println("The second revision replaced the first under load. No request failed.");
        }
        return 0;
    }
}
