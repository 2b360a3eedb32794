package io.wakeline.tools.check;

import io.wakeline.config.PrintableText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What a check has found, to be told in the order of the files and their lines. */
final class CheckResults {
    private record Remark(boolean mistake, Path file, int line, String text) {}

    private final List<Path> files;
    private final List<Remark> all = new ArrayList<>();

    CheckResults(List<Path> files) {
        this.files = files;
    }

    void mistake(Manifest about, int line, String message) {
        add(true, about, line, message);
    }

    void warning(Manifest about, int line, String message) {
        add(false, about, line, message);
    }

    void add(boolean mistake, Manifest about, int line, String message) {
        all.add(new Remark(
                mistake, about.file(), line, about.mistake(line, message).getMessage()));
    }

    void unreadable(Manifest about, String wholeMessage) {
        all.add(new Remark(true, about.file(), about.yaml().line(), PrintableText.of(wholeMessage)));
    }

    List<String> texts(boolean mistakes) {
        return all.stream()
                .filter(remark -> remark.mistake() == mistakes)
                .sorted(Comparator.comparingInt((Remark remark) -> files.indexOf(remark.file()))
                        .thenComparingInt(Remark::line))
                .map(Remark::text)
                .distinct()
                .toList();
    }
}
