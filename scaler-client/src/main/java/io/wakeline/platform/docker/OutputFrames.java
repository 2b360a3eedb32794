package io.wakeline.platform.docker;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.parsetools.RecordParser;
import io.wakeline.platform.instance.OutputLines;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/**
 * Reads a container's output into lines that are safe to log. Without a terminal it comes in frames, whose header of
 * eight bytes ends with the length.
 */
final class OutputFrames {
    private static final int HEADER_BYTES = 8;

    /** Engines send 32 KiB at most. */
    private static final int MOST_FRAME_BYTES = 1 << 20;

    private final RecordParser frames = RecordParser.newFixed(HEADER_BYTES);
    private final HttpClientResponse response;
    private final Consumer<String> lines;
    private boolean inBody;

    private OutputFrames(HttpClientResponse response, Consumer<String> lines) {
        this.response = response;
        this.lines = lines;
    }

    /** Completes at the end of the output. */
    static Future<Void> read(HttpClientResponse response, boolean tty, Consumer<String> lines) {
        OutputFrames reader = new OutputFrames(response, lines);
        reader.frames.handler(reader::onRecord);
        response.handler(tty ? reader::emit : reader.frames);
        response.exceptionHandler(reportedByEnd -> {});
        return response.end();
    }

    private void onRecord(Buffer bytes) {
        if (inBody) {
            emit(bytes);
            inBody = false;
            frames.fixedSizeMode(HEADER_BYTES);
            return;
        }
        long length = bytes.getUnsignedInt(4);
        if (length > MOST_FRAME_BYTES) {
            frames.pause();
            response.request().connection().close();
        } else if (length > 0) {
            inBody = true;
            frames.fixedSizeMode((int) length);
        }
    }

    private void emit(Buffer text) {
        try {
            OutputLines.read(new ByteArrayInputStream(text.getBytes()), lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
