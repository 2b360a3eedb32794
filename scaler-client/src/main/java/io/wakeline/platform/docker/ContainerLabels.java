package io.wakeline.platform.docker;

import io.wakeline.app.RevisionId;
import io.wakeline.problem.PrintableText;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.ErrorMessages;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A container's {@code wakeline.*} labels, read as settings.
 *
 * @param id empty if Wakeline leaves the container alone
 * @param unreadable the settings whose value is bad
 */
record ContainerLabels(Optional<RevisionId> id, Settings settings, Set<Setting<?>> unreadable, List<Problem> problems) {
    static final String ENABLED = "wakeline.enabled";

    private static final String PREFIX = "wakeline.";
    private static final int LONGEST_VALUE = 16_384;

    static ContainerLabels of(Container container) {
        ComposeLabels compose = new ComposeLabels(container);
        String subject = "container " + PrintableText.of(container.name());
        List<Problem> problems = new ArrayList<>();
        Optional<RevisionId> id = Optional.empty();
        try {
            // Any flag will do to read a flag, and any name a name.
            if (!compose.isOneOff()
                    && Keys.ONCE.read(new Setting.Raw.Text(container.labels().getOrDefault(ENABLED, "false")))) {
                id = Optional.of(
                        RevisionId.of(name(compose.project()), name(compose.service()), name(compose.service())));
            }
        } catch (IllegalArgumentException e) {
            problems.add(new Problem(
                    subject,
                    "is left alone, because of " + ENABLED + " or its name: " + e.getMessage(),
                    Problem.Kind.ERROR));
        }
        Settings settings = Settings.DEFAULTS;
        Set<Setting<?>> unreadable = new LinkedHashSet<>();
        for (Map.Entry<String, String> label : container.labels().entrySet()) {
            if (id.isEmpty()
                    || !label.getKey().startsWith(PREFIX)
                    || label.getKey().equals(ENABLED)) {
                continue;
            }
            Setting<?> setting = null;
            try {
                setting = setting(label.getKey().substring(PREFIX.length()));
                if (label.getValue().length() > LONGEST_VALUE) {
                    throw new IllegalArgumentException("is longer than " + LONGEST_VALUE + " characters");
                }
                settings = setting.readInto(settings, new Setting.Raw.Text(label.getValue()));
            } catch (IllegalArgumentException e) {
                problems.add(new Problem(
                        id.get().toString(),
                        PrintableText.of("the label " + ErrorMessages.shorten(label.getKey(), 80)) + ": "
                                + e.getMessage(),
                        Problem.Kind.ERROR));
                Optional.ofNullable(setting).ifPresent(unreadable::add);
            }
        }
        Optional<String> app = settings.get(Keys.APP);
        return new ContainerLabels(
                id.map(own -> RevisionId.of(own.app().namespace(), app.orElse(own.name()), own.name())),
                settings,
                unreadable,
                problems);
    }

    private static String name(String text) {
        Keys.APP.read(new Setting.Raw.Text(text));
        return text;
    }

    private static Setting<?> setting(String key) {
        if (key.startsWith("io/")) {
            throw new IllegalArgumentException("on Docker it is written " + PREFIX
                    + ErrorMessages.shorten(PrintableText.of(key.substring(3)), 80));
        }
        if (key.equals(Keys.WAITING_PAGE_TEMPLATE.name())) {
            throw new IllegalArgumentException(
                    "an image can bring labels of its own, so none may name a file of Wakeline's; use --set");
        }
        return Keys.onDocker(key);
    }
}
