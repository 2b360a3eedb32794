package io.wakeline.sync;

import java.util.Set;

/**
 * An order to keep instances out of rotation, ahead of a write that is conditional on {@code version}.
 *
 * @param serial tells it from every other of its epoch, so that an old report never confirms a new order
 * @param whole whether the write is to zero, and so also takes instances that are not named
 */
public record DrainOrder(long epoch, long serial, long version, boolean whole, Set<String> instances) {}
