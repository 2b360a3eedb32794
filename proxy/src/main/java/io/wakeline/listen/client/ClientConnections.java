package io.wakeline.listen.client;

import io.netty.channel.Channel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** One event loop's client connections, roughly oldest first. Belongs to that loop. */
public final class ClientConnections {
    /** A connection this young may simply not have been read yet. */
    static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final int MAX_CHECKS = 256;

    private final Set<Channel> channels = new LinkedHashSet<>();

    public void add(Channel channel) {
        channels.add(channel);
        channel.closeFuture().addListener(closed -> channels.remove(channel));
    }

    public void drain() {
        List.copyOf(channels).forEach(ClientConnections::drainOne);
    }

    /** Drains those that this port has accepted. */
    public void drain(Channel port) {
        channels.stream().filter(channel -> channel.parent() == port).toList().forEach(ClientConnections::drainOne);
    }

    public static void drainOne(Channel channel) {
        if (channel.pipeline().last() instanceof ClientConnection connection) {
            connection.drain();
        }
    }

    /** Closes up to this many connections that are idle, slow with their headers or done, and returns how many. */
    public int shed(int wanted, long now) {
        int shed = 0;
        while (shed < wanted && shedOne(now)) {
            shed++;
        }
        return shed;
    }

    /** Those in use go to the back. */
    private boolean shedOne(long now) {
        for (int checks = Math.min(MAX_CHECKS, channels.size()); checks > 0; checks--) {
            Channel oldest = channels.iterator().next();
            channels.remove(oldest);
            if (oldest.pipeline().first() instanceof LingeringClose closing
                    ? closing.shed(oldest)
                    : oldest.pipeline().last() instanceof ClientConnection connection
                            && connection.shed(now - GRACE_NANOS)) {
                return true;
            }
            channels.add(oldest);
        }
        return false;
    }
}
