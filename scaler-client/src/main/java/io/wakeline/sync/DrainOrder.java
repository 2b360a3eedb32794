package io.wakeline.sync;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Set;

/**
 * An order to keep instances out of rotation, ahead of a write that is conditional on {@code version}.
 *
 * @param serial tells it from every other of its epoch, so that an old report never confirms a new order
 * @param toZero whether the write is to zero, and so also takes instances that are not named
 */
public record DrainOrder(
        @JsonProperty("epoch") long epoch,
        @JsonProperty("serial") long serial,
        @JsonProperty("version") long version,
        @JsonProperty("whole") boolean toZero,
        @JsonProperty("instances") Set<String> instances) {}
