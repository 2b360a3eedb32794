/** Certificates from a folder, and TLS for clients. May use {@code file}, {@code net.fastpath} and {@code problem}. */
@NullMarked
package io.wakeline.tls;

import org.jspecify.annotations.NullMarked;
