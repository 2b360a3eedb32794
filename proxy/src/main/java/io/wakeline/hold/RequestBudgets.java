package io.wakeline.hold;

/**
 * What requests are rationed by.
 *
 * @param memory bytes, taken while a request is held, by its body until an instance has that, and by a large head
 *     until its request ends
 * @param sockets one for a client's connection that carries only this request, and one at an instance
 */
public record RequestBudgets(SharedBudget memory, SharedBudget sockets) {}
