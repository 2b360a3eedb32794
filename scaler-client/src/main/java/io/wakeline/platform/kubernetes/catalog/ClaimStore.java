package io.wakeline.platform.kubernetes.catalog;

import io.wakeline.app.NamespacedHost;
import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.enrol.ClaimDocument;
import io.wakeline.platform.kubernetes.enrol.ClaimRecords;
import io.wakeline.platform.kubernetes.enrol.ClaimShards;
import io.wakeline.platform.kubernetes.enrol.ClaimUpdater;
import io.wakeline.platform.kubernetes.enrol.ClaimUpdater.Enrolled;
import io.wakeline.platform.kubernetes.enrol.OwnScaleDowns;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.state.DocumentStore;
import io.wakeline.state.ShardedDocument;
import io.wakeline.time.Scheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link ClaimRecords} stored, and has what has lost its label handed back. Every interceptor reads; only the
 * leader writes. A document that cannot be read is never overwritten. Belongs to the scheduler.
 */
public final class ClaimStore {
    /** Deals with an object that is recorded and no longer enrolled. */
    public interface Departures {
        /** Completes with whether it is done with, and may be forgotten. */
        CompletionStage<Boolean> letGo(ObjectRef ref, ClaimRecords.First first);
    }

    private static final int DEPARTURES_AT_ONCE = 20;

    private final Scheduler scheduler;
    private final WorkloadCatalog catalog;
    private final ClaimShards shards;
    private final DocumentStore store;
    private final Departures departures;
    private final OwnScaleDowns scaleDowns = new OwnScaleDowns();
    private final Set<ObjectRef> settled = new HashSet<>();
    private final Set<ObjectRef> asking = new HashSet<>();

    /** The namespaces that may not be stored as they should be. */
    private final Set<String> dirty = new HashSet<>();

    private final Map<String, String> writeFailures = new HashMap<>();
    private Set<NamespacedHost> refused = Set.of();
    private int writing;

    public ClaimStore(Scheduler scheduler, WorkloadCatalog catalog, DocumentStore store, Departures departures) {
        this.scheduler = scheduler;
        this.catalog = catalog;
        this.shards = catalog.claims();
        this.store = store;
        this.departures = departures;
        store.watch(name -> scheduler.execute(() -> read(name)));
    }

    /** By the name of the document. */
    public Map<String, String> problems() {
        Map<String, String> problems = new TreeMap<>(writeFailures);
        shards.damage()
                .forEach((name, why) -> problems.put(
                        name,
                        "the stored state cannot be read, so nothing is scaled down: " + why
                                + ". Delete the ConfigMap to start afresh"));
        return problems;
    }

    /** Why the object is not in the register, if it has no room there. */
    public Optional<String> leftOut(WorkloadCatalog.Entry entry) {
        String namespace = entry.target().ref().namespace();
        return shards.hasUsedItsQuota(namespace) && !shards.of(namespace).covers(entry.target(), entry.enrolment())
                ? Optional.of("the namespace has used its " + ShardedDocument.QUOTA
                        + " bytes of stored state, so a new workload is not scaled down, and a new route goes to any"
                        + " other app that claims it. Remove some, or move them to another namespace")
                : Optional.empty();
    }

    private void read(String name) {
        for (String namespace : shards.read(name, store.read(name))) {
            dirty.add(namespace);
            catalog.claimsChanged(namespace);
        }
    }

    public Set<String> told() {
        return shards.told();
    }

    public OwnScaleDowns scaleDowns() {
        return scaleDowns;
    }

    /**
     * A host that is refused gets no rank. With one, it would outrank what is granted while it waits, and take that
     * traffic once its own rival had gone.
     */
    public void refused(Set<NamespacedHost> hosts) {
        if (!hosts.equals(refused)) {
            Stream.concat(hosts.stream(), refused.stream()).forEach(host -> dirty.add(host.namespace()));
            refused = hosts;
        }
    }

