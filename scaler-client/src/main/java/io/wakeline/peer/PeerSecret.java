package io.wakeline.peer;

import io.wakeline.file.FileContent;
import io.wakeline.file.PolledFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The secret that interceptors share, read from a file that may change. Messages are signed with it and it is never
 * sent, because an address that was a peer's may be another pod's by now. Each line of the file is accepted and the
 * first one signs, which allows a change with no gap. Thread-safe.
 */
public final class PeerSecret {
    private static final Logger LOG = LoggerFactory.getLogger(PeerSecret.class);
    private static final int SHORTEST = 16;
    private static final int MOST_MEBIBYTES = 1;

    private final Optional<Path> path;
    private final Optional<PolledFile> file;
    private volatile List<String> keys = List.of();
    private volatile Optional<String> error = Optional.empty();

    /** With no file, every call is refused. */
    public PeerSecret(Optional<Path> path) {
        this.path = path;
        // A change is taken at the first poll: meanwhile, peers that sign with a new line would be refused.
        file = path.map(its -> new PolledFile(its, MOST_MEBIBYTES, 1, 1));
        path.ifPresent(its -> load(FileContent.read(its, MOST_MEBIBYTES)));
    }

    /** Reads the file again, on one thread at a time. If it is unusable, the last good secret stays. */
    public void reload() {
        file.flatMap(PolledFile::poll).ifPresent(this::load);
    }

    private void load(FileContent content) {
        List<String> lines = content.bytes()
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
        if (!lines.isEmpty() && lines.stream().allMatch(line -> line.length() >= SHORTEST)) {
            keys = lines;
            error = Optional.empty();
            return;
        }
        String kept = keys.isEmpty() ? "" : ". The last one stays in use here, and no new interceptor can join";
        String message = "the peer secret in " + path.orElseThrow()
                + switch (content.status()) {
                    case READ -> " needs at least " + SHORTEST + " characters on each line";
                    case MISSING -> " does not exist" + kept;
                    default -> " cannot be read" + kept;
                };
        if (!error.equals(Optional.of(message))) {
            LOG.warn(message);
        }
        error = Optional.of(message);
    }

    public Optional<String> error() {
        return error;
    }

    /** Empty, which nothing accepts, while there is no secret. {@code context} ties the signature to one call. */
    String sign(String context, byte[] body) {
        return keys.stream().findFirst().map(key -> mac(key, context, body)).orElse("");
    }

    boolean accepts(String signature, String context, byte[] body) {
        byte[] given = signature.getBytes(StandardCharsets.ISO_8859_1);
        return keys.stream()
                .anyMatch(key ->
                        MessageDigest.isEqual(given, mac(key, context, body).getBytes(StandardCharsets.ISO_8859_1)));
    }

    private static String mac(String key, String context, byte[] body) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key.getBytes(StandardCharsets.ISO_8859_1), "HmacSHA256"));
            mac.update((context + "\n").getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(mac.doFinal(body));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has HmacSHA256", e);
        }
    }
}
