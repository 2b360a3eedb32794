package io.wakeline.net.fastpath;

import io.netty.channel.Channel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.unix.Socket;
import java.io.IOException;

/** Finds peers that have vanished, on epoll. Elsewhere the system's own keep-alive times apply. */
public final class TcpKeepAlive {
    private static final int IDLE_SECONDS = 60;
    private static final int INTERVAL_SECONDS = 10;
    private static final int PROBES = 6;

    private TcpKeepAlive() {}

    /** Two minutes in place of Linux's two hours, for which a laptop that was shut would keep an app awake. */
    public static void shorten(Channel channel) {
        if (channel instanceof EpollSocketChannel epoll && channel.isOpen()) {
            epoll.config()
                    .setTcpKeepIdle(IDLE_SECONDS)
                    .setTcpKeepIntvl(INTERVAL_SECONDS)
                    .setTcpKeepCnt(PROBES);
        }
    }

    /** Whether the connection was reset or has timed out. Once its input has ended, Netty reports neither. */
    public static boolean failed(Channel channel) {
        try {
            return channel instanceof EpollSocketChannel epoll
                    && epoll.fd() instanceof Socket socket
                    && socket.getSoError() != 0;
        } catch (IOException closed) {
            return true;
        }
    }
}
