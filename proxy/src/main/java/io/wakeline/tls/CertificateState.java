package io.wakeline.tls;

import io.wakeline.problem.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is known of one pair from look to look. One thread at a time uses it. */
final class CertificateState {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateState.class);

    private final CertificateFiles files;
    private List<Map<String, Object>> seen = List.of();
    private List<Map<String, Object>> read = List.of();
    private @Nullable ServerCertificate identity;
    private @Nullable String failure;
    private boolean missed;

    CertificateState(CertificateFiles files) {
        this.files = files;
    }

    /** Two files are not written at one instant, so a change is read only once it has stood for a look. */
    void look(boolean atOnce) {
        missed = false;
        List<Map<String, Object>> stamp = files.stamp();
        // A failure may pass with no change to the files, as when file descriptors have run out.
        if ((atOnce || stamp.equals(seen)) && (failure != null || !stamp.equals(read))) {
            read = stamp;
            load();
        }
        seen = stamp;
    }

    /** Notes that the files were not found, and returns whether they were not at the look before either. */
    boolean missAgain() {
        boolean again = missed;
        missed = true;
        return again;
    }

    private void load() {
        try {
            identity = ServerCertificate.read(files);
            failure = null;
            LOG.info("Loaded {} for {}, valid until {}", files.certificate(), identity.names(), identity.end());
        } catch (InvalidKeyPairException e) {
            failure = e.getMessage() + (identity == null ? "" : ". The last good certificate stays in use");
        }
    }

    Optional<ServerCertificate> identity() {
        return Optional.ofNullable(identity);
    }

    Stream<Problem> problems(Instant now) {
        Stream<String> dates = identity().stream()
                .filter(loaded -> !loaded.validAt(now))
                .map(loaded -> now.isAfter(loaded.end())
                        ? "the certificate expired at " + loaded.end()
                        : "the certificate is not valid before " + loaded.start());
        return Stream.concat(Stream.ofNullable(failure), dates)
                .map(message -> new Problem(files.certificate().toString(), message));
    }
}
