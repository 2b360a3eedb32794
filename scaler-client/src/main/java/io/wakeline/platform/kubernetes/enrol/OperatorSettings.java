package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.settings.Settings;

/** What the installation's operator has set for every app. */
public record OperatorSettings(Settings defaults, AllowedHosts allowedHosts) {}
