/**
 * TLS with clients, from a folder of certificates, and with instances, verified against a CA bundle. May use {@code
 * file}, {@code net.fastpath} and {@code problem}.
 */
@NullMarked
package io.wakeline.tls;

import org.jspecify.annotations.NullMarked;
