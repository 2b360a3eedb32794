package io.wakeline.hold;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Held entries in order of arrival, linked through the entries so that leaving costs nothing. The list owns an entry
 * from {@link #add} until {@link #remove}, and only the holder of the queue's lock calls either.
 */
final class HeldRequestList {

    private @Nullable QueueEntry first;
    private @Nullable QueueEntry last;
    private int size;

    int size() {
        return size;
    }

    @Nullable
    QueueEntry first() {
        return first;
    }

    List<QueueEntry> toList() {
        return Stream.iterate(first, Objects::nonNull, entry -> entry.next).toList();
    }

    /** Adds an entry at the end or, if it is {@code requeued}, in the order of its sequence number. */
    void add(QueueEntry entry, boolean requeued) {
        QueueEntry next = requeued ? first : null;
        while (next != null && next.sequence < entry.sequence) {
            next = next.next;
        }
        link(next == null ? last : next.previous, entry);
        link(entry, next);
        size++;
    }

    void remove(QueueEntry entry) {
        link(entry.previous, entry.next);
        entry.previous = null;
        entry.next = null;
        size--;
    }

    private void link(@Nullable QueueEntry previous, @Nullable QueueEntry next) {
        if (previous == null) {
            first = next;
        } else {
            previous.next = next;
        }
        if (next == null) {
            last = previous;
        } else {
            next.previous = previous;
        }
    }
}
