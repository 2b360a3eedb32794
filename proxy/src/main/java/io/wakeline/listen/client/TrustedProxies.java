package io.wakeline.listen.client;

import io.netty.util.NetUtil;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;

/** The peers whose forwarding headers are believed. */
public final class TrustedProxies {
    public static final String LOOPBACK = "127.0.0.0/8,::1";

    private record Range(BigInteger prefix, int bytes, int bits) {
        boolean has(BigInteger address, int size) {
            return size == bytes && address.xor(prefix).bitLength() <= 8 * bytes - bits;
        }
    }

    private final List<Range> ranges;

    private TrustedProxies(List<Range> ranges) {
        this.ranges = ranges;
    }

    /** Reads comma-separated addresses and CIDR ranges, or {@code none}. Throws with a message for the user. */
    public static TrustedProxies parse(String text) {
        return new TrustedProxies(Stream.of(text.split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty() && !item.equalsIgnoreCase("none"))
                .map(TrustedProxies::range)
                .toList());
    }

    private static Range range(String text) {
        String[] parts = text.split("/", 2);
        byte[] prefix = NetUtil.createByteArrayFromIpAddressString(parts[0]);
        if (prefix != null && (parts.length == 1 || parts[1].matches("[0-9]{1,3}"))) {
            int bits = parts.length == 1 ? 8 * prefix.length : Integer.parseInt(parts[1]);
            if (bits <= 8 * prefix.length) {
                return new Range(new BigInteger(1, prefix), prefix.length, bits);
            }
        }
        throw new IllegalArgumentException("'" + text + "' is not an IP address or a range such as 10.0.0.0/8");
    }

    public boolean trusts(InetAddress peer) {
        byte[] address = peer.getAddress();
        BigInteger number = new BigInteger(1, address);
        for (Range range : ranges) {
            if (range.has(number, address.length)) {
                return true;
            }
        }
        return false;
    }
}
