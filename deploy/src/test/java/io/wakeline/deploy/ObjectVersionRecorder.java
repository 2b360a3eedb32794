package io.wakeline.deploy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps every new version of a namespace's objects of one kind, so that a test sees states that last only a moment. */
final class ObjectVersionRecorder<T extends HasMetadata> implements Watcher<T>, AutoCloseable {
    private final List<T> seen = new CopyOnWriteArrayList<>();
    private final Watch watch;
    private volatile WatcherException failure;

    ObjectVersionRecorder(Class<T> kind, String namespace) {
        // A watch that names no version needs a feature that older etcd releases lack.
        var all = Cluster.API.resources(kind).inNamespace(namespace);
        watch = all.withResourceVersion(all.list().getMetadata().getResourceVersion())
                .watch(this);
    }

    List<T> seen() {
        if (failure != null) {
            throw new AssertionError("the watch ended", failure);
        }
        return List.copyOf(seen);
    }

    @Override
    public void eventReceived(Action action, T object) {
        seen.add(object);
    }

    @Override
    public void onClose(WatcherException cause) {
        failure = cause;
    }

    @Override
    public void close() {
        watch.close();
    }
}
