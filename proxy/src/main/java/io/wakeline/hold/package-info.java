/**
 * Each revision's queue, its instances' slots and its totals. No Netty, threads or clock. May use {@code sync} and
 * {@code slots}.
 */
@NullMarked
package io.wakeline.hold;

import org.jspecify.annotations.NullMarked;
