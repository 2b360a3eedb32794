package io.wakeline.settings.value;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and shows an address to listen on: {@code PORT} on loopback, {@code :PORT} on all, or {@code HOST:PORT}. */
public final class ListenAddress {
    private static final Pattern ADDRESS = Pattern.compile("(?:(\\[[^\\]]{1,60}]|[^:]{0,253}):)?([0-9]{1,5})");

    private ListenAddress() {}

    /** Looks a host's name up, and so may block. */
    public static InetSocketAddress parse(String text) {
        Matcher parts = ADDRESS.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
            throw new IllegalArgumentException(
                    ErrorMessages.quote(text) + " is not HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080");
        }
        int port = Integer.parseInt(parts.group(2));
        String host = Objects.requireNonNullElse(parts.group(1), "127.0.0.1");
        InetSocketAddress address = host.isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host " + ErrorMessages.quote(host) + " is unknown");
        }
        return address;
    }

    public static String show(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    /** Whether it takes the place of an app that listens on this port, on loopback. */
    public static boolean coversLoopback(InetSocketAddress address, int port) {
        InetAddress host = address.getAddress();
        return address.getPort() == port && (host.isAnyLocalAddress() || host.equals(InetAddress.getLoopbackAddress()));
    }
}
