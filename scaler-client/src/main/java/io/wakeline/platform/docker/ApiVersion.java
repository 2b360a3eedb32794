package io.wakeline.platform.docker;

import io.vertx.core.json.JsonObject;
import io.wakeline.settings.value.ErrorMessages;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A version of the Engine API, all of which are 1.x. */
record ApiVersion(int minor) {
    /** The first with a container's stop timeout and health in the form that is read here. */
    private static final int OLDEST = 25;

    private static final int NEWEST = 44;
    private static final Pattern FORM = Pattern.compile("1\\.(\\d{1,4})");

    /** Picks from the answer to {@code /version}. An engine that has dropped all known versions gets its oldest. */
    static ApiVersion negotiate(JsonObject engine) {
        int most = parse(engine.getString("ApiVersion", ""));
        if (most < OLDEST) {
            throw new IllegalArgumentException(
                    "its API version is 1." + most + ", and Wakeline needs 1." + OLDEST + " or later");
        }
        return new ApiVersion(Math.max(parse(engine.getString("MinAPIVersion", "1.0")), Math.min(most, NEWEST)));
    }

    private static int parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new IllegalArgumentException(ErrorMessages.quote(text) + " is not a version of the Engine API");
        }
        return Integer.parseInt(form.group(1));
    }

    @Override
    public String toString() {
        return "1." + minor;
    }
}
