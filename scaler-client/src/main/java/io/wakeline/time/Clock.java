package io.wakeline.time;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** A monotonic clock. Only differences between its readings mean anything. */
@FunctionalInterface
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long nanos() {
            return System.nanoTime();
        }

        @Override
        public Instant wall() {
            return Instant.now();
        }

        @Override
        public ZoneId zone() {
            return ZoneId.systemDefault();
        }
    };

    long nanos();

    /** The date and time, which can jump. A fake clock starts in 1970. */
    default Instant wall() {
        return Instant.EPOCH.plusNanos(nanos());
    }

    /** The zone in which times are shown. */
    default ZoneId zone() {
        return ZoneOffset.UTC;
    }
}
