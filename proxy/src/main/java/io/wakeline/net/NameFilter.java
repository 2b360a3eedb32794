package io.wakeline.net;

import java.util.stream.LongStream;

/**
 * Tells from a field name's first letter and its length alone that it is not in a set. Like a Bloom filter, it errs
 * only towards "maybe". Immutable.
 */
public final class NameFilter {
    public static final NameFilter NONE = new NameFilter(new long[32]);
    public static final NameFilter ALL =
            new NameFilter(LongStream.generate(() -> -1).limit(32).toArray());

    /** By the five bits that a letter has in either case: a bit for each length, the last for all longer. */
    private final long[] lengths;

    private NameFilter(long[] lengths) {
        this.lengths = lengths;
    }

    public NameFilter with(CharSequence... names) {
        long[] more = lengths.clone();
        for (CharSequence name : names) {
            more[name.charAt(0) & 0x1f] |= bit(name.length());
        }
        return new NameFilter(more);
    }

    public NameFilter withPrefix(String prefix) {
        long[] more = lengths.clone();
        more[prefix.charAt(0) & 0x1f] |= -bit(prefix.length());
        return new NameFilter(more);
    }

    public boolean mayContain(int firstChar, int length) {
        return (lengths[firstChar & 0x1f] & bit(length)) != 0;
    }

    private static long bit(int length) {
        return 1L << Math.min(length, Long.SIZE - 1);
    }
}
