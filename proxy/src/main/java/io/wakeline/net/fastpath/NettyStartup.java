package io.wakeline.net.fastpath;

import io.netty.channel.epoll.Epoll;

/** What must happen before Netty is first used. Loading this class loads none of Netty's. */
public final class NettyStartup {
    private NettyStartup() {}

    /** A system property that the user has set wins. */
    public static void setDefaults() {
        System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
        // Channel ids need not be unique beyond this process, and finding a MAC address is slow.
        System.getProperties().putIfAbsent("io.netty.machineId", "02:00:00:00:00:01");
    }

    public static void loadNativeLibrary() {
        Epoll.isAvailable();
    }
}
