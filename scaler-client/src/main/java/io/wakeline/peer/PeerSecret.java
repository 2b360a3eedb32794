package io.wakeline.peer;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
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

    private final Optional<Path> file;
    private volatile List<String> keys = List.of();
    private volatile Optional<String> trouble = Optional.empty();

    /** With no file, every call is refused. */
    public PeerSecret(Optional<Path> file) {
        this.file = file;
        reload();
    }

    /** Reads the file again. If it is unusable, the last good secret stays. */
    public void reload() {
        file.ifPresent(path -> {
            Optional<String> before = trouble;
            try {
                List<String> lines = Files.readString(path, StandardCharsets.ISO_8859_1)
                        .lines()
                        .map(String::strip)
                        .filter(line -> !line.isEmpty())
                        .toList();
                boolean usable = !lines.isEmpty() && lines.stream().allMatch(line -> line.length() >= SHORTEST);
                trouble = usable
                        ? Optional.empty()
                        : Optional.of("the peer secret in " + path + " needs at least " + SHORTEST
                                + " characters on each line");
                keys = usable ? lines : keys;
            } catch (IOException e) {
                trouble = Optional.of("the peer secret in " + path
                        + (e instanceof NoSuchFileException ? " does not exist" : " cannot be read")
                        + (keys.isEmpty() ? "" : ". The last one stays in use here, and no new interceptor can join"));
            }
            trouble.filter(message -> !trouble.equals(before)).ifPresent(LOG::warn);
        });
    }

    public Optional<String> trouble() {
        return trouble;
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
