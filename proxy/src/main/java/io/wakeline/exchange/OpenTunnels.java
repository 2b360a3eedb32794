package io.wakeline.exchange;

import io.wakeline.hold.RequestLimits;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Exchanges of one event loop that carry bytes both ways, and may never end by themselves. Belongs to that loop. */
public final class OpenTunnels {
    /** An upgraded request, or a TCP connection. */
    interface Tunnel {
        void limitSilence(long nanos);
    }

    private final Set<Tunnel> open = new HashSet<>();
    private long silenceNanos = RequestLimits.NEVER;

    /** From now on, cuts every tunnel that carries nothing for this long, whatever its {@code idle-timeout}. */
    public void limitSilence(Duration silence) {
        silenceNanos = silence.toNanos();
        open.forEach(tunnel -> tunnel.limitSilence(silenceNanos));
    }

    void opened(Tunnel tunnel) {
        open.add(tunnel);
        if (silenceNanos != RequestLimits.NEVER) {
            tunnel.limitSilence(silenceNanos);
        }
    }

    void closed(Tunnel tunnel) {
        open.remove(tunnel);
    }
}
