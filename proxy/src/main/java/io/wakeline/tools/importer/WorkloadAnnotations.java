package io.wakeline.tools.importer;

import io.vertx.core.json.JsonObject;
import io.wakeline.platform.kubernetes.view.WakelineLabels;
import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The settings for one workload, each checked as Wakeline will check it. */
final class WorkloadAnnotations {
    private final Map<String, String> values = new LinkedHashMap<>();

    /**
     * Sets a value that is worked out from {@code from}, and accounts for that if it is a single value. It is blamed if
     * the value is not one that the setting takes.
     */
    void set(Setting<?> setting, String value, SourceField from) throws ConfigException {
        put(setting, new Setting.Raw.Text(value), from);
        from.implied(from.peek());
    }

    void set(Setting<?> setting, List<String> items, SourceField from) throws ConfigException {
        if (!items.isEmpty()) {
            put(setting, new Setting.Raw.Items(items), from);
        }
    }

    private void put(Setting<?> setting, Setting.Raw value, SourceField from) throws ConfigException {
        try {
            values.put(WakelineLabels.PREFIX + setting, setting.showIn(setting.readInto(Settings.DEFAULTS, value)));
        } catch (IllegalArgumentException e) {
            throw from.mistake("as " + WakelineLabels.PREFIX + setting + ", " + e.getMessage());
        }
    }

    /** Takes a field's value as it is, if it has one. */
    void carry(Setting<?> setting, SourceField from) throws ConfigException {
        if (!from.text().isEmpty()) {
            set(setting, from.text(), from);
        }
    }

    /** The same, where zero means that the field is off. Tells whether it was on. */
    boolean carryUnlessZero(Setting<?> setting, SourceField from) throws ConfigException {
        boolean on = !from.text().matches("([0.]+[a-z]*)*+");
        if (on) {
            carry(setting, from);
        } else {
            from.implied(from.text());
        }
        return on;
    }

    /** Sets both bounds, the lower as {@code floor}. {@code why} is said if the source has no upper one. */
    void scale(Setting<?> floor, SourceField least, SourceField most, String why) throws ConfigException {
        carryUnlessZero(floor, least);
        if (!carryUnlessZero(Keys.MAX_SCALE, most)) {
            String limit = Long.toString((long) Math.max(100, least.number(0)));
            set(Keys.MAX_SCALE, limit, most);
            most.note(why + ", so max-scale is " + limit + "; choose your own");
        } else if (least.number(0) > most.number(0)) {
            throw least.mistake("it is above the most replicas, " + most.peek());
        }
    }

    /** Adds Wakeline's label and these settings to an object, with the user's own from {@code sourceMetadata}. */
    JsonObject enrol(JsonObject object, SourceField sourceMetadata) throws ConfigException {
        OutputObjects.copyMetadata(
                sourceMetadata, object.getJsonObject("metadata"), Map.of(WakelineLabels.ENABLED, "true"), values);
        return object;
    }

    /** The same, with nothing of the user's. */
    JsonObject enrol(JsonObject object) {
        JsonObject metadata = object.getJsonObject("metadata");
        OutputObjects.child(metadata, "labels").put(WakelineLabels.ENABLED, "true");
        values.forEach(
                (key, value) -> OutputObjects.child(metadata, "annotations").put(key, value));
        return object;
    }
}
