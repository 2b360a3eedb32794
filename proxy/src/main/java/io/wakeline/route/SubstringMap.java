package io.wakeline.route;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An immutable hash map whose key is a part of a string, so that a look-up need not copy that part. */
final class SubstringMap<V> {
    private record Entry<V>(
            int hash, String key, V value, @Nullable Entry<V> next) {}

    private final List<@Nullable Entry<V>> buckets;
    private final int longestKey;

    SubstringMap(Map<String, V> values) {
        int size = Integer.highestOneBit(Math.max(1, values.size())) * 4;
        buckets = new ArrayList<>(Collections.nCopies(size, null));
        for (Map.Entry<String, V> each : values.entrySet()) {
            int hash = hash(each.getKey(), 0, each.getKey().length());
            int at = hash & (size - 1);
            buckets.set(at, new Entry<>(hash, each.getKey(), each.getValue(), buckets.get(at)));
        }
        longestKey = values.keySet().stream().mapToInt(String::length).max().orElse(-1);
    }

    @Nullable
    V get(String text, int from, int to) {
        int length = to - from;
        // Callers try every prefix or suffix; without this a 16 KiB path of short segments would cost its square.
        if (length > longestKey) {
            return null;
        }
        int hash = hash(text, from, to);
        for (Entry<V> entry = buckets.get(hash & (buckets.size() - 1)); entry != null; entry = entry.next()) {
            if (entry.hash() == hash && entry.key().length() == length && text.startsWith(entry.key(), from)) {
                return entry.value();
            }
        }
        return null;
    }

    private static int hash(String text, int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = 31 * hash + text.charAt(i);
        }
        return hash ^ (hash >>> 16);
    }
}
