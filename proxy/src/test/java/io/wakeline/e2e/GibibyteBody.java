package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/** A body of 1 GiB in which no two blocks are alike. An app sends it for a GET, and sums up what a POST brings. */
final class GibibyteBody {
    static final String PATH = "/gibibyte";
    static final long BYTES = 1 << 30;

    private static final int BLOCK_BYTES = 256 * 1024;

    private GibibyteBody() {}

    /** Returns the checksum. */
    static long write(OutputStream out, boolean chunked) throws IOException {
        byte[] block = new byte[BLOCK_BYTES];
        new Random(1).nextBytes(block);
        CRC32 sum = new CRC32();
        for (int i = 0; i < BYTES / BLOCK_BYTES; i++) {
            ByteBuffer.wrap(block).putInt(i);
            sum.update(block);
            write(out, chunked ? Integer.toHexString(BLOCK_BYTES) + "\r\n" : "");
            out.write(block);
            write(out, chunked ? "\r\n" : "");
        }
        write(out, chunked ? "0\r\n\r\n" : "");
        return sum.getValue();
    }

    static long checksum(Message head, InputStream in) throws IOException {
        CRC32 sum = new CRC32();
        head.copyBody(in, new CheckedOutputStream(OutputStream.nullOutputStream(), sum));
        return sum.getValue();
    }

    static void serve(Message head, InputStream in, OutputStream out) throws IOException {
        if (head.firstLine().startsWith("GET ")) {
            write(out, "HTTP/1.1 200 OK\r\nContent-Length: " + BYTES + "\r\n\r\n");
            write(out, false);
        } else {
            write(out, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nX-Sum: " + checksum(head, in) + "\r\n\r\n");
        }
    }

    private static void write(OutputStream out, String text) throws IOException {
        out.write(text.getBytes(ISO_8859_1));
    }
}
