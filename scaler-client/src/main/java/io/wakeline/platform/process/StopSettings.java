package io.wakeline.platform.process;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Command;
import io.wakeline.settings.value.StopSignal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How an instance is stopped. */
record StopSettings(Optional<Command> command, StopSignal signal, Duration timeout) {
    static StopSettings of(Settings settings) {
        return new StopSettings(
                settings.get(Keys.STOP_COMMAND), settings.get(Keys.STOP_SIGNAL), settings.get(Keys.STOP_TIMEOUT));
    }

    /** The settings after a reload. A command that was taken out is kept, since no signal may reach what it stops. */
    StopSettings reloaded(Settings settings) {
        StopSettings next = of(settings);
        return new StopSettings(next.command.or(() -> command), next.signal, next.timeout);
    }

    /** The stop command's words, or none. */
    List<String> words(int port) {
        return command.isPresent() ? LaunchSettings.words(command.get(), port) : List.of();
    }
}
