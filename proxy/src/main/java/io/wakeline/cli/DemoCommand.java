package io.wakeline.cli;

import io.wakeline.app.Revision;
import io.wakeline.observe.LogSetup;
import io.wakeline.problem.ConfigException;
import io.wakeline.server.LocalServer;
import io.wakeline.server.Server;
import io.wakeline.time.ThreadScheduler;
import io.wakeline.tools.demo.ExampleApps;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "demo", description = "Run built-in example apps, and print what to try.")
final class DemoCommand implements Callable<Integer> {
    @Mixin
    ServeFlags flags = new ServeFlags();

    @Mixin
    SetFlag set = new SetFlag();

    @Override
    public Integer call() throws ConfigException, IOException {
        List<Revision> apps = ExampleApps.revisions(set.settings());
        LocalServer local = new LocalServer(flags.options(), Optional.empty());
        Server.Ports ports = local.start(apps, List::of);
        // Not on this thread, which must hear a signal even if nobody reads the output.
        new ThreadScheduler("wakeline-guide").execute(() -> {
            LogSetup.flush();
            System.out.print("\n" + ExampleApps.guide(ports.traffic(), ports.admin()) + "\n");
        });
        local.awaitStop();
        return 0;
    }
}
