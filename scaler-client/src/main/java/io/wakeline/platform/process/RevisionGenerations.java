package io.wakeline.platform.process;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Turns an edit of what a local revision runs into a rollout: the new definition becomes a new
 * generation beside the old one, which stays until the scaler says that it has been replaced. Thread-safe.
 */
public final class RevisionGenerations {
    /** What an outgoing generation keeps. In all else, such as its hosts and timeouts, it follows the file. */
    private static final List<Setting<?>> PER_GENERATION = List.of(
            Keys.COMMAND,
            Keys.ENV,
            Keys.ENV_FILE,
            Keys.STRIP_PREFIX,
            Keys.DIR,
            Keys.PORT,
            Keys.NEEDS,
            Keys.QUEUE,
            Keys.JOB_TIME,
            Keys.PROTOCOL,
            Keys.TLS_NAME,
            Keys.READY_PATH,
            Keys.READY_COMMAND,
            Keys.BUSY_PATH,
            Keys.BUSY_COMMAND,
            Keys.ONCE,
            Keys.PAUSE_COMMAND,
            Keys.RESUME_COMMAND,
            Keys.STOP_SIGNAL,
            Keys.STOP_COMMAND,
            Keys.STOP_TIMEOUT);

    private final Consumer<List<Revision>> platform;

    /** In the order of the file, and for each name the oldest first. */
    private List<Revision> generations = List.of();

    /** For each name, the settings that it does not take from defaults. */
    private Map<RevisionId, Settings> ownSettings = Map.of();

    private volatile Set<RevisionId> inherited = Set.of();

    RevisionGenerations(Consumer<List<Revision>> platform) {
        this.platform = platform;
    }

    /**
     * Sets the whole list of wanted revisions, and returns once the watchers have heard of it.
     *
     * @param own the settings that a revision does not take from defaults
     */
    public synchronized void apply(List<Revision> wanted, Map<RevisionId, Settings> own) {
        Map<RevisionId, List<Revision>> before = generations.stream()
                .collect(Collectors.groupingBy(generation -> generation.id().plain()));
        List<Revision> next = new ArrayList<>();
        Map<RevisionId, Settings> nextOwn = new HashMap<>();
        Set<RevisionId> nextInherited = new HashSet<>();
        for (Revision revision : wanted) {
            List<Revision> earlier = before.getOrDefault(revision.id(), List.of());
            Revision last = earlier.isEmpty() ? null : earlier.get(earlier.size() - 1);
            Revision latest =
                    last != null && last.settings().equals(revision.settings()) ? last : generationOf(revision);
            RevisionId id = latest.id();
            for (Revision old : earlier) {
                if (!old.id().equals(id)) {
                    next.add(new Revision(old.id(), outgoing(old.settings(), revision.settings())));
                    if (inherited(old.id())) {
                        nextInherited.add(old.id());
                    }
                }
            }
            next.add(latest);
            Settings itsOwn = own.getOrDefault(revision.id(), revision.settings());
            nextOwn.put(revision.id(), itsOwn);
            if (last != null
                    && (inherited(last.id()) || startsDifferently(last.settings(), latest.settings()))
                    && !startsDifferently(ownSettings.getOrDefault(revision.id(), itsOwn), itsOwn)) {
                nextInherited.add(id);
            }
        }
        ownSettings = nextOwn;
        inherited = nextInherited;
        generations = next;
        platform.accept(next);
    }

    private static Revision generationOf(Revision revision) {
        String digest = LaunchSettings.of(revision.settings()).digest();
        return new Revision(new RevisionId(revision.id().app(), revision.id().name(), digest), revision.settings());
    }

    /** Whether the last change to how it starts came from an edit of the defaults alone. It never waits. */
    public boolean inherited(RevisionId generation) {
        return inherited.contains(generation);
    }

    private static boolean startsDifferently(Settings one, Settings other) {
        return !one.equals(other) && !InstanceGroup.template(one).equals(InstanceGroup.template(other));
    }

    private static Settings outgoing(Settings old, Settings latest) {
        Settings settings = latest;
        for (Setting<?> setting : PER_GENERATION) {
            settings = carry(setting, old, settings);
        }
        return settings;
    }

    private static <T> Settings carry(Setting<T> setting, Settings from, Settings into) {
        return into.with(setting, from.get(setting));
    }

    synchronized void superseded(RevisionId id) {
        // An edit may have made it the latest again since the scaler looked.
        boolean outgoing = generations.stream()
                .dropWhile(generation -> !generation.id().equals(id))
                .skip(1)
                .anyMatch(later -> later.id().plain().equals(id.plain()));
        if (outgoing) {
            generations = generations.stream()
                    .filter(generation -> !generation.id().equals(id))
                    .toList();
            platform.accept(generations);
        }
    }
}
