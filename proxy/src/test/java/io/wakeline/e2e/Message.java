package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * An HTTP/1.1 request or response as it was on the wire. It is read without Netty, so that a mistake in the proxy's
 * use of its codec cannot cancel out.
 */
public record Message(String firstLine, List<String> fields, String body) {
    public static Message readHead(InputStream in) throws IOException {
        return new Message(line(in), readFields(in), "");
    }

    private static List<String> readFields(InputStream in) throws IOException {
        List<String> fields = new ArrayList<>();
        for (String field = line(in); !field.isEmpty(); field = line(in)) {
            fields.add(field);
        }
        return fields;
    }

    /** Reads the body that this head announces. A body that is cut short throws. Trailers join the fields. */
    public Message readBody(InputStream in) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        List<String> all = new ArrayList<>(fields);
        all.addAll(copyBody(in, body));
        return new Message(firstLine, all, body.toString(ISO_8859_1));
    }

    /** The same for a body of any size. Returns the trailers. */
    List<String> copyBody(InputStream in, OutputStream body) throws IOException {
        if ("chunked".equalsIgnoreCase(header("Transfer-Encoding"))) {
            for (int size; (size = Integer.parseInt(line(in), 16)) > 0; line(in)) {
                copy(size, in, body);
            }
            return readFields(in);
        }
        if (header("Content-Length") != null) {
            copy(Long.parseLong(header("Content-Length")), in, body);
        } else if (firstLine.startsWith("HTTP/")) {
            in.transferTo(body);
        }
        return List.of();
    }

    public int status() {
        return Integer.parseInt(firstLine.split(" ", 3)[1]);
    }

    /** The status, then the outcome if Wakeline wrote the answer: {@code "200"}, {@code "504 timeout"}. */
    public String statusAndOutcome() {
        String outcome = header("Wakeline-Outcome");
        return status() + (outcome == null ? "" : " " + outcome);
    }

    /** Every value of a field, joined by commas, or null if there is none. */
    public String header(String name) {
        return fields.stream()
                .filter(field -> field.regionMatches(true, 0, name + ":", 0, name.length() + 1))
                .map(field -> field.substring(name.length() + 1).strip())
                .reduce((first, second) -> first + ", " + second)
                .orElse(null);
    }

    private static void copy(long size, InputStream in, OutputStream out) throws IOException {
        byte[] bytes = new byte[(int) Math.min(size, 32 * 1024)];
        for (long done = 0; done < size; ) {
            int read = in.read(bytes, 0, (int) Math.min(bytes.length, size - done));
            if (read < 0) {
                throw new EOFException("The body ended after " + done + " of " + size + " bytes");
            }
            out.write(bytes, 0, read);
            done += read;
        }
    }

    private static String line(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The connection ended after '" + line + "'");
            }
            line.append((char) next);
        }
        return line.toString().stripTrailing();
    }
}
