package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.state.ShardLayout;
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

/** The register as it is stored, in as many documents as {@link ShardLayout} gives it. Not thread-safe. */
public final class ClaimShards {
    /** What a ConfigMap holds, less the document's frame. Digests of warnings get what the namespaces leave. */
    private static final int CAPACITY = (1 << 20) - 200;

    private static final int DIGEST_BYTES = 19;

    /**
     * The digests of the warnings that have had their Event.
     *
     * @param inherited those of an earlier leader, whose namespaces are not known
     */
    public record Told(Map<String, Set<String>> byNamespace, Set<String> inherited) {}

    /**
     * What to write.
     *
     * @param texts by the name of the document
     * @param pending the namespaces that are not stored as they should be
     */
    public record Plan(Map<String, String> texts, Set<String> pending) {}

    /**
     * One document, as it was last read.
     *
     * @param outdated whether what is stored is not the text of the content: it was deleted, or the release wrote it
     * @param lost whether it was damaged, and has yet to be replaced
     */
    private record Shard(ClaimDocument content, Optional<String> damage, boolean outdated, boolean lost) {
        static final Shard ABSENT = new Shard(ClaimDocument.EMPTY, Optional.empty(), false, false);

        Shard read(Optional<String> text) {
            try {
                ClaimDocument next = text.map(ClaimDocument::parse).orElse(content);
                return new Shard(
                        next, Optional.empty(), !text.equals(Optional.of(next.text())), lost && text.isEmpty());
            } catch (IllegalArgumentException e) {
                // Without first sizes nothing is scaled down. Hosts stay where they were.
                ClaimRecords ranks = new ClaimRecords(
                        Map.of(), ClaimRecords.of(content.namespaces().values()).ranks());
                return new Shard(
                        new ClaimDocument(ranks.byNamespace(), content.told(), content.checkedAbove()),
                        Optional.of(String.valueOf(e.getMessage())),
                        false,
                        true);
            }
        }
    }

    private final ShardLayout layout = new ShardLayout("register");
    private final Map<String, Shard> shards = new TreeMap<>();
    private long checkedAbove;
    private long highestRank;

    /**
     * Takes in a stored document, unless it is none of the register's. What a deleted one held is remembered, and
     * written again. Returns the namespaces that it may have changed.
     */
    public Set<String> read(String document, Optional<String> text) {
        if (!layout.includes(document)) {
            return Set.of();
        }
        Map<String, ClaimRecords> before = shard(document).content().namespaces();
        Shard shard = shard(document).read(text);
        Map<String, ClaimRecords> after = shard.content().namespaces();
        shards.put(document, shard);
        layout.read(document, bytes(after.keySet(), after), shard.damage().isEmpty());
        highestRank =
                after.values().stream().mapToLong(ClaimRecords::highestRank).reduce(highestRank, Math::max);
        Set<String> changed = new HashSet<>(before.keySet());
        changed.addAll(after.keySet());
        changed.removeIf(namespace -> Objects.equals(before.get(namespace), after.get(namespace)));
        if (shard.content().checkedAbove() > checkedAbove) {
            checkedAbove = shard.content().checkedAbove();
            changed.addAll(layout.namespaces());
        }
        return changed;
    }

    private Shard shard(String document) {
        return shards.getOrDefault(document, Shard.ABSENT);
    }

    private static Map<String, Integer> bytes(Set<String> namespaces, Map<String, ClaimRecords> records) {
        return namespaces.stream()
                .collect(Collectors.toMap(
                        name -> name, name -> ClaimDocument.bytes(records.getOrDefault(name, ClaimRecords.EMPTY))));
    }

    public ClaimRecords of(String namespace) {
        return layout.home(namespace)
                .map(document -> shard(document).content().namespaces().get(namespace))
                .orElse(ClaimRecords.EMPTY);
    }

    /** See {@link ClaimDocument#checkedAbove}. */
    public long checkedAbove() {
        return checkedAbove;
    }

    public boolean hasUsedItsShare(String namespace) {
        return ClaimDocument.fillsShare(layout.bytes(namespace));
    }

    public Set<String> told() {
        return shards.values().stream()
                .flatMap(shard -> shard.content().told().stream())
                .collect(Collectors.toSet());
    }

    /** Why each document that cannot be read cannot, by its name. */
    public Map<String, String> damage() {
        Map<String, String> all = new TreeMap<>();
        shards.forEach((name, shard) -> shard.damage().ifPresent(why -> all.put(name, why)));
        return all;
    }

    /** Whether a damaged document has yet to be replaced. What it said of the zeroes is lost, and most are ours. */
    public boolean lost() {
        return shards.values().stream().anyMatch(Shard::lost);
    }

    public boolean canRecord(String namespace) {
        return layout.canWrite(namespace);
    }

    /** The writes that bring some namespaces up to date. */
    public Plan plan(Set<String> namespaces, ClaimUpdater.Facts facts, Told told) {
        ClaimRecords before = ClaimRecords.of(namespaces.stream().map(this::of).toList());
        Map<String, ClaimRecords> wanted = ClaimUpdater.of(before, facts, Math.max(highestRank, checkedAbove))
                .byNamespace();
        Map<String, List<Set<String>>> digests = new HashMap<>();
        told.byNamespace()
                .forEach((namespace, its) -> digests.computeIfAbsent(
                                layout.home(namespace).orElse(layout.name(1)), first -> new ArrayList<>())
                        .add(its));
        Map<String, String> texts = new TreeMap<>();
        layout.plan(bytes(namespaces, wanted)).forEach((document, bytes) -> {
            Shard shard = shard(document);
            int room = CAPACITY
                    - bytes.values().stream().mapToInt(Integer::intValue).sum();
            ClaimDocument next = new ClaimDocument(
                    bytes.keySet().stream()
                            .collect(Collectors.toMap(name -> name, name -> wanted.getOrDefault(name, of(name)))),
                    fitting(shard, told.inherited(), digests.getOrDefault(document, List.of()), room),
                    checkedAbove);
            if (differs(next, shard)) {
                texts.put(document, next.checkedText());
            }
        });
        Set<String> pending = new HashSet<>(namespaces);
        pending.removeIf(name -> wanted.getOrDefault(name, ClaimRecords.EMPTY).equals(of(name)));
        return new Plan(texts, pending);
    }

    /** The namespaces with the fewest come first, so that one with many crowds out no other's. */
    private static Set<String> fitting(Shard shard, Set<String> inherited, List<Set<String>> byNamespace, int room) {
        Stream<String> standing = byNamespace.stream()
                .sorted(Comparator.comparingInt((Set<String> some) -> some.size())
                        .thenComparing(some -> Collections.min(some)))
                .flatMap(some -> some.stream().sorted());
        return Stream.concat(
                        shard.content().told().stream()
                                .filter(inherited::contains)
                                .sorted(),
                        standing)
                .limit(Math.max(0, room) / DIGEST_BYTES)
                .collect(Collectors.toSet());
    }

    private static boolean differs(ClaimDocument next, Shard shard) {
        return shard.lost()
                || !next.namespaces().equals(shard.content().namespaces())
                || !next.told().equals(shard.content().told())
                || (shard.outdated()
                        && !(next.namespaces().isEmpty() && next.told().isEmpty()));
    }
}
