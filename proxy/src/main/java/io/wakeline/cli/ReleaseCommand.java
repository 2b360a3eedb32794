package io.wakeline.cli;

import io.wakeline.platform.kubernetes.scale.Uninstaller;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "release",
        description =
                "Stop the interceptors, give back their Services, wake what they put to sleep, and delete their state.")
final class ReleaseCommand implements Callable<Integer> {
    @Mixin
    ClusterFlags cluster = new ClusterFlags();

    @Override
    public Integer call() throws IOException {
        new Uninstaller(cluster.connect()).run(Duration.ofMinutes(2));
        return 0;
    }
}
