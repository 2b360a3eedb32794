package io.wakeline.net.fastpath;

import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.FastThreadLocal;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.HeadLimits;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Parses the usual HTTP/1.1 head in one pass: one that has arrived whole, is short, is strictly spelled ASCII, and says
 * how its body ends. It refuses nothing and consumes nothing. Any other head gives null and is left to {@link
 * Http1Decoder}, with which this must agree on all that it takes.
 */
public final class FastHeadParser {
    static final int MAX_BYTES = 8192;

    /** The most that cannot overflow a long. */
    private static final int LENGTH_DIGITS = 18;

    private static final byte[] GET = "GET ".getBytes(US_ASCII);
    private static final byte[] END_OF_REQUEST_LINE = " HTTP/1.1\r\n".getBytes(US_ASCII);
    private static final byte[] VERSION = "HTTP/1.1 ".getBytes(US_ASCII);
    private static final byte[] OK = "HTTP/1.1 200 OK\r\n".getBytes(US_ASCII);
    private static final byte[] CONTENT_LENGTH = "content-length".getBytes(US_ASCII);
    private static final byte[] TRANSFER_ENCODING = "transfer-encoding".getBytes(US_ASCII);
    private static final byte[] CHUNKED = "chunked".getBytes(US_ASCII);

    // Kinds of byte, as bits.
    private static final int DIGIT = 1;
    private static final int TOKEN = 2;
    private static final int VISIBLE = 4;
    private static final int TEXT = 8;
    private static final byte[] KINDS = kinds();

    private static final FastThreadLocal<FastHeadParser> OF_THREAD = new FastThreadLocal<>() {
        @Override
        protected FastHeadParser initialValue() {
            return new FastHeadParser();
        }
    };

    /** The input and then a zero, which nothing matches. So no scan reaches what an earlier head has left here. */
    private final byte[] bytes = new byte[MAX_BYTES + 1];

    /** As {@link FlatHeaders} has them. */
    private final int[] lengths = new int[2 * HeadLimits.FIELDS];

    private BodyFraming framing = BodyFraming.NONE;
    private long bodyLength;
    private int runStart;
    private int at;

    private FastHeadParser() {}

    /** The thread's parser, set to this input. What it said of the last one is gone. */
    public static FastHeadParser of(ByteBuf in) {
        FastHeadParser parser = OF_THREAD.get();
        int size = Math.min(in.readableBytes(), MAX_BYTES);
        in.getBytes(in.readerIndex(), parser.bytes, 0, size);
        parser.bytes[size] = 0;
        parser.framing = BodyFraming.NONE;
        parser.bodyLength = 0;
        parser.at = 0;
        return parser;
    }

    private static byte[] kinds() {
        byte[] kinds = new byte[256];
        for (char c = ' '; c <= '~'; c++) {
            boolean token = Character.isLetterOrDigit(c) || "!#$%&'*+-.^_`|~".indexOf(c) >= 0; // RFC 9110, 5.6.2
            kinds[c] =
                    (byte) ((Character.isDigit(c) ? DIGIT : 0) | (token ? TOKEN : 0) | (c > ' ' ? VISIBLE : 0) | TEXT);
        }
        return kinds;
    }

    public @Nullable HttpMessage request() {
        HttpMethod method = skip(GET) ? HttpMethod.GET : otherMethod();
        if (method == null || run(VISIBLE) == 0) {
            return null;
        }
        String target = string();
        HttpHeaders headers = skip(END_OF_REQUEST_LINE) ? fields() : null;
        return headers == null || framing == BodyFraming.CHUNKED
                ? null
                : new DefaultHttpRequest(HTTP_1_1, method, target, headers, false);
    }

    private @Nullable HttpMethod otherMethod() {
        HttpMethod method = run(TOKEN) == 0 ? null : HttpMethod.valueOf(string());
        return skip(' ') ? method : null;
    }

