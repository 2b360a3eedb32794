package io.wakeline.net;

import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http2.Http2Headers;
import java.util.Map;

/** How large a message's head may be, in either direction and on every protocol. */
public final class HeadLimits {
    public static final int LINE_BYTES = 16 * 1024;
    public static final int HEADER_BYTES = 64 * 1024;
    public static final int FIELDS = 200;

    /** A parsed head takes about this much more than its bytes for each field: an entry, a name and a value. */
    public static final int FIELD_OVERHEAD_BYTES = 128;

    private HeadLimits() {}

    /** About how much memory these fields take. */
    public static int memoryOf(Http2Headers fields) {
        int size = 0;
        for (Map.Entry<CharSequence, CharSequence> field : fields) {
            size += FIELD_OVERHEAD_BYTES
                    + field.getKey().length()
                    + field.getValue().length();
        }
        return size;
    }

    public static HttpDecoderConfig decoderConfig() {
        return new HttpDecoderConfig()
                .setMaxInitialLineLength(LINE_BYTES)
                .setMaxHeaderSize(HEADER_BYTES)
                .setMaxChunkSize(Integer.MAX_VALUE);
    }
}
