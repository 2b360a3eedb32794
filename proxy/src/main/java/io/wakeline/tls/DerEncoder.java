package io.wakeline.tls;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;

/** The little of DER (X.690) that it takes to repackage a key. The JDK does the parsing. */
final class DerEncoder {
    static final int INTEGER = 0x02;
    static final int OCTET_STRING = 0x04;
    static final int SEQUENCE = 0x30;

    private DerEncoder() {}

    static byte[] of(int tag, byte[]... parts) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        Stream.of(parts).forEach(content::writeBytes);
        int length = content.size();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length < 0x80) {
            out.write(length);
        } else {
            int digits = Integer.BYTES - Integer.numberOfLeadingZeros(length) / Byte.SIZE;
            out.write(0x80 | digits);
            out.write(ByteBuffer.allocate(Integer.BYTES).putInt(length).array(), Integer.BYTES - digits, digits);
        }
        out.writeBytes(content.toByteArray());
        return out.toByteArray();
    }

    /** The first member of a well-formed sequence, with its tag and length. */
    static byte[] firstMember(byte[] sequence) {
        int start = contentStart(sequence, 0);
        int content = contentStart(sequence, start);
        int length = sequence[start + 1] >= 0
                ? sequence[start + 1]
                : new BigInteger(1, sequence, start + 2, content - start - 2).intValueExact();
        return Arrays.copyOfRange(sequence, start, content + length);
    }

    private static int contentStart(byte[] bytes, int value) {
        return value + 2 + (bytes[value + 1] < 0 ? bytes[value + 1] & 0x7f : 0);
    }
}
