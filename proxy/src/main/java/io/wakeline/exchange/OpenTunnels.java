package io.wakeline.exchange;

import io.wakeline.hold.RequestLimits;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** The exchanges of one event loop that have become tunnels. Belongs to that loop. */
public final class OpenTunnels {
    private final Set<Exchange> open = new HashSet<>();
    private long silenceNanos = RequestLimits.NEVER;

    /** From now on, cuts every tunnel that carries nothing for this long, whatever its {@code idle-timeout}. */
    public void limitSilence(Duration silence) {
        silenceNanos = silence.toNanos();
        open.forEach(tunnel -> tunnel.limitSilence(silenceNanos));
    }

    void opened(Exchange tunnel) {
        open.add(tunnel);
        if (silenceNanos != RequestLimits.NEVER) {
            tunnel.limitSilence(silenceNanos);
        }
    }

    void closed(Exchange tunnel) {
        open.remove(tunnel);
    }
}
