package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;

import io.wakeline.platform.Platform;
import io.wakeline.state.DocumentStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One stored document. Each interceptor sees it through its own watch, and a write can meet any outcome. */
final class FakeConfigMap {
    /** What is stored after so many changes. */
    private record State(Optional<DocumentStore.Document> document, long changes) {}

    Supplier<FakeApiServer.WriteOutcome> outcomes = () -> FakeApiServer.WriteOutcome.ANSWERED;
    /** Every write that Wakeline sent, whatever came of it. */
    int writes;

    private final String name;
    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private State truth = new State(Optional.empty(), 0);

    FakeConfigMap(SimulatedCluster cluster, String name) {
        this.name = name;
        this.cluster = cluster;
        this.time = cluster.time;
    }

    /** Empty if there is no document. */
    String text() {
        return truth.document().map(DocumentStore.Document::text).orElse("");
    }

    void put(String text) {
        time.note("the store has " + text);
        change(Optional.of(new DocumentStore.Document(text, truth.changes() + 1)));
    }

    void delete() {
        time.note("the store is emptied");
        change(Optional.empty());
    }

    private void change(Optional<DocumentStore.Document> next) {
        truth = new State(next, truth.changes() + 1);
        cluster.nodes.forEach(node -> node.store.copyOf(name).catchUp());
    }

    /** What one interceptor knows of it. */
    final class Copy {
        private final SimulatedInterceptor node;
        private final List<Consumer<String>> listeners = new ArrayList<>();
        private State seen = new State(Optional.empty(), 0);

        Copy(SimulatedInterceptor node) {
            this.node = node;
        }

        void catchUp() {
            State state = truth;
            node.platform.deliver(() -> see(state));
        }

        private void see(State state) {
            if (state.changes() > seen.changes()) {
                seen = state;
                listeners.forEach(listener -> listener.accept(name));
            }
        }

        Optional<DocumentStore.Document> read() {
            return seen.document();
        }

        void watch(Consumer<String> listener) {
            listeners.add(listener);
        }

        CompletionStage<Platform.Write> write(Optional<DocumentStore.Document> replacing, String text) {
            writes++;
            FakeApiServer.WriteOutcome outcome =
                    cluster.api.reachableFrom(node) ? outcomes.get() : FakeApiServer.WriteOutcome.REFUSED;
            time.note(node + " writes to the store, and that will be " + outcome);
            boolean answered =
                    outcome == FakeApiServer.WriteOutcome.ANSWERED || outcome == FakeApiServer.WriteOutcome.OVERTAKEN;
            CompletableFuture<Platform.Write> answer = new CompletableFuture<>();
            if (!answered) {
                node.loop.after(20 * MS, () -> answer.completeExceptionally(new IOException("no answer")));
            }
            if (outcome != FakeApiServer.WriteOutcome.REFUSED && outcome != FakeApiServer.WriteOutcome.LOST) {
                time.after(
                        outcome == FakeApiServer.WriteOutcome.LATE ? cluster.api.lateness.getAsLong() : 5 * MS, () -> {
                            if (outcome == FakeApiServer.WriteOutcome.OVERTAKEN
                                    && truth.document().isPresent()) {
                                put(text());
                            }
                            boolean holds = truth.document().equals(replacing);
                            if (holds) {
                                put(text);
                            }
                            State after = truth;
                            node.loop.after(5 * MS, () -> {
                                if (answered) {
                                    see(holds ? after : seen);
                                    answer.complete(holds ? Platform.Write.DONE : Platform.Write.CONFLICT);
                                }
                            });
                        });
            }
            return answer;
        }
    }
}
