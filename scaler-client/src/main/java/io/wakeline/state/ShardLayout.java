package io.wakeline.state;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which document has each namespace, for stored state that outgrows one: {@code NAME}, {@code NAME-2} and so on. The
 * release knows only the first, which is all that there is until it is half full.
 *
 * <p>A namespace is whole in one document. It only ever moves to a later one, and is written there before it is taken
 * out of the earlier, so of two copies the later counts. Not thread-safe.
 */
public final class ShardLayout {
    /** The bytes that one namespace may have, and that a document is kept to. A ConfigMap holds 1 MiB. */
    public static final int SHARE = 1_000_000;

    /** A document takes new namespaces up to here. The rest is for them to grow in, so that moves are rare. */
    private static final int OPEN_UP_TO = SHARE / 2;

    private final String first;
    private final Pattern names;

    /** For each document in the order of their numbers, the bytes of each namespace in it. */
    private final Map<Integer, Map<String, Integer>> stored = new TreeMap<>();

    private final Set<Integer> damaged = new HashSet<>();
    private final Map<String, Integer> homes = new HashMap<>();

    public ShardLayout(String first) {
        this.first = first;
        this.names = Pattern.compile(Pattern.quote(first) + "(?:-([2-9]|[1-9]\\d{1,5}))?");
    }

    public boolean includes(String document) {
        return names.matcher(document).matches();
    }

    /** They count from 1. */
    public String name(int number) {
        return number == 1 ? first : first + "-" + number;
    }

    private int number(String document) {
        Matcher name = names.matcher(document);
        if (!name.matches()) {
            throw new IllegalArgumentException(document + " is no part of " + first);
        }
        return Integer.parseInt(Objects.toString(name.group(1), "1"));
    }

    /** Notes what a document holds. One that is not {@code readable} is never written. */
    public void read(String document, Map<String, Integer> bytes, boolean readable) {
        int number = number(document);
        stored.put(number, bytes);
        damaged.remove(number);
        if (!readable) {
            damaged.add(number);
        }
        homes.clear();
        stored.forEach((its, namespaces) -> namespaces.keySet().forEach(namespace -> homes.put(namespace, its)));
    }

    /** The document whose copy of the namespace counts. */
    public Optional<String> home(String namespace) {
        return Optional.ofNullable(homes.get(namespace)).map(this::name);
    }

    public Set<String> namespaces() {
        return Set.copyOf(homes.keySet());
    }

    public int bytes(String namespace) {
        return stored.getOrDefault(homes.getOrDefault(namespace, 0), Map.of()).getOrDefault(namespace, 0);
    }

    /** One that is in no document may be in a damaged one. */
    public boolean canWrite(String namespace) {
        return homes.containsKey(namespace) ? !damaged.contains(homes.get(namespace)) : damaged.isEmpty();
    }

    /**
     * The next step towards these sizes, where 0 removes a namespace and one that is not named stays as it is. Gives
     * the bytes of each namespace for every document that may be written now, whether or not that changes it.
     */
    public Map<String, Map<String, Integer>> plan(Map<String, Integer> wanted) {
        Map<Integer, Draft> drafts = new TreeMap<>(Map.of(1, new Draft(1)));
        stored.keySet().forEach(number -> drafts.computeIfAbsent(number, Draft::new));
        new TreeMap<>(wanted).forEach((namespace, bytes) -> place(namespace, bytes, drafts));
        Map<String, Map<String, Integer>> plan = new TreeMap<>();
        drafts.forEach((number, draft) -> {
            if (!draft.waits && !damaged.contains(number)) {
                plan.put(name(number), draft.bytes);
            }
        });
        return plan;
    }

    private void place(String namespace, int bytes, Map<Integer, Draft> drafts) {
        int number = homes.getOrDefault(namespace, 0);
        if (number > 0) {
            Draft home = drafts.computeIfAbsent(number, Draft::new);
            home.total -= Objects.requireNonNullElse(home.bytes.remove(namespace), 0);
            if (bytes == 0 || home.take(namespace, bytes, SHARE)) {
                return;
            }
            home.waits = true;
        }
        for (boolean placed = bytes == 0; !placed; ) {
            number++;
            Draft next = drafts.computeIfAbsent(number, Draft::new);
            placed = !damaged.contains(number) && !next.waits && next.take(namespace, bytes, OPEN_UP_TO);
        }
    }

    /** The next content of one document. */
    private final class Draft {
        final Map<String, Integer> bytes;
        int total;

        /** Whether a namespace is leaving, and must arrive first. */
        boolean waits;

        Draft(int number) {
            bytes = new HashMap<>(stored.getOrDefault(number, Map.of()));
            bytes.keySet().removeIf(namespace -> homes.getOrDefault(namespace, number) != number);
            total = bytes.values().stream().mapToInt(Integer::intValue).sum();
        }

        boolean take(String namespace, int more, int limit) {
            boolean fits = bytes.isEmpty() || total + more <= limit;
            if (fits) {
                bytes.put(namespace, more);
                total += more;
            }
            return fits;
        }
    }
}
