package io.wakeline.state;

import io.wakeline.platform.Platform;
import io.wakeline.state.DocumentCodec.Snapshot;
import io.wakeline.state.DocumentStore.Document;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Stored state that may outgrow one document, split by namespace into shards: {@code NAME}, {@code NAME-2} and so on.
 * The first release knows only the first, which is all that there is until it is half full.
 *
 * <p>A namespace is whole in one shard. It only ever moves to a later one, and is written there before it is taken out
 * of the earlier, so of two copies the later counts. An unreadable shard is never written. What a deleted one held is
 * remembered, so that it can be written again. Not thread-safe.
 *
 * @param <T> the content of a shard
 * @param <N> one namespace's part of that
 */
public abstract class ShardedDocument<T, N> {
    /** The bytes that one namespace may have, and that a shard is kept to. A ConfigMap holds 1 MiB. */
    public static final int QUOTA = 1_000_000;

    /**
     * One shard, as it was last read.
     *
     * @param content what it held when it was last readable
     * @param bytes by namespace
     */
    protected record Shard<T>(String name, Snapshot<T> read, T content, Map<String, Integer> bytes) {}

    /** What a shard should hold next, and the bytes of that. */
    protected record Planned<N>(Map<String, N> namespaces, int bytes) {}

    private final DocumentCodec<T> document;
    private final Pattern names;
    private final T empty;
    private final Map<Integer, Shard<T>> shards = new TreeMap<>();

    /** For each namespace, the shard whose copy counts. */
    private final Map<String, Integer> homes = new HashMap<>();

    protected ShardedDocument(DocumentCodec<T> document, T empty) {
        this.document = document;
        this.names = Pattern.compile(Pattern.quote(document.name()) + "(?:-([2-9]|[1-9]\\d{1,5}))?");
        this.empty = empty;
    }

    protected abstract Map<String, N> byNamespace(T content);

    /** What it adds to the text. 0 means that there is nothing to store. */
    protected abstract int bytes(N part);

    /** What may still be relied on, once the shard that held it has become unreadable. */
    protected T salvage(T content) {
        return content;
    }

    /** Takes in a stored document, if it is one of the shards, and tells whether it has changed. */
    protected final boolean update(String name, Optional<Document> latest) {
        int number = number(name);
        Shard<T> before = shard(number);
        if (number == 0 || latest.equals(before.read().stored())) {
            return false;
        }
        Snapshot<T> read = document.parse(latest);
        T content = read.content().orElseGet(() -> latest.isPresent() ? salvage(before.content()) : before.content());
        shards.put(number, new Shard<>(name, read, content, sizes(byNamespace(content))));
        homes.clear();
        shards.forEach((its, shard) -> shard.bytes().keySet().forEach(namespace -> homes.put(namespace, its)));
        return true;
    }

    /** The next step towards these parts; a namespace that is not named stays. Gives every shard that may be written. */
    protected final Map<String, Planned<N>> plan(Map<String, N> wanted) {
        Map<String, Planned<N>> plan = new TreeMap<>();
        new ShardPlanner(shards, homes).plan(sizes(wanted)).forEach((number, bytes) -> {
            Map<String, N> parts = new HashMap<>(byNamespace(shard(number).content()));
            parts.putAll(wanted);
            parts.keySet().retainAll(bytes.keySet());
            plan.put(name(number), new Planned<>(parts, ShardPlanner.sum(bytes)));
        });
        return plan;
    }

    /** Writes only if the shard is still as it was last read. */
    public final CompletionStage<Platform.Write> write(DocumentStore store, String name, T content) {
        return store.write(name, shard(name).read().stored(), document.text(content));
    }

    /** A namespace that is in no shard may be in an unreadable one. */
    public final boolean canWrite(String namespace) {
        return home(namespace)
                .map(name -> shard(name).read().damage().isEmpty())
                .orElseGet(() -> damage().isEmpty());
    }

    /** Why each unreadable shard is so, by its name. */
    public final Map<String, String> damage() {
        Map<String, String> all = new TreeMap<>();
        shards().forEach(shard -> shard.read().damage().ifPresent(why -> all.put(shard.name(), why)));
        return all;
    }

    protected final Set<String> namespaces() {
        return Set.copyOf(homes.keySet());
    }

    protected final Optional<String> home(String namespace) {
        return Optional.ofNullable(homes.get(namespace)).map(this::name);
    }

    protected final Optional<N> part(String namespace) {
        return Optional.ofNullable(homes.get(namespace))
                .map(home -> byNamespace(shard(home).content()).get(namespace));
    }

    /** Those that have been seen, deleted ones included. */
    protected final Collection<Shard<T>> shards() {
        return shards.values();
    }

    protected final Shard<T> shard(String name) {
        return shard(number(name));
    }

    /** They count from 1. */
    protected final String name(int number) {
        return number == 1 ? document.name() : document.name() + "-" + number;
    }

    private Shard<T> shard(int number) {
        Shard<T> known = shards.get(number);
        return known != null ? known : new Shard<>(name(number), document.parse(Optional.empty()), empty, Map.of());
    }

    /** 0 for a document that is none of the shards. */
    private int number(String name) {
        Matcher matcher = names.matcher(name);
        return matcher.matches() ? Integer.parseInt(Objects.toString(matcher.group(1), "1")) : 0;
    }

    private Map<String, Integer> sizes(Map<String, N> parts) {
        Map<String, Integer> sizes = new HashMap<>();
        parts.forEach((namespace, part) -> sizes.put(namespace, bytes(part)));
        return sizes;
    }
}