    /** Another interceptor's turn. */
    public void follow() {
        scaleDowns.leadershipLost();
        dirty.addAll(catalog.takeChanged());
        dirty.removeIf(namespace -> catalog.cache().targetsIn(namespace).isEmpty()
                && shards.of(namespace).equals(ClaimRecords.EMPTY));
        writeFailures.clear();
    }

    /** The leader's turn. */
    public void lead(ClaimShards.Told told, long now) {
        Map<ObjectRef, Boolean> parked = scaleDowns.byOthers(
                catalog.entries().stream().map(WorkloadCatalog.Entry::target).toList(), now);
        dirty.addAll(catalog.takeChanged());
        if (writing > 0) {
            return;
        }
        settled.removeIf(ref -> !shards.of(ref.namespace()).firsts().containsKey(ref)
                || catalog.cache().target(ref).isPresent());
        Set<String> due = new HashSet<>();
        Set<String> awaiting = new HashSet<>();
        List<Enrolled> enrolled = new ArrayList<>();
        // In any order, or departures that keep failing in one namespace would hold up those of the others.
        List<String> namespaces = new ArrayList<>(dirty);
        Collections.shuffle(namespaces);
        for (String namespace : namespaces) {
            Optional<List<WorkloadCatalog.Entry>> entries = catalog.entriesIn(namespace);
            if (entries.isPresent() && shards.canWrite(namespace)) {
                due.add(namespace);
                entries.get().forEach(entry -> enrolled.add(enrolled(entry, parked)));
                if (letGo(namespace)) {
                    awaiting.add(namespace);
                }
            }
        }
        ClaimShards.Plan plan = shards.plan(due, new ClaimUpdater.Facts(enrolled, settled, refused), told);
        dirty.removeIf(one -> due.contains(one) && !plan.pending().contains(one) && !awaiting.contains(one));
        writeFailures.keySet().retainAll(plan.writes().keySet());
        plan.writes().forEach(this::write);
    }

    private Enrolled enrolled(WorkloadCatalog.Entry entry, Map<ObjectRef, Boolean> parked) {
        ObjectRef ref = entry.target().ref();
        boolean forgotten = shards.lost()
                && shards.of(ref.namespace()).first(entry.target()).isEmpty();
        return new Enrolled(
                entry.target(),
                entry.enrolment(),
                Optional.ofNullable(parked.get(ref)).or(() -> forgotten ? Optional.of(false) : Optional.empty()));
    }

    private void write(String name, ClaimDocument content) {
        writing++;
        shards.write(store, name, content).whenCompleteAsync((write, failure) -> written(name, failure), scheduler);
    }

    private void written(String name, @Nullable Throwable failure) {
        writing--;
        read(name);
        writeFailures.remove(name);
        if (failure != null) {
            writeFailures.put(
                    name, "the state cannot be stored, so new apps are not scaled down: " + ApiClient.explain(failure));
        }
    }

    /** Tells whether any of the namespace's objects have left and are still recorded. */
    private boolean letGo(String namespace) {
        List<Map.Entry<ObjectRef, ClaimRecords.First>> left = shards.of(namespace).firsts().entrySet().stream()
                .filter(first -> catalog.cache().target(first.getKey()).isEmpty())
                .collect(Collectors.toCollection(ArrayList::new));
        // In any order, or the same few that keep failing would be tried each time.
        Collections.shuffle(left);
        left.stream()
                .filter(first -> !settled.contains(first.getKey()) && !asking.contains(first.getKey()))
                .limit(DEPARTURES_AT_ONCE - asking.size())
                .toList()
                .forEach(first -> letGo(first.getKey(), first.getValue()));
        return !left.isEmpty();
    }

    private void letGo(ObjectRef ref, ClaimRecords.First first) {
        asking.add(ref);
        departures
                .letGo(ref, first)
                .whenCompleteAsync(
                        (over, failure) -> {
                            asking.remove(ref);
                            if (Boolean.TRUE.equals(over)) {
                                settled.add(ref);
                            }
                        },
                        scheduler);
    }
}
