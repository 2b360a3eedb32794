package io.wakeline.tls;

import io.wakeline.file.FileContent;
import io.wakeline.file.PolledFile;
import io.wakeline.problem.Problem;
import io.wakeline.time.Scheduler;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whom instances' certificates must come from: the JDK's CAs, or a file's as it changes. Thread-safe. */
public final class UpstreamTls {
    private static final Logger LOG = LoggerFactory.getLogger(UpstreamTls.class);
    private static final Duration POLL_EVERY = Duration.ofMillis(500);

    private volatile TrustedCas trusted;
    private volatile List<Problem> problems = List.of();

    private UpstreamTls(TrustedCas trusted) {
        this.trusted = trusted;
    }

    public static UpstreamTls ofJdk() {
        return new UpstreamTls(TrustedCas.ofJdk());
    }

    /** Reads the file now, and from then on in tasks of the scheduler, which block on the disk. */
    public static UpstreamTls watching(Path file, Scheduler scheduler) {
        UpstreamTls tls = new UpstreamTls(TrustedCas.none("it has not been read"));
        tls.new Watch(file, scheduler).start();
        return tls;
    }

    /** Another object whenever the CAs have changed. */
    public TrustedCas trusted() {
        return trusted;
    }

    public List<Problem> problems() {
        return problems;
    }

    /** Belongs to the scheduler's thread once it has started. */
    private final class Watch {
        private final Path file;
        private final PolledFile polled;
        private final Scheduler scheduler;
        private @Nullable FileContent tried;
        private List<Certificate> lastGood = List.of();

        Watch(Path file, Scheduler scheduler) {
            this.file = file;
            this.polled = new PolledFile(file, PemFile.MOST_MEBIBYTES, 2, 4);
            this.scheduler = scheduler;
        }

        void start() {
            load(polled.readNow());
            scheduler.after(POLL_EVERY, this::poll);
        }

        private void poll() {
            try {
                polled.poll().filter(content -> !content.equals(tried)).ifPresent(this::load);
            } finally {
                scheduler.after(POLL_EVERY, this::poll);
            }
        }

        private void load(FileContent content) {
            tried = content;
            try {
                List<Certificate> certificates = CaBundle.parse(file, content);
                if (!certificates.equals(lastGood)) {
                    lastGood = certificates;
                    trusted = TrustedCas.of(certificates);
                }
                problems = List.of();
                LOG.info("Loaded {} for verifying instances. Certificates in it: {}", file, certificates.size());
            } catch (InvalidPemException e) {
                String why = String.valueOf(e.getMessage());
                if (lastGood.isEmpty()) {
                    trusted = TrustedCas.none(why);
                }
                String effect =
                        lastGood.isEmpty() ? "No https instance can be verified" : "The last good CAs stay in use";
                problems = List.of(new Problem(file.toString(), why + ". " + effect));
                LOG.warn("{}", problems.get(0));
            }
        }
    }
}
