package io.wakeline.platform.process;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.platform.Platform;
import io.wakeline.platform.Platform.Watcher;
import io.wakeline.platform.Platform.Write;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;

/**
 * Local processes, with an edit of what a revision runs turned into a rollout: the new definition becomes a new
 * edition beside the old one, which stays until the scaler says that it has been replaced. Thread-safe.
 */
public final class RevisionGenerations implements Platform {
    /** What an outgoing edition keeps. In all else, such as its hosts and timeouts, it follows the file. */
    private static final List<Setting<?>> ITS_OWN = List.of(
            Keys.COMMAND,
            Keys.ENV,
            Keys.DIR,
            Keys.PORT,
            Keys.PROTOCOL,
            Keys.READY_PATH,
            Keys.STOP_COMMAND,
            Keys.STOP_TIMEOUT);

    private final ProcessPlatform processes;

    /** In the order of the file, and for each name the oldest first. */
    private List<Revision> editions = List.of();

    /** For each name, a digest of how its own settings said to start it. */
    private Map<RevisionId, String> ownTemplates = Map.of();

    private volatile Set<RevisionId> inherited = Set.of();

    public RevisionGenerations(ProcessPlatform processes) {
        this.processes = processes;
    }

    /** For revisions whose settings are all their own. */
    public void apply(List<Revision> wanted) {
        apply(wanted, Map.of());
    }

    /**
     * Sets the whole list of wanted revisions, and returns once the watchers have heard of it.
     *
     * @param own the settings that a revision does not take from defaults
     */
    public synchronized void apply(List<Revision> wanted, Map<RevisionId, Settings> own) {
        Map<RevisionId, List<Revision>> before = editions.stream()
                .collect(Collectors.groupingBy(edition -> edition.id().plain()));
        List<Revision> next = new ArrayList<>();
        Map<RevisionId, String> nextOwn = new HashMap<>();
        Set<RevisionId> nextInherited = new HashSet<>();
        for (Revision revision : wanted) {
            RevisionId id = new RevisionId(
                    revision.id().app(),
                    revision.id().name(),
                    LaunchSettings.of(revision.settings()).digest());
            List<Revision> earlier = before.getOrDefault(revision.id(), List.of());
            for (Revision old : earlier) {
                if (!old.id().equals(id)) {
                    next.add(new Revision(old.id(), outgoing(old.settings(), revision.settings())));
                    if (inherited(old.id())) {
                        nextInherited.add(old.id());
                    }
                }
            }
            next.add(new Revision(id, revision.settings()));
            String ownTemplate = InstanceGroup.template(own.getOrDefault(revision.id(), revision.settings()));
            nextOwn.put(revision.id(), ownTemplate);
            if (ownTemplate.equals(ownTemplates.get(revision.id()))) {
                Revision last = earlier.get(earlier.size() - 1);
                if (inherited(last.id())
                        || !InstanceGroup.template(last.settings())
                                .equals(InstanceGroup.template(revision.settings()))) {
                    nextInherited.add(id);
                }
            }
        }
        ownTemplates = nextOwn;
        inherited = nextInherited;
        editions = next;
        processes.apply(next);
    }

    /** Whether the last change to how it starts came from an edit of the defaults alone. It never waits. */
    public boolean inherited(RevisionId edition) {
        return inherited.contains(edition);
    }

    private static Settings outgoing(Settings old, Settings latest) {
        Settings settings = latest;
        for (Setting<?> setting : ITS_OWN) {
            settings = carry(setting, old, settings);
        }
        return settings;
    }

    private static <T> Settings carry(Setting<T> setting, Settings from, Settings into) {
        return into.with(setting, from.get(setting));
    }

    @Override
    public synchronized void superseded(RevisionId id) {
        // An edit may have made it the latest again since the scaler looked.
        boolean outgoing = editions.stream()
                .dropWhile(edition -> !edition.id().equals(id))
                .skip(1)
                .anyMatch(later -> later.id().plain().equals(id.plain()));
        if (outgoing) {
            editions = editions.stream()
                    .filter(edition -> !edition.id().equals(id))
                    .toList();
            processes.apply(editions);
        }
    }

    @Override
    public void watch(Watcher watcher) {
        processes.watch(watcher);
    }

    @Override
    public void unreachable(RevisionId id, String instance) {
        processes.unreachable(id, instance);
    }

    @Override
    public void evict(RevisionId id) {
        processes.evict(id);
    }

    @Override
    public CompletionStage<Write> wake(RevisionId id) {
        return processes.wake(id);
    }

    @Override
    public CompletionStage<Write> resize(RevisionId id, long version, int replicas, Set<String> victims) {
        return processes.resize(id, version, replicas, victims);
    }
}
