package io.wakeline.platform.process;

import io.wakeline.app.Revision;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.StopSignal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A JVM that runs one app until its input ends. Arguments: stop timeout in ms, command, and maybe a stop command. */
final class PlatformMain {
    private PlatformMain() {}

    public static void main(String[] args) throws IOException {
        Settings settings = Settings.DEFAULTS
                .with(Keys.STOP_TIMEOUT, Duration.ofMillis(Long.parseLong(args[0])))
                .with(Keys.COMMAND, ProcessFixture.sh(args[1].replace("E_ACUTE", "\u00e9")))
                .with(Keys.STOP_SIGNAL, StopSignal.valueOf(System.getProperty("signal", "TERM")))
                .with(Keys.ENV, Map.of("name", "shop", "root", "/srv"));
        if (args.length > 2) {
            settings = settings.with(Keys.STOP_COMMAND, ProcessFixture.sh(args[2]));
        }
        try (ProcessPlatform platform = new ProcessPlatform(ProcessFixture.PROBER)) {
            platform.apply(List.of(new Revision(ProcessFixture.WEB, settings)));
            platform.wake(ProcessFixture.WEB).toCompletableFuture().join();
            System.in.readAllBytes();
        }
    }
}
