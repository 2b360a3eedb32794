package io.wakeline.tls;

import io.wakeline.file.FileContent;
import io.wakeline.file.PolledFile;
import io.wakeline.problem.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One certificate and its key: the last good pair, and what is wrong with the files now. One thread at a time uses it. */
final class PolledCertificate {
    private static final Logger LOG = LoggerFactory.getLogger(PolledCertificate.class);

    private final CertificateFiles files;
    private final List<PolledFile> polled;
    private List<FileContent> tried = List.of();
    private @Nullable ServerCertificate certificate;
    private @Nullable String failure;
    private boolean missed;

    PolledCertificate(CertificateFiles files) {
        this.files = files;
        polled = Stream.of(files.certificate(), files.key())
                .map(file -> new PolledFile(file, PemFile.MOST_MEBIBYTES, 2, 2))
                .toList();
    }

    /** Two files are not written at one instant, so a change counts only once two polls have seen it. */
    void poll(boolean atOnce) {
        missed = false;
        List<FileContent> pair = polled.stream()
                .flatMap(file -> atOnce ? Stream.of(file.readNow()) : file.poll().stream())
                .toList();
        if (pair.size() == polled.size() && !pair.equals(tried)) {
            tried = pair;
            load();
        }
    }

    /** Notes that the files were not found, and returns whether they were not at the poll before either. */
    boolean missAgain() {
        boolean again = missed;
        missed = true;
        return again;
    }

    private void load() {
        try {
            certificate = ServerCertificate.parse(files, tried.get(0), tried.get(1));
            failure = null;
            LOG.info("Loaded {} for {}, valid until {}", files.certificate(), certificate.names(), certificate.end());
        } catch (InvalidPemException e) {
            failure = e.getMessage() + (certificate == null ? "" : ". The last good certificate stays in use");
        }
    }

    Optional<ServerCertificate> certificate() {
        return Optional.ofNullable(certificate);
    }

    Stream<Problem> problems(Instant now) {
        Stream<String> dates = certificate().stream()
                .filter(loaded -> !loaded.validAt(now))
                .map(loaded -> now.isAfter(loaded.end())
                        ? "the certificate expired at " + loaded.end()
                        : "the certificate is not valid before " + loaded.start());
        return Stream.concat(Stream.ofNullable(failure), dates)
                .map(message -> new Problem(files.certificate().toString(), message));
    }
}
