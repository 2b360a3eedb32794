package io.wakeline.warmup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * The requests and responses of a warm-up. A branch that they never take is left out of the compiled code, which is
 * then made again under load, so they vary as real ones do. Each is one small packet, and ends with an empty line.
 */
final class WarmUpMessages {
    static final String HOST = "warm-up.invalid";

    static final List<ByteBuffer> REQUESTS = List.of(
            message("GET / HTTP/1.1", "Host: " + HOST + ":8080", ""),
            message("GET /a?b=c HTTP/1.1", "Host: 127.0.0.1:8080", "User-Agent: wakeline", "Accept: */*", ""),
            message(
                    "GET /page HTTP/1.1",
                    "Host: " + HOST,
                    "Connection: keep-alive",
                    "Upgrade-Insecure-Requests: 1",
                    "User-Agent: Mozilla/5.0 (compatible; Wakeline)",
                    "Accept: text/html,*/*;q=0.8",
                    "Sec-Fetch-Mode: navigate",
                    "Sec-Fetch-Dest: document",
                    "Referer: /",
                    "Accept-Encoding: gzip, br",
                    "Accept-Language: en",
                    "Cookie: a=b; c=d",
                    ""),
            message(
                    "GET /api/items HTTP/1.1",
                    "host: " + HOST,
                    "authorization: Bearer none",
                    "X-Forwarded-For: 127.0.0.1",
                    "X-Forwarded-Proto: https",
                    "X-Forwarded-Host: " + HOST,
                    "X-Real-IP: 127.0.0.1",
                    "X-Request-Id: 1",
                    ""),
            message(
                    "POST /api/items HTTP/1.1",
                    "Host: " + HOST,
                    "Content-Type: application/json",
                    "Content-Length: 6",
                    "",
                    "{}",
                    ""));

    static final ByteBuffer LAST_REQUEST = message("GET / HTTP/1.1", "Host: " + HOST, "Connection: close", "");

    static final List<ByteBuffer> RESPONSES = List.of(
            message(
                    "HTTP/1.1 200 OK",
                    "Server: wakeline",
                    "Date: Thu, 01 Jan 1970 00:00:00 GMT",
                    "Content-Type: text/plain",
                    "Content-Length: 6",
                    "Connection: keep-alive",
                    "",
                    "ok",
                    ""),
            message(
                    "HTTP/1.1 200 OK",
                    "content-type: application/json",
                    "content-length: 2004",
                    "",
                    " ".repeat(2000),
                    ""),
            message(
                    "HTTP/1.1 200 OK",
                    "Content-Type: text/html",
                    "Transfer-Encoding: chunked",
                    "Connection: keep-alive",
                    "Cache-Control: no-cache",
                    "",
                    "3e8",
                    " ".repeat(1000),
                    "0",
                    ""),
            message("HTTP/1.1 304 Not Modified", "ETag: \"1\"", "Keep-Alive: timeout=5", ""));

    static final ByteBuffer LAST_RESPONSE = message("HTTP/1.1 204 No Content", "Connection: close", "");

    private static final int EMPTY_LINE = 0x0d0a0d0a;

    private WarmUpMessages() {}

    /** Whether what has just been read into the buffer ends a message. */
    static boolean ends(ByteBuffer read) {
        return read.position() >= Integer.BYTES && read.getInt(read.position() - Integer.BYTES) == EMPTY_LINE;
    }

    private static ByteBuffer message(String... lines) {
        return ByteBuffer.wrap((String.join("\r\n", lines) + "\r\n").getBytes(US_ASCII));
    }
}
