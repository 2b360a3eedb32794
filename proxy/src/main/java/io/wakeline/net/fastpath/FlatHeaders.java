package io.wakeline.net.fastpath;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.handler.codec.http.HttpHeaderValidationUtil;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import io.wakeline.net.NameFilter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A head's fields as their own HTTP/1 lines, each {@code Name: value} with CRLF, in one array. They can be passed on
 * by copying it, and a value becomes an object only when it is asked for.
 */
public final class FlatHeaders extends AbstractHeaders {
    /** The colon, its space, and CRLF. */
    private static final int PUNCTUATION = 4;

    private byte[] lines;
    private int end;
    /** For each field, the length of its name and then that of its line. */
    private int[] lengths;

    private int count;
    /** Has the {@link #bit} of every name here, so that most searches for an absent one end at once. */
    private long names;

    /** Takes over both arrays, which are full. */
    FlatHeaders(byte[] lines, int[] lengths, long names) {
        this.lines = lines;
        this.end = lines.length;
        this.lengths = lengths;
        this.count = lengths.length / 2;
        this.names = names;
    }

    /** One of 64 bits, whatever the name's case. A shift uses only the lowest six bits of its distance. */
    static long bit(int firstChar, int length) {
        return 1L << ((firstChar & 0x1f) * 7 + length);
    }

    /** Takes a field as its places in an array, which it must not keep. */
    interface FieldConsumer {
        void accept(byte[] bytes, int name, int nameLength, int value, int valueLength);
    }

    /** Of all the lines. */
    int bytes() {
        return end;
    }

    void forEach(FieldConsumer out) {
        for (int i = 0, at = 0; i < count; at += lineLength(i++)) {
            out.accept(lines, at, nameLength(i), at + nameLength(i) + 2, lineLength(i) - nameLength(i) - PUNCTUATION);
        }
    }

    public void writeTo(MessageBuffer out) {
        out.append(lines, 0, end);
    }

    /** Writes the fields that {@code passes}, which is asked only about those that {@code doubtful} may contain. */
    public void writeTo(MessageBuffer out, NameFilter doubtful, BiPredicate<CharSequence, CharSequence> passes) {
        int unwritten = 0;
        for (int i = 0, at = 0; i < count; at += lineLength(i++)) {
            if (doubtful.mayContain(lines[at], nameLength(i)) && !passes.test(name(i, at), value(i, at))) {
                out.append(lines, unwritten, at - unwritten);
                unwritten = at + lineLength(i);
            }
        }
        out.append(lines, unwritten, end - unwritten);
    }

    private int nameLength(int field) {
        return lengths[2 * field];
    }

    private int lineLength(int field) {
        return lengths[2 * field + 1];
    }

    /** A view, as is the next. {@code at} is where the field's line begins. */
    private AsciiString name(int field, int at) {
        return new AsciiString(lines, at, nameLength(field), false);
    }

    private AsciiString value(int field, int at) {
        return new AsciiString(
                lines, at + nameLength(field) + 2, lineLength(field) - nameLength(field) - PUNCTUATION, false);
    }

    @SuppressWarnings("deprecation") // With a high byte of zero this is Latin-1, and needs no decoder.
    private String text(int field) {
        int from = start(field) + nameLength(field) + 2;
        return new String(lines, 0, from, lineLength(field) - nameLength(field) - PUNCTUATION);
    }

    private int start(int field) {
        int at = 0;
        for (int i = 0; i < field; i++) {
            at += lineLength(i);
        }
        return at;
    }

    /** The first field of this name, from the given one on, or -1. */
    private int find(CharSequence name, int from) {
        return name.isEmpty() || (names & bit(name.charAt(0), name.length())) == 0 ? -1 : search(name, from);
    }

    private int search(CharSequence name, int from) {
        int length = name.length();
        for (int i = from, at = start(from); i < count; at += lineLength(i++)) {
            if (nameLength(i) == length && isAt(name, at)) {
                return i;
            }
        }
        return -1;
    }

    private boolean isAt(CharSequence name, int at) {
        for (int i = 0; i < name.length(); i++) {
            if (AsciiString.toLowerCase((char) (lines[at + i] & 0xff)) != AsciiString.toLowerCase(name.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public @Nullable String get(CharSequence name) {
        int field = find(name, 0);
        return field < 0 ? null : text(field);
    }

    @Override
    public List<String> getAll(CharSequence name) {
        int field = find(name, 0);
        if (field < 0) {
            return List.of();
        }
        List<String> values = new ArrayList<>(2);
        for (; field >= 0; field = search(name, field + 1)) {
            values.add(text(field));
        }
        return values;
    }

    @Override
    public boolean contains(CharSequence name) {
        return find(name, 0) >= 0;
    }

    @Override
    public HttpHeaders add(CharSequence name, Object value) {
        String text = value.toString();
        if (name.isEmpty()
                || HttpHeaderValidationUtil.validateToken(name) >= 0
                || HttpHeaderValidationUtil.validateValidHeaderValue(text) >= 0) {
            throw new IllegalArgumentException("a field's name or value has a character that HTTP forbids");
        }
        byte[] line = (name + ": " + text + "\r\n").getBytes(ISO_8859_1);
        // No spare room, which a held request would not be charged for. Wakeline adds only a few fields.
        lines = end + line.length <= lines.length ? lines : Arrays.copyOf(lines, end + line.length);
        lengths = 2 * count < lengths.length ? lengths : Arrays.copyOf(lengths, 4 * count + 2);
        System.arraycopy(line, 0, lines, end, line.length);
        end += line.length;
        lengths[2 * count] = name.length();
        lengths[2 * count++ + 1] = line.length;
        names |= bit(name.charAt(0), name.length());
        return this;
    }

    @Override
    public HttpHeaders remove(CharSequence name) {
        for (int field = find(name, 0); field >= 0; field = search(name, field)) {
            int at = start(field);
            end -= lineLength(field);
            System.arraycopy(lines, at + lineLength(field), lines, at, end - at);
            System.arraycopy(lengths, 2 * field + 2, lengths, 2 * field, 2 * (--count - field));
        }
        return this;
    }

    @Override
    public HttpHeaders clear() {
        count = 0;
        end = 0;
        return this;
    }

    @Override
    public int size() {
        return count;
    }

    /** Over copies, since an HPACK table keeps what it is given, and a removal moves the bytes. */
    @Override
    public Iterator<Map.Entry<CharSequence, CharSequence>> iteratorCharSequence() {
        List<Map.Entry<CharSequence, CharSequence>> entries = new ArrayList<>(count);
        for (int i = 0, at = 0; i < count; at += lineLength(i++)) {
            entries.add(Map.entry(copy(name(i, at)), copy(value(i, at))));
        }
        return entries.iterator();
    }

    private static AsciiString copy(AsciiString view) {
        return new AsciiString(view.toByteArray(), false);
    }
}
