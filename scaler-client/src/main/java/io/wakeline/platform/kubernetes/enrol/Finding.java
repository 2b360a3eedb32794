package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.WakelineLabels;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Something to tell the owner of an object.
 *
 * @param mistake false if it may be meant, and only deserves telling
 * @param key the annotation that it is about, without its prefix
 */
public record Finding(boolean mistake, Optional<String> key, String text) {
    /** For one object. Each is kept in status, logged, and written as an Event. */
    static final int MOST = 20;

    private static final int LONGEST_TEXT = 1000;

    public Finding {
        text = text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT) + "...";
    }

    /** Each once. If there are too many, mistakes are kept before warnings. */
    static List<Finding> foremost(List<Finding> all) {
        List<Finding> distinct = all.stream().distinct().toList();
        return distinct.size() <= MOST
                ? distinct
                : distinct.stream()
                        .sorted(Comparator.comparing(finding -> !finding.mistake()))
                        .limit(MOST)
                        .toList();
    }

    static Finding mistake(String key, String text) {
        return new Finding(true, Optional.of(key), text);
    }

    static Finding mistake(String text) {
        return new Finding(true, Optional.empty(), text);
    }

    static Finding warning(String text) {
        return new Finding(false, Optional.empty(), text);
    }

    public String message() {
        return key.map(name -> WakelineLabels.PREFIX + name + ": ").orElse("") + text;
    }
}
