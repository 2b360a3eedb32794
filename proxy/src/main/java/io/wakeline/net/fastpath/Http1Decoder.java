package io.wakeline.net.fastpath;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;
import io.wakeline.net.BodyFraming;
import io.wakeline.net.HeadLimits;
import java.util.ArrayList;
import java.util.List;

/** Netty's HTTP/1 parser, driven by an {@code Http1Reader} and not by a pipeline. */
public final class Http1Decoder extends HttpObjectDecoder {
    /** Stands for bytes that do not begin with a status line. */
    public static final class NoResponse extends DefaultHttpResponse {
        NoResponse() {
            super(HttpVersion.HTTP_1_1, HttpResponseStatus.BAD_GATEWAY);
        }
    }

    private static final HttpDecoderConfig OF_REQUESTS = HeadLimits.decoderConfig();

    /** {@link ResponseNormalizer} sees to what this lets through. */
    private static final HttpDecoderConfig OF_RESPONSES = HeadLimits.decoderConfig()
            .setStrictLineParsing(false)
            .setAllowDuplicateContentLengths(true)
            .setUseRfc9112TransferEncoding(false)
            .setHeadersFactory(DefaultHttpHeadersFactory.headersFactory().withValueValidation(false));

    private static final byte[] CHUNKED_HEAD =
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n".getBytes(US_ASCII);

    private final boolean requests;
    private BodyFraming framing = BodyFraming.NONE;
    private boolean headOnly;
    private HttpVersion responseVersion = HttpVersion.HTTP_1_1;

    // Fields are counted as they are parsed, because Netty repairs some ambiguous framing before we see it.
    private int fields;
    private int lengths;
    private int codings;

    public Http1Decoder(boolean requests) {
        super(requests ? OF_REQUESTS : OF_RESPONSES);
        this.requests = requests;
    }

    /** One for the rest of a response, from the start of a chunk on. Netty's gets there only by way of a head. */
    public static Http1Decoder inChunkedResponse(ChannelHandlerContext context) throws Exception {
        Http1Decoder decoder = new Http1Decoder(false);
        decoder.step(context, Unpooled.wrappedBuffer(CHUNKED_HEAD), new ArrayList<>(1), false);
        return decoder;
    }

    /** {@code headOnly} says that a response answers a HEAD. */
    public void step(ChannelHandlerContext context, ByteBuf in, List<Object> out, boolean headOnly) throws Exception {
        this.headOnly = headOnly;
        decode(context, in, out);
    }

    public BodyFraming framing() {
        return framing;
    }

    /** How many fields of the current head, or of its trailers, have been parsed. */
    public int fields() {
        return fields;
    }

    @Override
    protected boolean isDecodingRequest() {
        return requests;
    }

    @Override
    protected HttpMessage createMessage(String[] line) {
        resetCounts();
        if (requests) {
            return new DefaultHttpRequest(
                    version(line[2]), HttpMethod.valueOf(line[0]), line[1], headersFactory.newHeaders(), false);
        }
        int code = line[1].length() == 3 ? Integer.parseInt(line[1]) : 0;
        if (code < 100) {
            throw new IllegalArgumentException("invalid status line");
        }
        responseVersion = laterMinorVersion(line[0]) ? HttpVersion.HTTP_1_1 : version(line[0]);
        HttpResponseStatus status = HttpResponseStatus.valueOf(code, ResponseNormalizer.clean(line[2]));
        // 1.1 until the head is whole, since in HTTP/1.0 Netty takes the first of several lengths unchecked.
        return new DefaultHttpResponse(HttpVersion.HTTP_1_1, status, headersFactory);
    }

    /** RFC 9110, 2.5. */
    private static boolean laterMinorVersion(String text) {
        return text.length() == 8 && text.startsWith("HTTP/1.") && text.charAt(7) > '1' && text.charAt(7) <= '9';
    }

    private static HttpVersion version(String text) {
        return switch (text) {
            case "HTTP/1.1" -> HttpVersion.HTTP_1_1;
            case "HTTP/1.0" -> HttpVersion.HTTP_1_0;
            default -> throw new IllegalArgumentException("the version is neither HTTP/1.0 nor HTTP/1.1");
        };
    }

    @Override
    protected HttpMessage createInvalidMessage() {
        return requests ? new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/") : new NoResponse();
    }

    @Override
    protected AsciiString splitHeaderName(byte[] bytes, int start, int length) {
        if (!requests && fields == 0 && (bytes[start] == ' ' || bytes[start] == '\t')) {
            return count(ResponseNormalizer.INDENTED);
        }
        // In a response, Netty ends a name at a blank and skips whatever else comes before the colon, if there is one.
        int next = start + length;
        while (next < bytes.length && (bytes[next] == ' ' || bytes[next] == '\t')) {
            next++;
        }
        if (next == bytes.length || bytes[next] != ':') {
            throw new IllegalArgumentException("no colon follows a field's name");
        }
        return count(super.splitHeaderName(bytes, start, length));
    }

    private AsciiString count(AsciiString name) {
        if (++fields > HeadLimits.FIELDS) {
            throw new TooLongHttpHeaderException("more than " + HeadLimits.FIELDS + " fields");
        }
        if (HttpHeaderNames.CONTENT_LENGTH.contentEqualsIgnoreCase(name)) {
            lengths++;
        } else if (HttpHeaderNames.TRANSFER_ENCODING.contentEqualsIgnoreCase(name)) {
            codings++;
        }
        return name;
    }

    private void resetCounts() {
        fields = 0;
        lengths = 0;
        codings = 0;
    }

    /** RFC 9112, 6.1 and 6.3. */
    private BodyFraming requestFraming(HttpMessage head) {
        if (lengths + codings > 1 || (codings == 1 && head.protocolVersion().minorVersion() == 0)) {
            return BodyFraming.AMBIGUOUS;
        }
        if (codings == 0) {
            return lengths == 1 ? BodyFraming.LENGTH : BodyFraming.NONE;
        }
        String coding = head.headers().get(HttpHeaderNames.TRANSFER_ENCODING);
        boolean chunked = HttpHeaderValues.CHUNKED.contentEqualsIgnoreCase(coding);
        return chunked ? BodyFraming.CHUNKED : BodyFraming.UNKNOWN_CODING;
    }

    /** Called once a head is whole. Netty alone would give a body to some WebSocket drafts that declare none. */
    @Override
    protected boolean isContentAlwaysEmpty(HttpMessage head) {
        if (requests) {
            framing = requestFraming(head);
        } else {
            framing = ResponseNormalizer.frame(head.setProtocolVersion(responseVersion), codings);
            ResponseNormalizer.cleanFields(head.headers());
            if (framing == BodyFraming.CHUNKED) {
                clearContentLength();
            }
        }
        resetCounts(); // Trailers have a count of their own.
        if (head instanceof HttpResponse response) {
            int code = response.status().code();
            if (headOnly || code < 200 || code == 204 || code == 304) {
                framing = BodyFraming.LENGTH;
                return true;
            }
            return false;
        }
        return framing == BodyFraming.NONE;
    }
}
