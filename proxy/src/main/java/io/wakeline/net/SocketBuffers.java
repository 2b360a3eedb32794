package io.wakeline.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Bounds and accounts for the kernel's buffers of one socket. Belongs to the socket's event loop.
 *
 * <p>A fixed size caps the speed of a long link, and turns the kernel's own sizing off for good. So the send side is
 * bounded by what is not yet on the wire, and the receive buffer is left to grow for as long as its growth can be
 * borrowed. A stalled direction is charged as full, and at the limit is cut as in {@link WriteBufferBudget}.
 */
public final class SocketBuffers {
    /** For TCP_NOTSENT_LOWAT: enough to keep a fast link busy until the loop comes round again. */
    public static final int UNSENT_BYTES = 128 * 1024;

    /** What Linux starts a receive buffer at. */
    private static final int INITIAL_RECEIVE_BYTES = 128 * 1024;

    private static final int MAX_RECEIVE_BYTES = 8 << 20;

    /** A near sender fills a buffer as soon as it has grown, so growth of this factor is borrowed beforehand. */
    private static final int HEADROOM = 4;

    /** A read of this size shows that the buffer is about to grow. */
    private static final int BURST_BYTES = 32 * 1024;

    /** The kernel grows a buffer by what is read in a round trip, so reads below a segment's size are not counted. */
    private static final int BULK_READ_BYTES = 1200;

    private static final int BYTES_BETWEEN_CHECKS = 64 * 1024;
    private static final int PAGE_BYTES = 4096;

    private final Channel channel;
    private final WriteBufferBudget budget;
    private final WriteBufferBudget.Account account;

    /** The receive buffer's size at the last check. */
    private int receiveBytes = INITIAL_RECEIVE_BYTES;

    /** The size that was set, or 0 while the kernel chooses. */
    private int fixedBytes;

    private int borrowed;
    private long sinceCheck;
    private int sendCharge;
    private int receiveCharge;
    private boolean released;

    /** {@code cut} closes the socket. */
    public SocketBuffers(Channel channel, WriteBufferBudget budget, Runnable cut) {
        this.channel = channel;
        this.budget = budget;
        this.account = budget.account(cut);
    }

    /** As much as the heap, but well short of the point at which the kernel squeezes every socket of the machine. */
    public static long limitOfThisProcess() {
        long heap = Runtime.getRuntime().maxMemory();
        try {
            String line =
                    Files.readAllLines(Path.of("/proc/sys/net/ipv4/tcp_mem")).get(0);
            long pressurePages = Long.parseLong(line.split("\\s+", -1)[1]);
            return Math.min(heap, pressurePages / 2 * PAGE_BYTES);
        } catch (IOException notShown) {
            return heap; // It is not Linux, or this is a container's network namespace.
        }
    }

    /** Names the client's connection that they are charged to, as in {@link WriteBufferBudget.Account#ownedBy}. */
    public SocketBuffers ownedBy(Object client) {
        account.ownedBy(client);
        return this;
    }

    /** So many bytes have been read from the socket, or are about to be spliced. */
    public void received(long bytes) {
        if (bytes < BULK_READ_BYTES) {
            return;
        }
        sinceCheck += bytes;
        if ((bytes >= BURST_BYTES || sinceCheck >= BYTES_BETWEEN_CHECKS) && !released && channel.isActive()) {
            sinceCheck = 0;
            coverGrowth(bytes >= BURST_BYTES);
        }
    }

    private void coverGrowth(boolean burst) {
        receiveBytes = Objects.requireNonNullElse(channel.config().getOption(ChannelOption.SO_RCVBUF), 0);
        long expected = burst || receiveBytes > INITIAL_RECEIVE_BYTES ? (long) receiveBytes * HEADROOM : receiveBytes;
        int more = (int) Math.min(expected, MAX_RECEIVE_BYTES) - INITIAL_RECEIVE_BYTES - borrowed;
        boolean covered = more <= 0 || budget.borrow(more);
        borrowed += covered ? Math.max(0, more) : 0;
        int allowed = INITIAL_RECEIVE_BYTES + borrowed;
        if (fixedBytes != allowed && (fixedBytes > 0 || !covered || receiveBytes > MAX_RECEIVE_BYTES)) {
            fixedBytes = allowed;
            channel.config().setOption(ChannelOption.SO_RCVBUF, allowed / 2); // Linux doubles it (socket(7)).
        }
    }

    /** A message has ended, and an empty buffer takes no memory however large it may become. */
    public void idle() {
        if (borrowed > 0) {
            budget.repay(borrowed);
            borrowed = 0;
        }
    }

    public void reading(boolean on) {
        receiveCharge = charge(receiveCharge, on ? 0 : Math.max(INITIAL_RECEIVE_BYTES, receiveBytes - borrowed));
    }

    public void writabilityChanged() {
        sendCharge = charge(sendCharge, channel.isWritable() ? 0 : UNSENT_BYTES);
    }

    private int charge(int before, int wanted) {
        int due = released ? 0 : wanted;
        if (due > before) {
            account.add(due - before);
        } else if (due < before) {
            account.remove(before - due);
        }
        return due;
    }

    /** The socket has closed. */
    public void release() {
        released = true;
        reading(true);
        writabilityChanged();
        idle();
    }
}
