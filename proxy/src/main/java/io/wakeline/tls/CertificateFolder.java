package io.wakeline.tls;

import io.wakeline.problem.Problem;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a {@link CertificateSelector} in step with a folder. One thread at a time polls; any may ask for the problems. */
final class CertificateFolder {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateFolder.class);

    private final Path folder;
    private final CertificateSelector selector;
    private final InstantSource time;
    private final Map<CertificateFiles, PolledCertificate> pairs =
            new TreeMap<>(Comparator.comparing(CertificateFiles::certificate).thenComparing(CertificateFiles::key));
    private volatile List<Problem> problems = List.of();

    CertificateFolder(Path folder, CertificateSelector selector, InstantSource time) {
        this.folder = folder;
        this.selector = selector;
        this.time = time;
        poll(true);
    }

    void poll() {
        poll(false);
    }

    List<Problem> problems() {
        return problems;
    }

    private void poll(boolean first) {
        FolderListing listing = FolderListing.of(folder);
        listing.files().forEach(files -> pairs.computeIfAbsent(files, PolledCertificate::new));
        for (CertificateFiles files : List.copyOf(pairs.keySet())) {
            PolledCertificate pair = Objects.requireNonNull(pairs.get(files));
            if (listing.files().contains(files)) {
                pair.poll(first);
            } else if (!listing.hides(files) && pair.missAgain()) {
                pairs.remove(files);
                pair.certificate().ifPresent(gone -> LOG.info("Dropped {}, whose files are gone", gone.file()));
            }
        }
        selector.replaceAll(pairs.values().stream()
                .flatMap(pair -> pair.certificate().stream())
                .sorted(Comparator.comparing(certificate -> !isDefault(certificate.file())))
                .toList());
        report(listing);
    }

    private boolean isDefault(Path certificate) {
        return folder.relativize(certificate).getName(0).toString().matches("default(\\.crt|\\.pem)?|tls\\.crt");
    }

    private void report(FolderListing listing) {
        List<Problem> found = new ArrayList<>();
        listing.unreadable().forEach((path, why) -> found.add(new Problem(path.toString(), "the folder " + why)));
        pairs.values().forEach(pair -> pair.problems(time.instant()).forEach(found::add));
        if (pairs.isEmpty() && found.isEmpty()) {
            found.add(new Problem(folder.toString(), "there is no certificate. Add NAME.crt and NAME.key"));
        }
        Problem.added(problems, found).forEach(problem -> LOG.warn("{}", problem));
        problems = List.copyOf(found);
    }
}
