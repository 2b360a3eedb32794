package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.app.NamespacedHost;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.settings.Keys;
import io.wakeline.state.ShardedDocument;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Brings a {@link ClaimRecords} up to date with what is enrolled. What is recorded and still in use always stays, and what
 * is new is added, oldest object first, while its namespace has room in its quota.
 */
public final class ClaimUpdater {
    /**
     * One enrolled object.
     *
     * @param parked from {@link OwnScaleDowns#byOthers}, if that knows
     */
    public record Enrolled(ScaleTarget target, EnrolledWorkload enrolment, Optional<Boolean> parked) {}

    /**
     * What there is in the namespaces at hand.
     *
     * @param released objects that are no longer enrolled, and have been handed back
     * @param refused hosts that are asked for and not granted
     */
    public record Facts(List<Enrolled> enrolled, Set<ObjectRef> released, Set<NamespacedHost> refused) {}

    private final ClaimRecords before;
    private final ClaimRecords after;
    private final Map<String, Integer> bytes = new HashMap<>();
    private long rank;

    private ClaimUpdater(ClaimRecords before, long highestRank) {
        this.before = before;
        this.after = new ClaimRecords(new HashMap<>(before.firstSeen()), new HashMap<>());
        this.rank = highestRank;
    }

    /** The records of the same namespaces, as they should be. {@code highestRank} is that of all namespaces. */
    static ClaimRecords of(ClaimRecords before, Facts facts, long highestRank) {
        List<Enrolled> oldestFirst = facts.enrolled().stream()
                .sorted(Comparator.comparingLong((Enrolled one) -> one.target().created())
                        // As routes break a tie before it is recorded, so that recording it moves no host.
                        .thenComparing(
                                one -> one.enrolment().revision().id().app().toString())
                        .thenComparing(one -> one.target().ref().name()))
                .toList();
        ClaimUpdater update = new ClaimUpdater(before, highestRank);
        update.after.firstSeen().keySet().removeAll(facts.released());
        oldestFirst.forEach(update::keep);
        update.keepForTypos(oldestFirst);
        update.after.byNamespace().forEach((name, part) -> update.bytes.put(name, ClaimDocument.bytes(part)));
        oldestFirst.forEach(update::add);
        oldestFirst.stream()
                .filter(ClaimUpdater::isMember)
                .collect(Collectors.groupingBy(one -> one.target().ref().namespace()))
                .values()
                .forEach(update::takeForAsleep);
        facts.refused().forEach(one -> update.after.ranks().remove(ClaimRecords.hostKey(one.namespace(), one.host())));
        return update.after;
    }

    private void keep(Enrolled one) {
        after.firstSeen().computeIfPresent(one.target().ref(), (same, old) -> first(one));
        ClaimRecords.keys(one.target(), one.enrolment().revision()).forEach(this::keep);
    }

    private void keep(String key) {
        Long kept = before.ranks().get(key);
        if (kept != null) {
            after.ranks().put(key, kept);
        }
    }

    /**
     * A typo must not hand its hosts to whoever waits for them. The object's claims are those of its app, or those for
     * its hosts if the typo is in the app's name.
     */
    private void keepForTypos(List<Enrolled> enrolled) {
        Set<String> apps = new HashSet<>();
        Set<String> hosts = new HashSet<>();
        for (Enrolled one : enrolled) {
            AnnotationSettings read = one.enrolment().annotations();
            if (!read.routable()) {
                apps.add(one.enrolment().revision().id().app().toString());
            }
            if (read.unreadable().contains(Keys.APP)) {
                String namespace = one.target().ref().namespace();
                read.settings().get(Keys.HOSTS).forEach(host -> hosts.add(ClaimRecords.hostKey(namespace, host)));
            }
        }
        for (String key : apps.isEmpty() ? Set.<String>of() : before.ranks().keySet()) {
            int space = key.indexOf(' ');
            int path = key.indexOf('/', space);
            if (space > 0 && path > 0) {
                String host = ClaimRecords.hostKey(ClaimRecords.namespaceIn(key), key.substring(space + 1, path));
                if (apps.contains(key.substring(0, space)) || hosts.contains(host)) {
                    keep(key);
                    keep(host);
                }
            }
        }
    }

    private void add(Enrolled one) {
        ObjectRef ref = one.target().ref();
        ClaimRecords.FirstSeen first = first(one);
        if (!after.firstSeen().containsKey(ref) && takeRoom(ref, ClaimDocument.bytes(ref, first))) {
            after.firstSeen().put(ref, first);
        }
        if (one.enrolment().served()) {
            ClaimRecords.keys(one.target(), one.enrolment().revision()).forEach(key -> {
                if (!after.ranks().containsKey(key) && takeRoom(ref, ClaimDocument.bytes(key, rank + 1))) {
                    after.ranks().put(key, ++rank);
                }
            });
        }
    }

    private boolean takeRoom(ObjectRef ref, int wanted) {
        int total = bytes.getOrDefault(ref.namespace(), 0) + wanted;
        if (total <= ShardedDocument.QUOTA) {
            bytes.put(ref.namespace(), total);
        }
        return total <= ShardedDocument.QUOTA;
    }

    private ClaimRecords.FirstSeen first(Enrolled one) {
        ScaleTarget target = one.target();
        Optional<ClaimRecords.FirstSeen> known = before.first(target);
        boolean ownedByKeda = one.enrolment().autoscaler() == WorkloadTraits.Autoscaler.KEDA;
        // When KEDA scales to zero it is not recorded, since each time would be a write.
        boolean parked = target.replicas() == 0
                && !ownedByKeda
                && one.parked().orElse(known.map(ClaimRecords.FirstSeen::parked).orElse(true));
        boolean keepsItsSize = one.enrolment().autoscaler() == WorkloadTraits.Autoscaler.NONE;
        int size = keepsItsSize && target.replicas() > 0
                ? target.replicas()
                : known.map(ClaimRecords.FirstSeen::size).orElse(target.replicas());
        // A deploy that sets a sleeping member to zero changes nothing but who owns the field.
        parked |= isMember(one) && target.replicas() == 0 && target.writer().isPresent();
        boolean asleep = isMember(one)
                && target.replicas() == 0
                && known.filter(ClaimRecords.FirstSeen::takenForAsleep).isPresent();
        return new ClaimRecords.FirstSeen(target.uid(), size, ownedByKeda, parked && !asleep, asleep);
    }

    /**
     * An environment whose members are all at zero is asleep, whoever put them there. It wakes those that have been
     * seen running, or else all.
     */
    private void takeForAsleep(List<Enrolled> members) {
        Map<ObjectRef, ClaimRecords.FirstSeen> records = new HashMap<>();
        members.forEach(one -> after.first(one.target())
                .ifPresent(first -> records.put(one.target().ref(), first)));
        if (records.values().stream().allMatch(ClaimRecords.FirstSeen::parked)) {
            boolean anyRan = records.values().stream().anyMatch(first -> first.size() > 0);
            records.forEach((ref, first) -> after.firstSeen()
                    .put(
                            ref,
                            new ClaimRecords.FirstSeen(
                                    first.uid(),
                                    first.size(),
                                    false,
                                    anyRan && first.size() == 0,
                                    !anyRan || first.size() > 0)));
        }
    }

    private static boolean isMember(Enrolled one) {
        return one.enrolment().role() == WorkloadRole.MEMBER;
    }
}
