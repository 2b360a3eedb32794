package io.wakeline.tools.importer;

import io.wakeline.problem.ConfigException;
import io.wakeline.settings.Keys;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Carries the add-on's routing rules over. Wakeline gives a revision one rule: any of its hosts with any of its paths. */
final class KedaRuleConverter {
    private final Set<String> hosts = new LinkedHashSet<>();
    private final Set<String> paths = new LinkedHashSet<>();
    private final Set<String> headers = new LinkedHashSet<>();

    /** The caller carries the rule over, or names all of it. */
    private KedaRuleConverter(SourceField rule) throws ConfigException {
        for (SourceField host : rule.at("hosts").items()) {
            hosts.add(host.carry().isEmpty() ? "*" : host.peek());
        }
        if (rule.at("host").present() || hosts.isEmpty()) {
            hosts.add(rule.at("host").text().isEmpty() ? "*" : rule.at("host").carry());
        }
        paths.addAll(paths(rule));
        for (SourceField header : rule.at("headers").items()) {
            header.at("name").required();
            SourceField value = header.at("value");
            headers.add(header.at("name").carry() + (value.present() ? "=" + value.carry() : ""));
        }
    }

    private static List<String> paths(SourceField rule) throws ConfigException {
        List<String> paths = new ArrayList<>();
        for (SourceField path : rule.at("paths").or(rule.at("pathPrefixes")).items()) {
            paths.add(path.at("value").or(path).carry().replaceFirst("^/?", "/"));
        }
        return paths.isEmpty() ? List.of("/") : paths;
    }

    static void carry(List<SourceField> rules, WorkloadAnnotations output) throws ConfigException {
        KedaRuleConverter all = new KedaRuleConverter(rules.get(0));
        for (SourceField rule : rules.subList(1, rules.size())) {
            KedaRuleConverter next = new KedaRuleConverter(rule);
            if (next.headers.equals(all.headers) && (next.hosts.equals(all.hosts) || next.paths.equals(all.paths))) {
                all.hosts.addAll(next.hosts);
                all.paths.addAll(next.paths);
            } else {
                rule.note(
                        "not carried over: joined with the rules before it, it would match requests that none of them does");
            }
        }
        output.set(Keys.HOSTS, List.copyOf(all.hosts), rules.get(0));
        output.set(Keys.PATHS, all.paths.equals(Set.of("/")) ? List.of() : List.copyOf(all.paths), rules.get(0));
        output.set(Keys.HEADERS, List.copyOf(all.headers), rules.get(0));
    }

    /** A static route's requests never count, which for those that match by path alone is what ignore-paths does. */
    static void carryStatic(SourceField routes, WorkloadAnnotations output) throws ConfigException {
        List<String> ignored = new ArrayList<>();
        for (SourceField route : routes.items()) {
            int before = ignored.size();
            List<SourceField> others = new ArrayList<>();
            for (SourceField rule : route.at("rules").items()) {
                List<String> paths = paths(rule);
                // Ignoring the root would leave nothing to wake the app.
                if (rule.at("hosts").filled() || rule.at("headers").filled() || paths.contains("/")) {
                    others.add(rule);
                } else {
                    ignored.addAll(paths);
                }
            }
            for (SourceField lost : ignored.size() == before ? List.of(route) : others) {
                lost.note(
                        "not carried over: Wakeline has no fixed responses and ignores requests only by a path below /,"
                                + " so these requests wake the app and reach it");
            }
            if (ignored.size() > before) {
                boolean always = route.at("responseMode").implied("Always");
                route.at("responseMode").implied("WhenUnavailable");
                String awake = always ? "; while it is awake, these requests reach it, as they never did" : "";
                route.at("response")
                        .note("not carried over. While the app sleeps, Wakeline gives a GET or HEAD 200,"
                                + " and other requests 503" + awake);
            }
        }
        output.set(Keys.IGNORE_PATHS, ignored, routes);
    }
}
