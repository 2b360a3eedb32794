package io.wakeline.state;

import static io.wakeline.state.ShardedDocument.QUOTA;

import io.wakeline.state.ShardedDocument.Shard;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Decides which shard each namespace goes in, by the rules of {@link ShardedDocument}. Makes one plan. */
final class ShardPlanner {
    /** A shard takes new namespaces up to here. The rest is for them to grow in, so that moves are rare. */
    private static final int OPEN_UP_TO = QUOTA / 2;

    private final Map<Integer, Draft> drafts = new TreeMap<>(Map.of(1, new Draft()));
    private final Map<String, Integer> homes;

    ShardPlanner(Map<Integer, ? extends Shard<?>> shards, Map<String, Integer> homes) {
        this.homes = homes;
        shards.forEach((number, shard) -> {
            Draft draft = draft(number);
            draft.bytes.putAll(shard.bytes());
            draft.bytes.keySet().removeIf(namespace -> !number.equals(homes.get(namespace)));
            draft.total = sum(draft.bytes);
            draft.blocked = shard.read().damage().isPresent();
        });
    }

    /** Takes bytes by namespace, where 0 removes one. Gives the same for each shard that may be written now. */
    Map<Integer, Map<String, Integer>> plan(Map<String, Integer> wanted) {
        new TreeMap<>(wanted).forEach(this::place);
        Map<Integer, Map<String, Integer>> plan = new HashMap<>();
        drafts.forEach((number, draft) -> {
            if (!draft.blocked) {
                plan.put(number, draft.bytes);
            }
        });
        return plan;
    }

    static int sum(Map<String, Integer> bytes) {
        return bytes.values().stream().mapToInt(Integer::intValue).sum();
    }

    private void place(String namespace, int bytes) {
        int number = homes.getOrDefault(namespace, 0);
        if (number > 0) {
            Draft home = draft(number);
            home.total -= Objects.requireNonNullElse(home.bytes.remove(namespace), 0);
            if (bytes == 0 || home.take(namespace, bytes, QUOTA)) {
                return;
            }
            home.blocked = true;
        }
        for (boolean placed = bytes == 0; !placed; ) {
            Draft next = draft(++number);
            placed = !next.blocked && next.take(namespace, bytes, OPEN_UP_TO);
        }
    }

    private Draft draft(int number) {
        return drafts.computeIfAbsent(number, absent -> new Draft());
    }

    /** The next content of one shard. */
    private static final class Draft {
        final Map<String, Integer> bytes = new HashMap<>();
        int total;

        /** Whether it is unreadable, or a namespace that is leaving it must first arrive in another. */
        boolean blocked;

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
