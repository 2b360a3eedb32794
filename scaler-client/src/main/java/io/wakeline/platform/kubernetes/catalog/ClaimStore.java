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
import java.util.stream.Stream;

/**
 * Keeps the {@link ClaimRecords} stored, and releases objects whose label was removed. Every interceptor reads; only
 * the leader writes. A document that cannot be read is never overwritten. Belongs to the scheduler.
 */
public final class ClaimStore {
    /** Hands back an object that is recorded and no longer enrolled. */
    public interface Releaser {
        /** Completes with whether it is done with, and may be forgotten. */
        CompletionStage<Boolean> release(ObjectRef ref, ClaimRecords.FirstSeen first);
    }

    private static final int MAX_RELEASING = 20;

    private final Scheduler scheduler;
    private final WorkloadCatalog catalog;
    private final ClaimShards shards;
    private final DocumentStore store;
    private final Releaser releaser;
    private final OwnScaleDowns scaleDowns = new OwnScaleDowns();
    private final Set<ObjectRef> released = new HashSet<>();
    private final Set<ObjectRef> releasing = new HashSet<>();

    /** The namespaces that may not be stored as they should be. */
    private final Set<String> dirty = new HashSet<>();

    private final Map<String, String> writeFailures = new HashMap<>();
    private Set<NamespacedHost> refused = Set.of();
    private int writing;

    public ClaimStore(Scheduler scheduler, WorkloadCatalog catalog, DocumentStore store, Releaser releaser) {
        this.scheduler = scheduler;
        this.catalog = catalog;
        this.shards = catalog.claims();
        this.store = store;
        this.releaser = releaser;
        store.watch(name -> scheduler.execute(() -> read(name)));
    }

    /** By the name of the document. */
    public Map<String, String> problems() {
        Map<String, String> problems = new TreeMap<>(writeFailures);
        String advice =
                "the stored state cannot be read, so nothing is scaled down: %s. Delete the ConfigMap to start afresh";
        shards.damage().forEach((name, why) -> problems.put(name, advice.formatted(why)));
        return problems;
    }

    /** Why the object is not recorded, if its namespace has no room left. */
    public Optional<String> overQuota(WorkloadCatalog.Entry entry) {
        String namespace = entry.ref().namespace();
        return entry.enrolment().role().enrolled()
                        && shards.hasUsedItsQuota(namespace)
                        && !shards.of(namespace).covers(entry.target(), entry.enrolment())
                ? Optional.of("the namespace has used its " + ShardedDocument.QUOTA
                        + " bytes of stored state, so a new workload is not scaled down, and a new route goes to any"
                        + " other app that claims it. Remove some, or move them to another namespace")
                : Optional.empty();
    }

    private void read(String name) {
        for (String namespace : shards.read(name, store.read(name))) {
            dirty.add(namespace);
            catalog.rebuild(namespace);
        }
    }

    public Set<String> emitted() {
        return shards.emitted();
    }

    public OwnScaleDowns scaleDowns() {
        return scaleDowns;
    }

    /**
     * A host that is refused gets no rank. With one, it would outrank what is granted while it waits, and take that
     * traffic once the claim that blocks it had gone.
     */
    public void refused(Set<NamespacedHost> hosts) {
        if (!hosts.equals(refused)) {
            Stream.concat(hosts.stream(), refused.stream()).forEach(host -> dirty.add(host.namespace()));
            refused = hosts;
        }
    }

    /** One pass, while another interceptor leads. */
    public void follow() {
        scaleDowns.leadershipLost();
        dirty.addAll(catalog.takeChanged());
        dirty.removeIf(namespace ->
                catalog.plans().of(namespace).isEmpty() && shards.of(namespace).equals(ClaimRecords.EMPTY));
        writeFailures.clear();
    }

    /** One pass as the leader. */
    public void lead(ClaimShards.EmittedWarnings emitted, long now) {
        Map<ObjectRef, Boolean> parked = scaleDowns.byOthers(
                catalog.entries().stream()
                        .filter(entry -> entry.enrolment().role().enrolled())
                        .map(WorkloadCatalog.Entry::target)
                        .toList(),
                now);
        dirty.addAll(catalog.takeChanged());
        if (writing > 0) {
            return;
        }
        released.removeIf(ref -> !shards.of(ref.namespace()).firstSeen().containsKey(ref) || catalog.enrolled(ref));
        Set<String> due = new HashSet<>();
        Set<String> awaiting = new HashSet<>();
        List<Enrolled> enrolled = new ArrayList<>();
        // In any order, or releases that keep failing in one namespace would hold up those of the others.
        List<String> namespaces = new ArrayList<>(dirty);
        Collections.shuffle(namespaces);
        for (String namespace : namespaces) {
            Optional<List<WorkloadCatalog.Entry>> entries = catalog.entriesIn(namespace);
            if (entries.isPresent() && shards.canWrite(namespace)) {
                due.add(namespace);
                entries.get().forEach(entry -> enrolled.add(enrolled(entry, parked)));
                if (release(namespace)) {
                    awaiting.add(namespace);
                }
            }
        }
        ClaimShards.Plan plan = shards.plan(due, new ClaimUpdater.Facts(enrolled, released, refused), emitted);
        dirty.removeIf(one -> due.contains(one) && !plan.pending().contains(one) && !awaiting.contains(one));
        writeFailures.keySet().retainAll(plan.writes().keySet());
        plan.writes().forEach(this::write);
    }

    private Enrolled enrolled(WorkloadCatalog.Entry entry, Map<ObjectRef, Boolean> parked) {
        ClaimRecords records = shards.of(entry.ref().namespace());
        boolean forgotten = shards.lost() && records.first(entry.target()).isEmpty();
        Boolean byOthers = parked.getOrDefault(entry.ref(), forgotten ? Boolean.FALSE : null);
        return new Enrolled(entry.target(), entry.enrolment(), Optional.ofNullable(byOthers));
    }

    private void write(String name, ClaimDocument content) {
        writing++;
        scheduler.whenDone(shards.write(store, name, content), (write, failure) -> {
            writing--;
            read(name);
            writeFailures.remove(name);
            if (failure != null) {
                String why = ApiClient.explain(failure);
                writeFailures.put(name, "the state cannot be stored, so new apps are not scaled down: " + why);
            }
        });
    }

    /** Tells whether any of the namespace's objects have left and are still recorded. */
    private boolean release(String namespace) {
        var left = new ArrayList<>(shards.of(namespace).firstSeen().entrySet());
        left.removeIf(first -> catalog.enrolled(first.getKey()));
        // In any order, or the same few that keep failing would be tried each time.
        Collections.shuffle(left);
        left.forEach(first -> release(first.getKey(), first.getValue()));
        return !left.isEmpty();
    }

    private void release(ObjectRef ref, ClaimRecords.FirstSeen first) {
        // A sleep that lands after the record is gone would never be undone.
        if (releasing.size() < MAX_RELEASING
                && !scaleDowns.isUnderWay(ref)
                && !released.contains(ref)
                && releasing.add(ref)) {
            scheduler.whenDone(releaser.release(ref, first), (done, failure) -> {
                releasing.remove(ref);
                if (Boolean.TRUE.equals(done)) {
                    released.add(ref);
                }
            });
        }
    }
}
