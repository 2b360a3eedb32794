package io.wakeline.app;

import io.wakeline.settings.Settings;

/** One version of an app, with the settings in force for it. */
public record Revision(RevisionId id, Settings settings) {}