    public @Nullable HttpMessage response(boolean headOnly) {
        HttpResponseStatus status = skip(OK) ? HttpResponseStatus.OK : otherStatus();
        HttpHeaders headers = status == null ? null : fields();
        if (status == null || headers == null) {
            return null;
        }
        if (headOnly || status.code() == 204 || status.code() == 304) {
            if (framing == BodyFraming.CHUNKED) {
                return null; // Netty removes the field.
            }
            framing = BodyFraming.LENGTH;
            bodyLength = 0;
        }
        return framing == BodyFraming.NONE ? null : new DefaultHttpResponse(HTTP_1_1, status, headers);
    }

    private @Nullable HttpResponseStatus otherStatus() {
        int code = skip(VERSION) && run(DIGIT) == 3 ? (int) number() : 0;
        if (code < 200 || !skip(' ') || !phrase()) {
            return null;
        }
        HttpResponseStatus status = HttpResponseStatus.valueOf(code, string());
        return endOfLine() ? status : null;
    }

    /** How many bytes the head has. */
    public int size() {
        return at;
    }

    public BodyFraming framing() {
        return framing;
    }

    public long bodyLength() {
        return bodyLength;
    }

    /** Only lines that are spelled as Wakeline would write them are taken, since they are passed on as they are. */
    private @Nullable HttpHeaders fields() {
        int first = at;
        int used = 0;
        long names = 0;
        for (int name; (name = run(TOKEN)) > 0; ) {
            int start = runStart;
            if (used == lengths.length || !skip(':') || !skip(' ') || !value(start, name) || !endOfLine()) {
                return null;
            }
            lengths[used++] = name;
            lengths[used++] = at - start;
            names |= FlatHeaders.bit(bytes[start], name);
        }
        int last = at;
        return endOfLine()
                ? new FlatHeaders(Arrays.copyOfRange(bytes, first, last), Arrays.copyOf(lengths, used), names)
                : null;
    }

    private boolean value(int name, int nameLength) {
        if (isName(name, nameLength, CONTENT_LENGTH)) {
            int digits = run(DIGIT);
            bodyLength = number();
            return digits > 0 && digits <= LENGTH_DIGITS && frame(BodyFraming.LENGTH);
        }
        return isName(name, nameLength, TRANSFER_ENCODING) ? skip(CHUNKED) && frame(BodyFraming.CHUNKED) : phrase();
    }

    /** Returns false if another field has framed the body already. */
    private boolean frame(BodyFraming found) {
        boolean first = framing == BodyFraming.NONE;
        framing = found;
        return first;
    }

    /** Of the bytes of a token, only a letter's two cases have that letter's lower case with this bit set. */
    private boolean isName(int start, int length, byte[] lowerCase) {
        if (length != lowerCase.length) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if ((bytes[start + i] | 0x20) != lowerCase[i]) {
                return false;
            }
        }
        return true;
    }

    /** Runs over text that may be empty, and must neither begin nor end with a blank. */
    private boolean phrase() {
        return run(TEXT) == 0 || (bytes[runStart] != ' ' && bytes[at - 1] != ' ');
    }

    /** Passes all the bytes of a kind, and returns how many there were. The next two read them. */
    private int run(int kind) {
        int end = at;
        while ((KINDS[bytes[end] & 0xff] & kind) != 0) {
            end++;
        }
        runStart = at;
        at = end;
        return end - runStart;
    }

    @SuppressWarnings("deprecation") // With a high byte of zero this is Latin-1, and needs no decoder.
    private String string() {
        return new String(bytes, 0, runStart, at - runStart);
    }

    private long number() {
        long number = 0;
        for (int i = runStart; i < at; i++) {
            number = 10 * number + (bytes[i] - '0');
        }
        return number;
    }

    private boolean endOfLine() {
        return skip('\r') && skip('\n');
    }

    /** Passes all of it or nothing. */
    private boolean skip(byte[] wanted) {
        for (int i = 0; i < wanted.length; i++) {
            if (bytes[at + i] != wanted[i]) {
                return false;
            }
        }
        at += wanted.length;
        return true;
    }

    private boolean skip(char wanted) {
        if (bytes[at] != wanted) {
            return false;
        }
        at++;
        return true;
    }
}
