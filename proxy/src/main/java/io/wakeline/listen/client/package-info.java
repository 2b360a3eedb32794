/**
 * What clients' connections share, whichever protocol they speak. May use {@code exchange}, {@code net} and
 * {@code tls}.
 */
@NullMarked
package io.wakeline.listen.client;

import org.jspecify.annotations.NullMarked;
