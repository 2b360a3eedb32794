package io.wakeline.settings;

import io.wakeline.problem.Problem;
import io.wakeline.settings.value.ListenAddress;
import io.wakeline.settings.value.Protocol;
import io.wakeline.settings.value.QueueAddress;
import io.wakeline.settings.value.ScalingMetric;
import io.wakeline.settings.value.SleepAfter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Settings that are each valid and do not fit together. Check them once the defaults are merged in. The object of each problem is the name of the setting to change. */
public final class SettingConflicts {
    private SettingConflicts() {}

    /** Why the settings must be refused on any platform, if they must. */
    public static Optional<Problem> error(Settings settings) {
        return aboveMaxScale(settings, Keys.MIN_SCALE, Problem.Kind.ERROR, "").or(() -> sameCookieTwice(settings));
    }

    /** The same for a revision of one machine, whether it runs processes or containers. */
    public static Optional<Problem> machineError(Settings settings) {
        return error(settings)
                .or(() -> halfOfAPause(settings))
                .or(() -> neverEnds(settings))
                .or(() -> losesJobsWhenFrozen(settings));
    }

    /** The same for a revision whose instances are processes of one machine. */
    public static Optional<Problem> localError(Settings settings) {
        int most = settings.get(Keys.MAX_SCALE).orElse(1);
        return machineError(settings)
                .or(() -> listensOnItsOwnPort(settings))
                .or(() -> cannotShare(settings, Keys.MIN_SCALE, settings.get(Keys.MIN_SCALE)))
                .or(() -> cannotShare(settings, Keys.MAX_SCALE, most));
    }

    /** What can run, but not as its writer meant. */
    public static List<Problem> warnings(Settings settings) {
        List<Problem> found = new ArrayList<>();
        Optional<Integer> cap = settings.get(Keys.MAX_CONCURRENCY);
        if (settings.get(Keys.METRIC) == ScalingMetric.CONCURRENCY
                && cap.isPresent()
                && TargetLoad.of(settings) > cap.get()) {
            found.add(new Problem(
                    Keys.TARGET.name(),
                    Keys.TARGET.showIn(settings) + " is above max-concurrency " + cap.get()
                            + ", so requests wait before an instance is added"));
        }
        Protocol protocol = settings.get(Keys.PROTOCOL);
        if (protocol == Protocol.TCP && !settings.get(Keys.HOSTS).isEmpty()) {
            found.add(new Problem(
                    Keys.HOSTS.name(),
                    "a TCP connection names no host, so with protocol tcp requests for these get 404"));
        }
        aboveMaxScale(settings, Keys.ACTIVATION_SCALE, Problem.Kind.WARNING, ", which wins")
                .ifPresent(found::add);
        settings.get(Keys.QUEUE).ifPresent(queue -> found.addAll(ofQueue(queue, settings)));
        found.addAll(ofPausing(settings));
        if (settings.get(Keys.QUEUE).isPresent() && settings.get(Keys.EXCLUSIVE).isPresent()) {
            found.add(new Problem(
                    Keys.EXCLUSIVE.name(),
                    "a worker is not stopped in mid-job, so it keeps its turn for as long as it has a backlog"));
        }
        return List.copyOf(found);
    }

    private static List<Problem> ofQueue(QueueAddress queue, Settings settings) {
        boolean timed = settings.get(Keys.JOB_TIME).isPresent();
        if (timed && queue.countsReserved() && !queue.tellsArrivals()) {
            return List.of(new Problem(
                    Keys.JOB_TIME.name(), "adds no instances, because this kind of queue does not tell its arrivals"));
        }
        boolean checked = settings.get(Keys.BUSY_PATH).isPresent()
                || settings.get(Keys.BUSY_COMMAND).isPresent();
        return queue.countsReserved() || checked || timed
                ? List.of()
                : List.of(
                        new Problem(
                                Keys.QUEUE.name(),
                                "a list does not show the jobs that workers have taken, so one may be stopped in mid-job; add ?processing=KEY or a busy check, or at least job-time"));
    }

