package io.wakeline.platform.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * The little of HTTP/2 that a probe needs: one request on a new connection, and the status of its answer. The status
 * is the first field of the first header block (RFC 9113, 8.3), so no compression state is ever needed.
 */
final class Http2Probe {
    private static final byte[] PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII);
    private static final int DATA = 0;
    private static final int HEADERS = 1;
    private static final int RST_STREAM = 3;
    private static final int SETTINGS = 4;
    private static final int GOAWAY = 7;
    private static final int END_STREAM = 1;
    private static final int ACK = 1;
    private static final int END_HEADERS = 4;
    private static final int PADDED = 8;
    private static final int PRIORITY = 32;
    private static final int REFUSED_STREAM = 7;
    private static final int LONGEST_FRAME = 16_384;
    private static final int STREAM = 1;

    /** Entries 8 to 14 of the static table (RFC 7541, appendix A). */
    private static final List<Integer> INDEXED_STATUSES = List.of(200, 204, 206, 304, 400, 404, 500);

    /** gRPC messages: an empty HealthCheckRequest, which asks about the whole server, and the answer SERVING. */
    private static final byte[] HEALTH_REQUEST = {0, 0, 0, 0, 0};

    private static final byte[] SERVING = {0, 0, 0, 0, 2, 8, 1};

    private record Frame(int type, int flags, int stream, ByteBuffer payload) {
        boolean endsStream() {
            return (flags & END_STREAM) != 0;
        }
    }

    private final DataInputStream in;
    private final OutputStream out;

    Http2Probe(InputStream in, OutputStream out) {
        this.in = new DataInputStream(in);
        this.out = new BufferedOutputStream(out);
    }

    /** The status of the answer. A gRPC health check counts as 200 when it says SERVING, and else as 503. */
    int ask(ReadinessRule rule, int port) throws IOException {
        boolean health = rule.isGrpcHealthCheck();
        out.write(PREFACE);
        write(SETTINGS, 0, 0, new byte[0]);
        write(HEADERS, END_HEADERS | (health ? 0 : END_STREAM), STREAM, head(rule, port));
        if (health) {
            write(DATA, END_STREAM, STREAM, HEALTH_REQUEST);
        }
        out.flush();
        try {
            return health ? readHealth() : readStatus();
        } catch (BufferUnderflowException | IllegalArgumentException | IndexOutOfBoundsException malformed) {
            return ProbeCall.NO_ANSWER;
        }
    }

    /** Ends the connection in the way that apps do not log. */
    void leave() throws IOException {
        write(GOAWAY, 0, 0, new byte[8]);
        out.flush();
    }

    private int readStatus() throws IOException {
        while (true) {
            Frame frame = next();
            if (frame.type() == RST_STREAM) {
                return frame.payload().getInt() == REFUSED_STREAM ? 503 : ProbeCall.RESET;
            }
            int status = frame.type() == HEADERS ? status(frame.payload()) : 0;
            if (status >= 200) {
                return status;
            }
        }
    }

    private int readHealth() throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        Frame frame;
        do {
            frame = next();
            if (frame.type() == DATA) {
                byte[] data = new byte[frame.payload().remaining()];
                frame.payload().get(data);
                body.writeBytes(data);
            }
        } while (frame.type() != RST_STREAM && !frame.endsStream() && body.size() <= SERVING.length);
        return Arrays.equals(body.toByteArray(), SERVING) ? 200 : 503;
    }

    /** The next frame of the probe's stream, without its padding and priority. */
    private Frame next() throws IOException {
        while (true) {
            int lengthAndType = in.readInt();
            if (lengthAndType >>> 8 > LONGEST_FRAME) {
                throw new ProtocolException("Not HTTP/2");
            }
            ByteBuffer payload = ByteBuffer.allocate(lengthAndType >>> 8);
            Frame frame = new Frame(lengthAndType & 0xff, in.readUnsignedByte(), in.readInt(), payload);
            in.readFully(payload.array());
            if (frame.type() == SETTINGS && (frame.flags() & ACK) == 0) {
                write(SETTINGS, ACK, 0, new byte[0]);
                out.flush();
            } else if (frame.type() == GOAWAY && payload.getInt() < STREAM) {
                throw new EOFException("The app will not answer on this connection");
            } else if (frame.stream() == STREAM && frame.type() <= RST_STREAM) {
                int padding = (frame.flags() & PADDED) == 0 ? 0 : payload.get() & 0xff;
                payload.position(payload.position() + ((frame.flags() & PRIORITY) == 0 ? 0 : 5));
                payload.limit(payload.limit() - padding);
                return frame;
            }
        }
    }

    private void write(int type, int flags, int stream, byte[] payload) throws IOException {
        out.write(ByteBuffer.allocate(9)
                .putInt(payload.length << 8 | type)
                .put((byte) flags)
                .putInt(stream)
                .array());
        out.write(payload);
    }

    private static byte[] head(ReadinessRule rule, int port) {
        ByteArrayOutputStream block = new ByteArrayOutputStream();
        field(block, ":method", rule.isGrpcHealthCheck() ? "POST" : "GET");
        field(block, ":scheme", "http");
        field(block, ":authority", rule.host(port));
        field(block, ":path", rule.target());
        field(block, "user-agent", ReadinessRule.USER_AGENT);
        if (rule.isGrpcHealthCheck()) {
            field(block, "content-type", "application/grpc");
            field(block, "te", "trailers");
        }
        return block.toByteArray();
    }

    // A literal that is not indexed (RFC 7541, 6.2.2), with lengths as in 5.1.
    private static void field(ByteArrayOutputStream block, String name, String value) {
        block.write(0);
        for (String text : List.of(name, value)) {
            block.write(Math.min(text.length(), 127));
            for (int rest = text.length() - 127; rest >= 0; rest = rest < 128 ? -1 : rest >> 7) {
                block.write(rest < 128 ? rest : rest | 128);
            }
            block.writeBytes(text.getBytes(US_ASCII));
        }
    }

    private static int status(ByteBuffer block) {
        int first = block.get() & 0xff;
        while (first >> 5 == 1) { // A new size for the table (6.3).
            boolean more = (first & 31) == 31;
            while (more) {
                more = block.get() < 0;
            }
            first = block.get() & 0xff;
        }
        if (first >= 128) {
            return INDEXED_STATUSES.get(first - 128 - 8);
        }
        if ((first & (first >= 64 ? 63 : 15)) == 0) { // The name is spelled out.
            int length = block.get() & 127;
            block.position(block.position() + length);
        }
        int length = block.get();
        byte[] value = new byte[length & 127];
        block.get(value);
        return length < 0 ? huffmanDigits(value) : Integer.parseInt(new String(value, US_ASCII));
    }

    // In appendix B, 0 to 2 are five bits that hold the digit, and 3 to 9 are the six-bit codes 25 to 31.
    private static int huffmanDigits(byte[] code) {
        int bits = ByteBuffer.wrap(Arrays.copyOf(code, Integer.BYTES)).getInt();
        int number = 0;
        for (int i = 0; i < 3; i++) {
            boolean small = bits >>> 27 <= 2;
            number = number * 10 + (small ? bits >>> 27 : (bits >>> 26) - 22);
            bits <<= small ? 5 : 6;
        }
        return number;
    }
}
