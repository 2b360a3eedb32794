package io.wakeline.app;

/**
 * Where a port of Wakeline's leads that belongs to one app, whatever the Host.
 *
 * @param port the instance's, as a number or a name
 * @param implicit whether that number is only the Service's own, so that the main port will do if no such one is declared
 */
public record ServicePortRoute(AppId app, String port, boolean implicit, boolean h2c) {}
