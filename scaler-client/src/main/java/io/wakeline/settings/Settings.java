package io.wakeline.settings;

import java.util.HashMap;
import java.util.Map;

/** An immutable set of values. A setting that has none reads as its default. */
public final class Settings {
    public static final Settings DEFAULTS = new Settings(Map.of());

    private final Map<Setting<?>, Object> values;

    private Settings(Map<Setting<?>, Object> values) {
        this.values = Map.copyOf(values);
    }

    @SuppressWarnings("unchecked") // with() stores a value only under a setting of its type
    public <T> T get(Setting<T> setting) {
        Object value = values.get(setting);
        return value == null ? setting.fallback() : (T) value;
    }

    /** Whether its value is another than the default. */
    public boolean changes(Setting<?> setting) {
        return !get(setting).equals(setting.fallback());
    }

    public boolean has(Setting<?> setting) {
        return values.containsKey(setting);
    }

    public <T> Settings with(Setting<T> setting, T value) {
        Map<Setting<?>, Object> next = new HashMap<>(values);
        next.put(setting, value);
        return new Settings(next);
    }

    /** These values, with the setting as {@code other} has it, or unset if that has none. */
    public Settings withValueOf(Settings other, Setting<?> setting) {
        Map<Setting<?>, Object> next = new HashMap<>(values);
        next.compute(setting, (same, old) -> other.values.get(setting));
        return new Settings(next);
    }

    /** These values, with those of {@code weaker} filling the gaps. */
    public Settings over(Settings weaker) {
        if (weaker.values.isEmpty()) {
            return this;
        }
        Map<Setting<?>, Object> next = new HashMap<>(weaker.values);
        next.putAll(values);
        return new Settings(next);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Settings that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return values.toString();
    }
}
