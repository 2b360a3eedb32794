package io.wakeline.platform.kubernetes.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.platform.Platform.Write;
import io.wakeline.state.DocumentStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ConfigMapStoreTest {
    private static final String NOTES = "ConfigMap/system/wakeline-notes";

    @RegisterExtension
    final FakeCluster cluster = new FakeCluster();

    private final FakeApiServer server = cluster.server;
    private final ClusterContext context = cluster.connect("a");
    private final ConfigMapStore store = new ConfigMapStore(context);

    private Write write(ConfigMapStore to, String text) {
        return cluster.join(to.write("notes", to.read("notes"), text));
    }

    @Test
    void aWriterReadsItsOwnWriteWithoutAWatch() {
        assertThat(write(store, "one")).isEqualTo(Write.DONE);
        assertThat(write(store, "two")).isEqualTo(Write.DONE);

        assertThat(store.read("notes")).contains(new DocumentStore.Document("two", server.version(NOTES)));
        assertThat(server.field(NOTES, "/data/state.json")).isEqualTo("two");
    }

    @Test
    void aWriteOverWhatWasNotSeenConflictsAndBringsTheLatest() {
        ConfigMapStore other = new ConfigMapStore(cluster.connect("b"));
        write(other, "theirs");
        assertThat(write(store, "created")).isEqualTo(Write.CONFLICT);
        write(other, "theirs again");

        assertThat(write(store, "replaced")).isEqualTo(Write.CONFLICT);

        assertThat(store.read("notes").map(DocumentStore.Document::text)).contains("theirs again");
        assertThat(write(store, "ours")).isEqualTo(Write.DONE);
    }

    @Test
    void listenersHearOfOthersWritesAndOfDeletions() {
        List<String> heard = new CopyOnWriteArrayList<>();
        store.watch(name -> heard.add(
                name + "=" + store.read(name).map(DocumentStore.Document::text).orElse("gone")));
        cluster.startWatches(context);

        server.apply("ConfigMap/system/unrelated", "metadata: {" + FakeCluster.OURS + "}");
        write(new ConfigMapStore(cluster.connect("b")), "theirs");
        server.delete(NOTES);

        cluster.await(() -> heard.contains("notes=gone"));
        assertThat(heard).containsExactly("notes=theirs", "notes=gone");
    }

    @Test
    void aRefusedWriteFailsAndLeavesWhatWasRead() {
        write(store, "one");
        server.refuse("PUT", 403, "forbidden");

        assertThatThrownBy(() -> write(store, "two")).hasRootCauseMessage("the API server answered 403: forbidden");

        assertThat(store.read("notes").map(DocumentStore.Document::text)).contains("one");
    }
}
