package io.wakeline.net;

import io.netty.handler.codec.http.HttpDecoderConfig;

/** How large a message's head may be, in either direction and on every protocol. */
public final class HeadLimits {
    public static final int LINE_BYTES = 16 * 1024;
    public static final int HEADER_BYTES = 64 * 1024;
    public static final int FIELDS = 200;

    /** A parsed head takes about this much more than its bytes for each field: an entry, a name and a value. */
    public static final int FIELD_OVERHEAD_BYTES = 128;

    private HeadLimits() {}

    public static HttpDecoderConfig decoderConfig() {
        return new HttpDecoderConfig()
                .setMaxInitialLineLength(LINE_BYTES)
                .setMaxHeaderSize(HEADER_BYTES)
                .setMaxChunkSize(Integer.MAX_VALUE);
    }
}
