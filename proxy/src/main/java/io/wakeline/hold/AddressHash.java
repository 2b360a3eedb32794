package io.wakeline.hold;

import java.net.InetAddress;

/** Hashes a client's address with a name. Interceptors of different versions must agree, so the result never changes. */
public final class AddressHash {
    private static final long FNV_OFFSET = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;

    private AddressHash() {}

    /** Evenly spread from 0 up to 1. */
    public static double of(InetAddress address, String name) {
        long hash = FNV_OFFSET;
        for (byte part : address.getAddress()) {
            hash = (hash ^ (part & 0xff)) * FNV_PRIME;
        }
        for (int i = 0; i < name.length(); i++) {
            hash = (hash ^ name.charAt(i)) * FNV_PRIME;
        }
        // SplitMix64's last step. FNV alone barely moves the high bits for names that differ only at the end.
        hash = (hash ^ (hash >>> 30)) * 0xbf58476d1ce4e5b9L;
        hash = (hash ^ (hash >>> 27)) * 0x94d049bb133111ebL;
        return ((hash ^ (hash >>> 31)) >>> 11) * 0x1p-53;
    }
}
