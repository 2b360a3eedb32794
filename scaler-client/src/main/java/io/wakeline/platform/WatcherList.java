package io.wakeline.platform;

import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes each change on to several watchers. One that throws does not keep it from the rest. One thread uses it. */
public final class WatcherList implements Platform.Watcher {
    private static final Logger LOG = LoggerFactory.getLogger(WatcherList.class);

    private final List<Platform.Watcher> watchers = new ArrayList<>();

    public void add(Platform.Watcher watcher) {
        watchers.add(watcher);
    }

    @Override
    public void changed(Workload workload) {
        tell(watcher -> watcher.changed(workload));
    }

    @Override
    public void removed(RevisionId id) {
        tell(watcher -> watcher.removed(id));
    }

    @Override
    public void crashed(RevisionId id, Crash crash) {
        tell(watcher -> watcher.crashed(id, crash));
    }

    private void tell(Consumer<Platform.Watcher> change) {
        for (Platform.Watcher watcher : watchers) {
            try {
                change.accept(watcher);
            } catch (RuntimeException | Error e) {
                LOG.error("Unexpected failure on the platform's thread", e);
            }
        }
    }
}
