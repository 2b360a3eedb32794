package io.wakeline.scaler.collect;

/**
 * A revision's recent load, in buckets of one second. It starts with the first load, and is averaged over its own age.
 *
 * <p>It keeps the running total of load times time as it stood when each second began. An average is then one
 * subtraction, and an hour's window costs a round no more than a minute's.
 */
public final class LoadWindow {
    private static final long SECOND = 1_000_000_000;

    private final long began;
    private double[] totalAtStart = new double[0];
    private double total;

    /** The time since {@code began} up to which load has been added. */
    private long filled;

    public LoadWindow(long began) {
        this.began = began;
    }

    /** Records that the load was {@code level} since the last call, and keeps enough to average over {@code span}. */
    public void add(double level, long now, long span) {
        resize((int) (span / SECOND) + 2);
        long end = now - began;
        filled = Math.max(filled, (end / SECOND - totalAtStart.length) * SECOND);
        while (filled < end) {
            if (filled % SECOND == 0) {
                open(slot(filled / SECOND));
            }
            long next = Math.min(end, (filled / SECOND + 1) * SECOND);
            total += level * (double) (next - filled);
            filled = next;
        }
    }

    /** The average over the last {@code span}, or over the window's age but at least a second. */
    public double average(long span) {
        long from = Math.max(0, filled - span);
        if (from == filled) {
            return 0;
        }
        long second = from / SECOND;
        long end = Math.min(filled, (second + 1) * SECOND);
        double atEnd = end == filled ? total : totalAtStart[slot(second + 1)];
        double share = (double) (end - from) / (double) (end - second * SECOND);
        double sum = (total - atEnd) + share * (atEnd - totalAtStart[slot(second)]);
        return sum / (double) Math.max(SECOND, filled - from);
    }

    private void open(int slot) {
        if (slot == 0) {
            // Only differences count. A total that grew for ever would lose the digits of a small load.
            for (int i = 0; i < totalAtStart.length; i++) {
                totalAtStart[i] -= total;
            }
            total = 0;
        }
        totalAtStart[slot] = total;
    }

    private int slot(long second) {
        return (int) (second % totalAtStart.length);
    }

    /** Seconds that a longer window takes in again have no load. */
    private void resize(int length) {
        if (length != totalAtStart.length) {
            double[] next = new double[length];
            long newest = (filled - 1) / SECOND;
            long oldest = newest - totalAtStart.length + 1;
            for (long second = newest; filled > 0 && second >= 0 && newest - second < length; second--) {
                next[(int) (second % length)] = totalAtStart[slot(Math.max(second, oldest))];
            }
            totalAtStart = next;
        }
    }
}
