package io.wakeline.config.yaml;

import static io.wakeline.settings.value.ErrorMessages.quote;

import io.wakeline.config.yaml.YamlNode.Pair;
import io.wakeline.problem.ConfigException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.parser.Parser;

/**
 * Builds values from the parser's events. The library's composer is not used because it has no limit on depth, and
 * limits aliases by number rather than by size, which would refuse a template that many apps share.
 */
final class YamlNodeBuilder {
    private static final int MOST_LEVELS = 50;
    // Sizes are characters, plus a charge for each value so that empty ones are not free.
    private static final int VALUE_SIZE = 16;
    private static final long MOST_EXPANDED = 128 << 20;

    private record Anchored(YamlNode value, long size) {}

    private final Path file;
    private final Parser parser;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private final boolean strict;
    private long expanded;

    /** Unless it is {@code strict}, it lets tags and repeated keys pass, as kubectl does. */
    YamlNodeBuilder(Path file, Parser parser, boolean strict) {
        this.strict = strict;
        this.file = file;
        this.parser = parser;
    }

    /** Those that are not empty. */
    List<YamlNode> documents() throws ConfigException {
        List<YamlNode> found = new ArrayList<>();
        while (parser.hasNext()) {
            if (parser.next().getEventId() == Event.ID.DocumentStart) {
                found.add(value(1));
            }
        }
        return found.stream().filter(document -> !document.absent()).toList();
    }

    private YamlNode value(int level) throws ConfigException {
        NodeEvent event = (NodeEvent) parser.next();
        int line = event.getStartMark().orElseThrow().getLine() + 1;
        if (event instanceof AliasEvent alias) {
            return alias(alias.getAlias().getValue(), line);
        }
        long before = expanded;
        expanded += VALUE_SIZE;
        YamlNode value;
        if (event instanceof ScalarEvent scalar) {
            refuseTag(scalar.getTag(), line);
            expanded += scalar.getValue().length();
            boolean plain = scalar.isPlain() && !scalar.getTag().equals(Optional.of(Tag.STR.getValue()));
            value = new YamlNode.Text(line, scalar.getValue(), plain);
        } else if (level > MOST_LEVELS) {
            throw new ConfigException(file, line, "nested deeper than the limit of " + MOST_LEVELS + " levels");
        } else {
            refuseTag(((CollectionStartEvent) event).getTag(), line);
            value = event.getEventId() == Event.ID.SequenceStart ? items(line, level) : pairs(line, level);
        }
        event.getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), new Anchored(value, expanded - before)));
        return value;
    }

    // An anchor is known only once its value is complete, so no value can contain itself.
    private YamlNode alias(String name, int line) throws ConfigException {
        Anchored anchored = anchors.get(name);
        if (anchored == null) {
            throw new ConfigException(
                    file, line, quote("*" + name) + " refers to no earlier anchor; if it is text, put it in quotes");
        }
        expanded += anchored.size();
        if (expanded > MOST_EXPANDED) {
            throw new ConfigException(file, line, "aliases expand the file past the limit of 128 MiB");
        }
        return anchored.value();
    }

    // Ignoring a tag would drop a word in silence: YAML reads "! test -f x" as "test -f x".
    private void refuseTag(Optional<String> tag, int line) throws ConfigException {
        if (strict
                && tag.isPresent()
                && (!tag.get().startsWith(Tag.PREFIX) || tag.get().equals(Tag.BINARY.getValue()))) {
            throw new ConfigException(
                    file, line, "the tag " + quote(tag.get()) + " is not supported; if it is text, put it in quotes");
        }
    }

    private YamlNode items(int line, int level) throws ConfigException {
        List<YamlNode> values = new ArrayList<>();
        while (!parser.checkEvent(Event.ID.SequenceEnd)) {
            values.add(value(level + 1));
        }
        parser.next();
        return new YamlNode.Items(line, values);
    }

    private YamlNode pairs(int line, int level) throws ConfigException {
        Map<String, Pair> written = new HashMap<>();
        Map<String, Pair> all = new LinkedHashMap<>();
        List<Pair> overwritten = new ArrayList<>(0);
        while (!parser.checkEvent(Event.ID.MappingEnd)) {
            YamlNode first = value(level + 1);
            if (!(first instanceof YamlNode.Text key)) {
                throw new ConfigException(
                        file, first.line(), "a key must be text; put quotes around a value that starts with {");
            }
            Pair pair = new Pair(key.line(), key.value(), value(level + 1));
            Pair earlier = written.put(pair.key(), pair);
            if (earlier != null && !strict) {
                overwritten.add(earlier);
            } else if (earlier != null) {
                throw new ConfigException(
                        file, pair.line(), "duplicate key " + quote(pair.key()) + ", first on line " + earlier.line());
            }
            if (key.plain() && key.value().equals("<<")) {
                merge(pair, all);
            } else {
                all.put(pair.key(), pair);
            }
        }
        parser.next();
        return new YamlNode.Pairs(line, all, overwritten);
    }

    // A mapping's own keys win wherever they stand, and then the earlier of the merged ones.
    private void merge(Pair merge, Map<String, Pair> into) throws ConfigException {
        for (YamlNode source :
                merge.value() instanceof YamlNode.Items items ? items.values() : List.of(merge.value())) {
            if (!(source instanceof YamlNode.Pairs pairs)) {
                throw new ConfigException(file, merge.line(), "<< takes a mapping or a list of them, like <<: *common");
            }
            pairs.byKey().forEach(into::putIfAbsent);
        }
    }
}
