package io.wakeline.platform.kubernetes.view;

import io.wakeline.settings.value.ErrorMessages;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A kind as kubectl and RBAC name it, such as {@code rollouts.argoproj.io}.
 *
 * @param group empty for the core group
 */
public record ResourceName(String resource, String group) {
    private static final Pattern FORM = Pattern.compile("[a-z][a-z0-9-]{0,62}(\\.[a-z0-9][a-z0-9.-]{0,252})?");

    /** Throws with a message for the user. */
    public static ResourceName parse(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        if (!FORM.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    ErrorMessages.quote(text) + " is not RESOURCE.GROUP, such as rollouts.argoproj.io");
        }
        String[] parts = name.split("\\.", 2);
        return new ResourceName(parts[0], parts.length > 1 ? parts[1] : "");
    }

    public static ResourceName of(ObjectRef.Kind kind) {
        return new ResourceName(kind.resource(), kind.group());
    }

    @Override
    public String toString() {
        return group.isEmpty() ? resource : resource + "." + group;
    }
}
