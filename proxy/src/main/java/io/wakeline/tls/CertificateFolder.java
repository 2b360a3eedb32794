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
    private final Map<CertificateFiles, PolledCertificate> states =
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
        listing.files().forEach(files -> states.computeIfAbsent(files, PolledCertificate::new));
        for (CertificateFiles files : List.copyOf(states.keySet())) {
            PolledCertificate state = Objects.requireNonNull(states.get(files));
            if (listing.files().contains(files)) {
                state.poll(first);
            } else if (!listing.hides(files) && state.missAgain()) {
                states.remove(files);
                state.identity().ifPresent(gone -> LOG.info("Dropped {}, whose files are gone", gone.file()));
            }
        }
        selector.hold(states.values().stream()
                .flatMap(state -> state.identity().stream())
                .sorted(Comparator.comparing(identity -> !isDefault(identity.file())))
                .toList());
        report(listing);
    }

    private boolean isDefault(Path certificate) {
        return folder.relativize(certificate).getName(0).toString().matches("default(\\.crt|\\.pem)?|tls\\.crt");
    }

    private void report(FolderListing listing) {
        List<Problem> found = new ArrayList<>();
        listing.unreadable().forEach((path, why) -> found.add(new Problem(path.toString(), "the folder " + why)));
        states.values().forEach(state -> state.problems(time.instant()).forEach(found::add));
        if (states.isEmpty() && found.isEmpty()) {
            found.add(new Problem(folder.toString(), "there is no certificate. Add NAME.crt and NAME.key"));
        }
        Problem.added(problems, found).forEach(problem -> LOG.warn("{}", problem));
        problems = List.copyOf(found);
    }
}
