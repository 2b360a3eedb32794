package io.wakeline.hold;

import org.jspecify.annotations.Nullable;

/**
 * Held tickets in order of arrival, linked through the tickets so that leaving costs nothing. The line owns an entry
 * from {@link #add} until {@link #remove}, and only the holder of the gate's lock calls either.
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

    /** Adds a ticket at the end or, if it {@code returns} from an instance, at the place that its number gives it. */
    void add(QueueEntry entry, boolean returns) {
        QueueEntry behind = returns ? first : null;
        while (behind != null && behind.number < entry.number) {
            behind = behind.behind;
        }
        link(behind == null ? last : behind.ahead, entry);
        link(entry, behind);
        size++;
    }

    void remove(QueueEntry entry) {
        link(entry.ahead, entry.behind);
        entry.ahead = null;
        entry.behind = null;
        size--;
    }

    private void link(@Nullable QueueEntry ahead, @Nullable QueueEntry behind) {
        if (ahead == null) {
            first = behind;
        } else {
            ahead.behind = behind;
        }
        if (behind == null) {
            last = ahead;
        } else {
            behind.ahead = ahead;
        }
    }
}