    private static List<Problem> ofPausing(Settings settings) {
        boolean byCommand = settings.get(Keys.PAUSE_COMMAND).isPresent();
        Optional<Duration> after = settings.get(Keys.PAUSE_AFTER).filter(any -> !settings.get(Keys.ONCE));
        if (after.isEmpty()) {
            return byCommand && settings.get(Keys.EXCLUSIVE).isEmpty() && !settings.get(Keys.ONCE)
                    ? List.of(new Problem(Keys.PAUSE_COMMAND.name(), "is never run without pause-after or exclusive"))
                    : List.of();
        }
        SleepAfter sleep = settings.get(Keys.SLEEP_AFTER);
        String why;
        if (settings.get(Keys.MIN_SCALE) > 0) {
            why = "does nothing with a min-scale; to keep a paused instance, set sleep-after: never instead";
        } else if (!sleep.learned() && after.get().compareTo(sleep.time()) >= 0) {
            why = "is not less than sleep-after " + sleep + ", so the instance is stopped and not paused";
        } else if (!byCommand && settings.get(Keys.STOP_COMMAND).isPresent()) {
            why =
                    "freezes only processes that Wakeline can signal; an app that needs a stop-command may need a pause-command too";
        } else {
            return List.of();
        }
        return List.of(new Problem(Keys.PAUSE_AFTER.name(), why));
    }

    private static Optional<Problem> halfOfAPause(Settings settings) {
        boolean pauses = settings.get(Keys.PAUSE_COMMAND).isPresent();
        if (pauses == settings.get(Keys.RESUME_COMMAND).isPresent()) {
            return Optional.empty();
        }
        return Optional.of(
                pauses
                        ? new Problem(
                                Keys.PAUSE_COMMAND.name(),
                                "needs a resume-command; write \"true\" if the app resumes by itself",
                                Problem.Kind.ERROR)
                        : new Problem(Keys.RESUME_COMMAND.name(), "needs a pause-command", Problem.Kind.ERROR));
    }

    /** The broker gives the next job to a frozen worker's open connection. Only a job that still counts resumes it. */
    private static Optional<Problem> losesJobsWhenFrozen(Settings settings) {
        return settings.get(Keys.QUEUE)
                .filter(queue -> !queue.countsReserved()
                        && settings.get(Keys.PAUSE_AFTER).isPresent()
                        && settings.get(Keys.PAUSE_COMMAND).isEmpty())
                .map(queue -> new Problem(
                        Keys.PAUSE_AFTER.name(),
                        "a frozen worker could take a job from a list unseen, and lose it; add ?processing=KEY to the queue, or set pause-after: none",
                        Problem.Kind.ERROR));
    }

    private static Optional<Problem> neverEnds(Settings settings) {
        if (!settings.get(Keys.ONCE)) {
            return Optional.empty();
        }
        return Stream.<Setting<?>>of(Keys.HOSTS, Keys.PREVIEW_HOSTS, Keys.LISTEN, Keys.QUEUE)
                .filter(settings::changes)
                .findFirst()
                .map(key -> new Problem(
                        Keys.ONCE.name(),
                        "a command that runs to its end serves nothing, so it cannot have " + key,
                        Problem.Kind.ERROR));
    }

    private static Optional<Problem> sameCookieTwice(Settings settings) {
        return settings.get(Keys.STICKY_INSTANCE)
                .filter(name -> settings.get(Keys.STICKY_COOKIE).equals(Optional.of(name)))
                .map(name -> new Problem(
                        Keys.STICKY_INSTANCE.name(),
                        name + " is also the name of sticky-cookie; give each cookie its own name",
                        Problem.Kind.ERROR));
    }

    private static Optional<Problem> listensOnItsOwnPort(Settings settings) {
        return settings.get(Keys.LISTEN)
                .filter(address -> settings.get(Keys.PORT)
                        .filter(port -> ListenAddress.coversLoopback(address, port))
                        .isPresent())
                .map(address -> new Problem(
                        Keys.LISTEN.name(),
                        "Wakeline cannot listen on " + address.getPort()
                                + ", which is the app's own port; change one of them, or leave out port and have the app listen on $PORT",
                        Problem.Kind.ERROR));
    }

    private static Optional<Problem> cannotShare(Settings settings, Setting<?> setting, int instances) {
        boolean port = settings.get(Keys.PORT).isPresent();
        if (instances <= 1 || (!port && settings.get(Keys.STOP_COMMAND).isEmpty())) {
            return Optional.empty();
        }
        String why = port
                ? " instances cannot share a fixed port; set it to 1, or leave out port and listen on $PORT"
                : " instances cannot share a stop-command; set it to 1, or leave out stop-command";
        return Optional.of(new Problem(setting.name(), instances + why, Problem.Kind.ERROR));
    }

    private static Optional<Problem> aboveMaxScale(
            Settings settings, Setting<Integer> least, Problem.Kind kind, String effect) {
        return settings.get(Keys.MAX_SCALE)
                .filter(most -> settings.get(least) > most)
                .map(most ->
                        new Problem(least.name(), settings.get(least) + " is above max-scale " + most + effect, kind));
    }
}
