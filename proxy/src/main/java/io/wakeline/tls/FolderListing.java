package io.wakeline.tls;

import io.wakeline.file.FileContent;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** The pairs in a folder and its direct subfolders, and the folders that could not be listed, with the reason. */
record FolderListing(Set<CertificateFiles> files, Map<Path, String> unreadable) {
    static FolderListing of(Path folder) {
        FolderListing listing = new FolderListing(new HashSet<>(), new TreeMap<>());
        listing.add(folder, true);
        return listing;
    }

    /** Whether the pair may still be there, though it is not listed. */
    boolean hides(CertificateFiles files) {
        return unreadable.keySet().stream().anyMatch(files.certificate()::startsWith);
    }

    private void add(Path folder, boolean top) {
        // A mounted Secret has each file again under ..data and under a dated folder that also starts with dots.
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(
                folder, entry -> !entry.getFileName().toString().startsWith("."))) {
            for (Path entry : entries) {
                if (!Files.isDirectory(entry)) {
                    CertificateFiles.of(entry).ifPresent(files::add);
                } else if (top) {
                    add(entry, false);
                }
            }
        } catch (IOException e) {
            unreadable.put(folder, PemFile.whyUnreadable(FileContent.failed(e)));
        } catch (DirectoryIteratorException e) {
            unreadable.put(folder, PemFile.whyUnreadable(FileContent.failed(Objects.requireNonNull(e.getCause()))));
        }
    }
}
