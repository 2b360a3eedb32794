package io.wakeline.platform.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Linux's list of listening sockets, which tells that a port is open without the app noticing. MySQL logs each
 * connection that is dropped before its handshake, and blocks a host after too many.
 */
final class ListeningSockets {
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    // The row's number, the local address and port, the remote ones, and the state, where 0A is LISTEN.
    private static final Pattern LISTENER = Pattern.compile(" *\\d+: (\\p{XDigit}+):(\\p{XDigit}{4}) \\S+ 0A ");

    private ListeningSockets() {}

    /** False proves nothing: there may be no list, or a firewall rule may forward the port. */
    static boolean include(InetSocketAddress address) {
        return TABLES.stream().anyMatch(table -> includes(table, address));
    }

    private static boolean includes(Path table, InetSocketAddress address) {
        try (BufferedReader rows = Files.newBufferedReader(table, US_ASCII)) {
            rows.readLine(); // The heading.
            for (String row = rows.readLine(); row != null; row = rows.readLine()) {
                Matcher listener = LISTENER.matcher(row);
                if (!listener.lookingAt()) {
                    // Listeners come first, and a busy machine has 100,000 rows of connections after them.
                    return false;
                }
                if (HexFormat.fromHexDigits(listener.group(2)) == address.getPort()
                        && serves(parse(listener.group(1)), address.getAddress())) {
                    return true;
                }
            }
            return false;
        } catch (IOException noSuchList) {
            return false;
        }
    }

    private static boolean serves(InetAddress bound, InetAddress wanted) {
        return bound.equals(wanted)
                || (bound.isAnyLocalAddress() && (bound instanceof Inet6Address || wanted instanceof Inet4Address));
    }

    /** The kernel prints each four bytes as a number of the machine's own byte order. */
    private static InetAddress parse(String hex) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
        for (int at = 0; at + 8 <= hex.length(); at += 8) {
            bytes.putInt(HexFormat.fromHexDigits(hex, at, at + 8));
        }
        return InetAddress.getByAddress(bytes.array());
    }
}
