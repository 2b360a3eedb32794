package io.wakeline.tools.simulate;

import java.util.Arrays;

/** One app's requests, in milliseconds, in any order. */
final class AppRequests {
    private long[] begins = new long[16];
    private long[] ends = new long[16];
    private int count;

    /** When the trace stops, if it tells. Time after that is not counted. */
    long horizon = Long.MAX_VALUE;

    /** The end of the trace for an app that never sleeps, which has no other. */
    long lastEndOfAnyApp = Long.MAX_VALUE;

    void add(long begin, long end) {
        if (count > 0 && begin <= ends[count - 1] && end >= begins[count - 1]) {
            begins[count - 1] = Math.min(begin, begins[count - 1]);
            ends[count - 1] = Math.max(end, ends[count - 1]);
            return;
        }
        if (count == begins.length) {
            begins = Arrays.copyOf(begins, 2 * count);
            ends = Arrays.copyOf(ends, 2 * count);
        }
        begins[count] = begin;
        ends[count++] = end;
    }

    /** Sorted apart, they still tell when the app was idle: from the nth end to the next beginning, if that is later. */
    AppRequests sorted() {
        Arrays.sort(begins, 0, count);
        Arrays.sort(ends, 0, count);
        return this;
    }

    int count() {
        return count;
    }

    long begin(int call) {
        return begins[call];
    }

    long end(int call) {
        return ends[call];
    }
}
