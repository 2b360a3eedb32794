package io.wakeline.settings;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The one declaration of a setting: its name, parser, default and help. Files, annotations, {@code check} and the
 * reference page all work from these.
 */
public final class Setting<T> {
    /** A value as the user wrote it, before it is parsed. */
    public sealed interface Raw {
        /** A scalar, an annotation or a {@code --set} value. */
        record Text(String value) implements Raw {}

        /** A YAML list. */
        record Items(List<String> values) implements Raw {}

        /** A YAML mapping. */
        record Pairs(Map<String, String> values) implements Raw {}
    }

    /** The heading under which the reference lists a setting. */
    public enum Group {
        ROUTING,
        HOLDING,
        SCALING,
        SLEEPING,
        QUEUES,
        MACHINE,
        KUBERNETES,
        DOCKER,
        LOCAL
    }

    /** How values of one type are read and shown. {@code read} throws {@link IllegalArgumentException}. */
    public record Syntax<T>(Function<Raw, T> read, Function<T, String> show) {}

    private final String name;
    private final Group group;
    private final Syntax<T> syntax;
    private final T fallback;
    private final String help;

    Setting(String name, Group group, Syntax<T> syntax, T fallback, String help) {
        this.name = name;
        this.group = group;
        this.syntax = syntax;
        this.fallback = fallback;
        this.help = help;
    }

    public String name() {
        return name;
    }

    public Group group() {
        return group;
    }

    public T fallback() {
        return fallback;
    }

    public String help() {
        return help;
    }

    /** Parses a value, or throws an {@link IllegalArgumentException} whose message is fit for the user. */
    public T read(Raw raw) {
        return syntax.read().apply(raw);
    }

    /** {@link #read} for a caller that does not know the type. */
    public Settings readInto(Settings settings, Raw raw) {
        return settings.with(this, read(raw));
    }

    /** Text that {@link #read} turns into the same value, unless that has a password, which is left out. */
    public String show(T value) {
        return syntax.show().apply(value);
    }

    /** {@link #show} for a caller that does not know the type. */
    public String showIn(Settings settings) {
        return show(settings.get(this));
    }

    @Override
    public String toString() {
        return name;
    }
}
