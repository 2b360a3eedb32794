package io.wakeline.config;

import static io.wakeline.settings.value.ErrorMessages.quote;

import io.wakeline.app.Revision;
import io.wakeline.app.RevisionId;
import io.wakeline.config.yaml.YamlNode;
import io.wakeline.config.yaml.YamlNode.Pair;
import io.wakeline.file.PolledFile;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import io.wakeline.settings.SettingConflicts;
import io.wakeline.settings.Settings;
import io.wakeline.template.PageTemplate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Collects a file's apps, and checks what no single setting can: that each can run, and beside the others. */
final class AppListBuilder {
    private static final String NAMESPACE = "local";
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

    /** The platform digests each revision's whole environment. For 10,000 times 64 KiB that trips the watchdog. */
    private static final int MOST_ENV_FILE_MEBIBYTES = 64;

    private final Path file;
    private final Settings defaults;
    private final EnvFiles envFiles;
    private final List<Revision> revisions = new ArrayList<>();
    private final Map<RevisionId, Settings> ownSettings = new HashMap<>();
    private final Set<Path> templates = new HashSet<>();
    private final Map<String, String> folders = new HashMap<>();
    private final PortClaims ports = new PortClaims();
    private int envFileTotal;

    AppListBuilder(Path file, Settings defaults, EnvFiles envFiles) {
        this.file = file;
        this.defaults = defaults;
        this.envFiles = envFiles;
    }

    void add(Pair app) throws ConfigException {
        String name = name(app, "apps", "an app");
        SettingsSection whole = SettingsSection.of(file, "apps." + name, app);
        Map<String, Pair> own = new LinkedHashMap<>(whole.pairs());
        Pair listed = own.remove("revisions");
        SettingsSection section = new SettingsSection(file, whole.name(), whole.line(), own);
        Settings shared = section.settings();
        if (listed == null) {
            add(RevisionId.of(NAMESPACE, name, name), section, shared);
            return;
        }
        String path = section.name() + ".revisions";
        if (!(listed.value() instanceof YamlNode.Pairs named) || named.byKey().isEmpty()) {
            throw new ConfigException(
                    file, listed.line(), path + ": expected each revision's name, with its settings below it");
        }
        for (Pair revision : named.byKey().values()) {
            RevisionId id = RevisionId.of(NAMESPACE, name, name(revision, path, "a revision"));
            SettingsSection its = SettingsSection.of(file, path + "." + id.name(), revision);
            add(id, its, its.settings().over(shared));
        }
    }

    private String name(Pair pair, String path, String kind) throws ConfigException {
        if (!NAME.matcher(pair.key()).matches()) {
            throw new ConfigException(
                    file,
                    pair.line(),
                    path + ": " + quote(pair.key()) + " is not " + kind
                            + " name; use up to 63 letters, digits, '-', '_' and '.', starting with a letter or a digit");
        }
        return pair.key();
    }

    private void add(RevisionId id, SettingsSection section, Settings own) throws ConfigException {
        Settings settings = own.over(defaults);
        // A file that only the defaults name counts as part of them, so that an edit of it wakes no app.
        ownSettings.put(id, withEnvFile(section, own));
        String name = id.app().name();
        if (settings.get(Keys.COMMAND).isEmpty()) {
            String hint = settings.has(Keys.COMMAND) ? "; to run a program called none or off, write it as a list" : "";
            throw section.mistake(Keys.COMMAND, "every app needs a command" + hint);
        }
        Problem error = SettingConflicts.localError(settings).orElse(null);
        if (error != null) {
            throw section.mistake(Keys.named(error.object()), error.message());
        }
        ports.claim(name, settings, section);
        String dir = folder(section, settings.get(Keys.DIR));
        Optional<String> page = settings.get(Keys.WAITING_PAGE_TEMPLATE);
        Settings located = page.isEmpty()
                ? settings
                : settings.with(
                        Keys.WAITING_PAGE_TEMPLATE,
                        Optional.of(template(section, page.get()).toString()));
        Settings complete = withEnvFile(section, located.with(Keys.DIR, dir));
        envFileTotal += MergedEnv.fileSize(complete);
        if (envFileTotal > MOST_ENV_FILE_MEBIBYTES << 20) {
            throw section.mistake(
                    Keys.ENV_FILE,
                    "the env files' variables, counted once for each revision, are larger than the limit of "
                            + MOST_ENV_FILE_MEBIBYTES + " MiB");
        }
        revisions.add(new Revision(id, complete));
    }

    private Settings withEnvFile(SettingsSection section, Settings settings) throws ConfigException {
        Optional<String> written = settings.get(Keys.ENV_FILE);
        if (written.isEmpty()) {
            return settings;
        }
        Path path = resolve(section, Keys.ENV_FILE, written.get());
        try {
            return MergedEnv.merge(settings.with(Keys.ENV_FILE, Optional.of(path.toString())), envFiles.get(path));
        } catch (ConfigException e) {
            throw section.mistake(Keys.ENV_FILE, e.getMessage());
        }
    }

    private String folder(SettingsSection section, String written) throws ConfigException {
        String checked = folders.get(written);
        if (checked != null) {
            return checked;
        }
        Path folder = resolve(section, Keys.DIR, written);
        if (!Files.isDirectory(folder)) {
            throw section.mistake(Keys.DIR, folder + (Files.exists(folder) ? " is not a folder" : " does not exist"));
        }
        folders.put(written, folder.toString());
        return folder.toString();
    }

    private Path template(SettingsSection section, String written) throws ConfigException {
        Path page = resolve(section, Keys.WAITING_PAGE_TEMPLATE, written);
        try {
            if (templates.add(page)) {
                PageTemplate.parse(new PolledFile(page, 1, 1, 1).readNow());
            }
            return page;
        } catch (IllegalArgumentException e) {
            throw section.mistake(Keys.WAITING_PAGE_TEMPLATE, page + ": " + e.getMessage());
        }
    }

    private Path resolve(SettingsSection section, Setting<?> setting, String written) throws ConfigException {
        try {
            return WrittenPaths.resolve(file.resolveSibling("."), written);
        } catch (IllegalArgumentException e) {
            throw section.mistake(setting, String.valueOf(e.getMessage()));
        }
    }

    Config config() {
        return new Config(revisions, ownSettings);
    }
}
