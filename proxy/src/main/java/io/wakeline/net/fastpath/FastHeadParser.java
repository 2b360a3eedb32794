package io.wakeline.net.fastpath;

import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpHeadersFactory;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.FastThreadLocal;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.HeadLimits;
import org.jspecify.annotations.Nullable;

/**
 * Parses the usual HTTP/1.1 head in one pass: one that has arrived whole, is short, is strictly spelled ASCII, and says
 * how long its body is. It refuses nothing and consumes nothing. Any other head gives null and is left to {@link
 * Http1Decoder}, with which this must agree on all that it takes.
 *
 * <p>Each is used once, before its thread makes the next.
 */
public final class FastHeadParser {
    static final int MAX_BYTES = 8192;

    /** The most that cannot overflow a long. */
    private static final int LENGTH_DIGITS = 18;

    // Kinds of byte, as bits.
    private static final int DIGIT = 1;
    private static final int TOKEN = 2;
    private static final int VISIBLE = 4;
    private static final int TEXT = 8;
    private static final byte[] KINDS = kinds();

    private static final HttpHeadersFactory NO_VALIDATION =
            DefaultHttpHeadersFactory.headersFactory().withValidation(false);

    private static final FastThreadLocal<byte[]> SCRATCH = new FastThreadLocal<>() {
        @Override
        protected byte[] initialValue() {
            return new byte[MAX_BYTES + 1];
        }
    };

    /** The input and then a zero, which nothing matches. So no scan reaches what an earlier head has left here. */
    private final byte[] bytes = SCRATCH.get();

    private final HttpHeaders headers = NO_VALIDATION.newHeaders();
    private BodyFraming framing = BodyFraming.NONE;
    private long bodyLength;
    private int runStart;
    private int at;

    public FastHeadParser(ByteBuf in) {
        int size = Math.min(in.readableBytes(), MAX_BYTES);
        in.getBytes(in.readerIndex(), bytes, 0, size);
        bytes[size] = 0;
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
        if (run(TOKEN) == 0) {
            return null;
        }
        HttpMethod method = HttpMethod.valueOf(string());
        if (!skip(' ') || run(VISIBLE) == 0) {
            return null;
        }
        String target = string();
        return skip(" HTTP/1.1") && endOfLine() && fields(true)
                ? new DefaultHttpRequest(HTTP_1_1, method, target, headers, false)
                : null;
    }

    public @Nullable HttpMessage response(boolean headOnly) {
        int code = skip("HTTP/1.1 ") && run(DIGIT) == 3 ? (int) number() : 0;
        if (code < 200 || !skip(' ') || !phrase()) {
            return null;
        }
        HttpResponseStatus status = HttpResponseStatus.valueOf(code, string());
        if (!endOfLine() || !fields(false)) {
            return null;
        }
        if (headOnly || code == 204 || code == 304) {
            framing = BodyFraming.LENGTH;
            bodyLength = 0;
        }
        return framing == BodyFraming.LENGTH ? new DefaultHttpResponse(HTTP_1_1, status, headers) : null;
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

    private boolean fields(boolean mayBeHeld) {
        while (run(TOKEN) > 0) {
            AsciiString name = ascii();
            if (headers.size() == HeadLimits.FIELDS || !skip(':') || !valueOf(name)) {
                return false;
            }
            // Bytes are quicker to write, but keep a second copy once they have been read as text.
            headers.add(name, mayBeHeld ? string() : ascii());
            if (!endOfLine()) {
                return false;
            }
        }
        return endOfLine();
    }

    private boolean valueOf(AsciiString name) {
        if (!HttpHeaderNames.CONTENT_LENGTH.contentEqualsIgnoreCase(name)) {
            return !HttpHeaderNames.TRANSFER_ENCODING.contentEqualsIgnoreCase(name) && phrase();
        }
        skipBlanks();
        int digits = run(DIGIT);
        if (digits == 0 || digits > LENGTH_DIGITS || framing != BodyFraming.NONE) {
            return false;
        }
        framing = BodyFraming.LENGTH;
        bodyLength = number();
        return true;
    }

    /** Runs over text that may be empty, and must not end in a blank. */
    private boolean phrase() {
        skipBlanks();
        return run(TEXT) == 0 || bytes[at - 1] != ' ';
    }

    /** Passes all the bytes of a kind, and returns how many there were. The next three read them. */
    private int run(int kind) {
        int end = at;
        while ((KINDS[bytes[end] & 0xff] & kind) != 0) {
            end++;
        }
        runStart = at;
        at = end;
        return end - runStart;
    }

    private AsciiString ascii() {
        return new AsciiString(bytes, runStart, at - runStart, true);
    }

    private String string() {
        return new String(bytes, runStart, at - runStart, ISO_8859_1);
    }

    private long number() {
        long number = 0;
        for (int i = runStart; i < at; i++) {
            number = 10 * number + (bytes[i] - '0');
        }
        return number;
    }

    private void skipBlanks() {
        while (bytes[at] == ' ') {
            at++;
        }
    }

    private boolean endOfLine() {
        return skip('\r') && skip('\n');
    }

    private boolean skip(String wanted) {
        for (int i = 0; i < wanted.length(); i++) {
            if (!skip(wanted.charAt(i))) {
                return false;
            }
        }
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
