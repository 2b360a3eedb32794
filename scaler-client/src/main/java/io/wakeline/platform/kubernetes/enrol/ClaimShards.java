package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.state.DocumentStore.Document;
import io.wakeline.state.ShardedDocument;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The stored form of all claim records, in the document {@code register} and its further shards. Not thread-safe. */
public final class ClaimShards extends ShardedDocument<ClaimDocument, ClaimRecords> {
    /** What a ConfigMap holds, less the document's frame. Digests of warnings get what the namespaces leave. */
    private static final int CAPACITY = (1 << 20) - 200;

    private static final int DIGEST_BYTES = 19;

    /**
     * The digests of the warnings that have had their Event.
     *
     * @param inherited those of an earlier leader, whose namespaces are not known
     */
    public record EmittedWarnings(Map<String, Set<String>> byNamespace, Set<String> inherited) {}

    /**
     * What to write.
     *
     * @param writes by the name of the shard
     * @param pending the namespaces that are not stored as they should be
     */
    public record Plan(Map<String, ClaimDocument> writes, Set<String> pending) {}

    /** The shards whose stored text is not that of their content: they were deleted, or the first release wrote them. */
    private final Set<String> outdated = new HashSet<>();

    /** The shards that were unreadable, and have yet to be replaced. */
    private final Set<String> lost = new HashSet<>();

    private long checkedAbove;
    private long highestRank;

    public ClaimShards() {
        super(ClaimDocument.STORED, ClaimDocument.EMPTY);
    }

    /** Takes in a stored document, if it is one of the shards. Returns the namespaces that it may have changed. */
    public Set<String> read(String name, Optional<Document> latest) {
        Map<String, ClaimRecords> before = shard(name).content().namespaces();
        if (!update(name, latest)) {
            return Set.of();
        }
        ClaimDocument content = shard(name).content();
        if (damage().containsKey(name)) {
            lost.add(name);
        } else if (latest.isPresent()) {
            lost.remove(name);
        }
        if (latest.map(Document::text).equals(Optional.of(ClaimDocument.STORED.text(content)))) {
            outdated.remove(name);
        } else {
            outdated.add(name);
        }
        Map<String, ClaimRecords> after = content.namespaces();
        highestRank =
                after.values().stream().mapToLong(ClaimRecords::highestRank).reduce(highestRank, Math::max);
        Set<String> changed = new HashSet<>(before.keySet());
        changed.addAll(after.keySet());
        changed.removeIf(namespace -> Objects.equals(before.get(namespace), after.get(namespace)));
        if (content.checkedAbove() > checkedAbove) {
            checkedAbove = content.checkedAbove();
            changed.addAll(namespaces());
        }
        return changed;
    }

    @Override
    protected Map<String, ClaimRecords> byNamespace(ClaimDocument content) {
        return content.namespaces();
    }

    @Override
    protected int bytes(ClaimRecords records) {
        return ClaimDocument.bytes(records);
    }

    /** Without first sizes nothing is scaled down. Hosts stay where they were. */
    @Override
    protected ClaimDocument salvage(ClaimDocument content) {
        ClaimRecords ranks = new ClaimRecords(
                Map.of(), ClaimRecords.of(content.namespaces().values()).ranks());
        return new ClaimDocument(ranks.byNamespace(), content.emitted(), content.checkedAbove());
    }

    /** The objects that are recorded, in all namespaces. */
    public List<ObjectRef> recorded() {
        return namespaces().stream()
                .flatMap(namespace -> of(namespace).firstSeen().keySet().stream())
                .toList();
    }

    public ClaimRecords of(String namespace) {
        return part(namespace).orElse(ClaimRecords.EMPTY);
    }

    /** See {@link ClaimDocument#checkedAbove}. */
    public long checkedAbove() {
        return checkedAbove;
    }

    public boolean hasUsedItsQuota(String namespace) {
        return ClaimDocument.fillsQuota(
                home(namespace).map(name -> shard(name).bytes().get(namespace)).orElse(0));
    }

    public Set<String> emitted() {
        return shards().stream()
                .flatMap(shard -> shard.content().emitted().stream())
                .collect(Collectors.toSet());
    }

    /** Whether an unreadable shard has yet to be replaced. It said who scaled each object to zero; mostly Wakeline did. */
    public boolean lost() {
        return !lost.isEmpty();
    }

    /** The writes that bring some namespaces up to date. */
    public Plan plan(Set<String> namespaces, ClaimUpdater.Facts facts, EmittedWarnings emitted) {
        ClaimRecords before = ClaimRecords.of(namespaces.stream().map(this::of).toList());
        Map<String, ClaimRecords> wanted = ClaimUpdater.of(before, facts, Math.max(highestRank, checkedAbove))
                .byNamespace();
        namespaces.forEach(namespace -> wanted.putIfAbsent(namespace, ClaimRecords.EMPTY));
        Map<String, List<Set<String>>> digests = new HashMap<>();
        emitted.byNamespace().forEach((namespace, its) -> {
            String shard = home(namespace).orElse(name(1));
            digests.computeIfAbsent(shard, first -> new ArrayList<>()).add(its);
        });
        Map<String, ClaimDocument> writes = new TreeMap<>();
        plan(wanted).forEach((name, planned) -> {
            ClaimDocument stored = shard(name).content();
            Set<String> warnings = digestsThatFit(
                    stored, emitted.inherited(), digests.getOrDefault(name, List.of()), CAPACITY - planned.bytes());
            boolean empty = planned.namespaces().isEmpty() && warnings.isEmpty();
            if (lost.contains(name)
                    || !planned.namespaces().equals(stored.namespaces())
                    || !warnings.equals(stored.emitted())
                    || (outdated.contains(name) && !empty)) {
                writes.put(name, new ClaimDocument(planned.namespaces(), warnings, checkedAbove).checked());
            }
        });
        wanted.entrySet().removeIf(one -> one.getValue().equals(of(one.getKey())));
        return new Plan(writes, wanted.keySet());
    }

    /** The namespaces with the fewest come first, so that one with many crowds out no other's. */
    private static Set<String> digestsThatFit(
            ClaimDocument stored, Set<String> inherited, List<Set<String>> byNamespace, int room) {
        Stream<String> current = byNamespace.stream()
                .sorted(Comparator.comparingInt((Set<String> some) -> some.size())
                        .thenComparing(some -> Collections.min(some)))
                .flatMap(some -> some.stream().sorted());
        return Stream.concat(
                        stored.emitted().stream().filter(inherited::contains).sorted(), current)
                .limit(Math.max(0, room) / DIGEST_BYTES)
                .collect(Collectors.toSet());
    }
}
