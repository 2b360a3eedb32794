package io.wakeline.loadtest.simulation;

import io.wakeline.loadtest.harness.AppControl;
import io.wakeline.loadtest.harness.RunningWakeline;
import io.wakeline.loadtest.harness.TestHarness;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "steady", description = "Sends a steady load, starting from zero: no request may fail.")
public final class SteadyCommand implements Callable<Integer> {
    @Mixin
    SteadyLoad load = new SteadyLoad();

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (TestHarness harness = TestHarness.open()) {
            URI url = load.target.url != null
                    ? load.target.url
                    : RunningWakeline.start(harness, List.of(), SteadyLoad.app(new AppControl(harness), 1))
                            .url();
            load.run(harness, "Steady load", url, () -> {});
        }
        return 0;
    }
}
