package io.wakeline.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A language model with random weights, small enough for the real llama-server to load at once.
 *
 * <p>Each token that it generates is one printable ASCII character, and it never ends a text by itself. So a streamed
 * completion has exactly {@code n_predict} events before the last, where random bytes would be held back or refused
 * as invalid UTF-8. For that, the first element of the hidden state is the same for all tokens and no layer writes to
 * it, and the output layer turns it into a penalty for every other token.
 */
final class TinyModel {
    private static final int WIDTH = 64;
    private static final int FEED_FORWARD_WIDTH = 128;
    private static final int HEADS = 2;
    private static final int SLOTS = 4;
    private static final int TOKENS_PER_SLOT = 8192;

    /** At the ids that llama.cpp assumes. A token for each byte follows them. */
    private static final List<String> SPECIAL_TOKENS = List.of("<unk>", "<s>", "</s>");

    private static final int VOCABULARY = SPECIAL_TOKENS.size() + 256;
    private static final int UNKNOWN_TOKEN = 2;
    private static final int CONTROL_TOKEN = 3;
    private static final int BYTE_TOKEN = 6;

    private TinyModel() {}

    /** Writes the model and returns {@code file}. The same seed gives the same bytes. */
    static Path write(Path file, long seed) {
        var gguf = new GgufWriter();
        addArchitecture(gguf);
        addVocabulary(gguf);
        addWeights(gguf, new Random(seed));
        try {
            return Files.write(file, gguf.toBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The command that serves the model on 127.0.0.1, with the word {@code $PORT} for its port. */
    static List<String> serverCommand(Path model, String alias) {
        var command = new ArrayList<>(List.of("llama-server", "--offline", "--no-ui", "--cache-ram", "0"));
        command.addAll(List.of("--model", model.toAbsolutePath().toString(), "--alias", alias));
        command.addAll(List.of("--host", "127.0.0.1", "--port", "$PORT", "--threads", "1"));
        command.addAll(List.of("--parallel", "" + SLOTS, "--ctx-size", "" + SLOTS * TOKENS_PER_SLOT));
        return List.copyOf(command);
    }

    private static void addArchitecture(GgufWriter gguf) {
        gguf.put("general.architecture", "llama");
        gguf.put("llama.context_length", TOKENS_PER_SLOT);
        gguf.put("llama.embedding_length", WIDTH);
        gguf.put("llama.block_count", 1);
        gguf.put("llama.feed_forward_length", FEED_FORWARD_WIDTH);
        gguf.put("llama.attention.head_count", HEADS);
        gguf.put("llama.attention.layer_norm_rms_epsilon", 1e-5f);
        gguf.put("llama.rope.dimension_count", WIDTH / HEADS);
    }

    private static void addVocabulary(GgufWriter gguf) {
        var tokens = new String[VOCABULARY];
        var types = new int[VOCABULARY];
        for (int id = 0; id < VOCABULARY; id++) {
            if (id < SPECIAL_TOKENS.size()) {
                tokens[id] = SPECIAL_TOKENS.get(id);
                types[id] = id == 0 ? UNKNOWN_TOKEN : CONTROL_TOKEN;
            } else {
                tokens[id] = "<0x%02X>".formatted(id - SPECIAL_TOKENS.size());
                types[id] = BYTE_TOKEN;
            }
        }
        gguf.put("tokenizer.ggml.model", "llama");
        gguf.put("tokenizer.ggml.tokens", tokens);
        gguf.put("tokenizer.ggml.token_type", types);
    }

    private static void addWeights(GgufWriter gguf, Random random) {
        Weights any = (row, column) -> (float) (random.nextGaussian() / Math.sqrt(WIDTH));
        Weights sparingFirst = (row, column) -> row == 0 ? 0 : any.at(row, column);
        gguf.tensor("token_embd", VOCABULARY, WIDTH, (token, column) -> column == 0 ? 1 : any.at(token, column));
        for (String name : List.of("blk.0.attn_norm", "blk.0.ffn_norm", "output_norm")) {
            gguf.tensor(name, 1, WIDTH, (row, column) -> 1);
        }
        for (String name : List.of("blk.0.attn_q", "blk.0.attn_k", "blk.0.attn_v")) {
            gguf.tensor(name, WIDTH, WIDTH, any);
        }
        gguf.tensor("blk.0.attn_output", WIDTH, WIDTH, sparingFirst);
        gguf.tensor("blk.0.ffn_gate", FEED_FORWARD_WIDTH, WIDTH, any);
        gguf.tensor("blk.0.ffn_up", FEED_FORWARD_WIDTH, WIDTH, any);
        gguf.tensor("blk.0.ffn_down", WIDTH, FEED_FORWARD_WIDTH, sparingFirst);
        gguf.tensor(
                "output",
                VOCABULARY,
                WIDTH,
                (token, column) -> column == 0 && !isPrintable(token) ? -1000 : any.at(token, column));
    }

    private static boolean isPrintable(int token) {
        int character = token - SPECIAL_TOKENS.size();
        return character >= ' ' && character <= '~';
    }

    private interface Weights {
        float at(int row, int column);
    }

    /** Version 3 of GGUF: a header, the metadata, a description of each tensor, and then their data. */
    private static final class GgufWriter {
        private static final int VERSION = 3;
        private static final int ALIGNMENT = 32;
        private static final int F32_TENSOR = 0;
        private static final int UINT32 = 4;
        private static final int INT32 = 5;
        private static final int FLOAT32 = 6;
        private static final int STRING = 8;
        private static final int ARRAY = 9;

        private final LittleEndianBytes metadata = new LittleEndianBytes();
        private final LittleEndianBytes descriptions = new LittleEndianBytes();
        private final LittleEndianBytes data = new LittleEndianBytes();
        private int keys;
        private int tensors;

        void put(String key, int value) {
            entry(key, UINT32).int32(value);
        }

        void put(String key, float value) {
            entry(key, FLOAT32).float32(value);
        }

        void put(String key, String value) {
            entry(key, STRING).string(value);
        }

        void put(String key, int[] values) {
            entry(key, ARRAY).int32(INT32).int64(values.length);
            for (int value : values) {
                metadata.int32(value);
            }
        }

        void put(String key, String[] values) {
            entry(key, ARRAY).int32(STRING).int64(values.length);
            for (String value : values) {
                metadata.string(value);
            }
        }

        private LittleEndianBytes entry(String key, int type) {
            keys++;
            return metadata.string(key).int32(type);
        }

        void tensor(String name, int rows, int columns, Weights weights) {
            tensors++;
            descriptions.string(name + ".weight").int32(2).int64(columns).int64(rows);
            descriptions.int32(F32_TENSOR).int64(data.size());
            for (int row = 0; row < rows; row++) {
                for (int column = 0; column < columns; column++) {
                    data.float32(weights.at(row, column));
                }
            }
            data.padTo(ALIGNMENT);
        }

        byte[] toBytes() {
            var file = new LittleEndianBytes();
            file.writeBytes("GGUF".getBytes(UTF_8));
            file.int32(VERSION).int64(tensors).int64(keys);
            file.writeBytes(metadata.toByteArray());
            file.writeBytes(descriptions.toByteArray());
            file.padTo(ALIGNMENT);
            file.writeBytes(data.toByteArray());
            return file.toByteArray();
        }
    }

    private static final class LittleEndianBytes extends ByteArrayOutputStream {
        LittleEndianBytes int32(int value) {
            for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
                write(value >>> shift);
            }
            return this;
        }

        LittleEndianBytes int64(long value) {
            return int32((int) value).int32((int) (value >>> Integer.SIZE));
        }

        void float32(float value) {
            int32(Float.floatToIntBits(value));
        }

        LittleEndianBytes string(String value) {
            byte[] bytes = value.getBytes(UTF_8);
            int64(bytes.length).writeBytes(bytes);
            return this;
        }

        void padTo(int alignment) {
            writeBytes(new byte[Math.floorMod(-size(), alignment)]);
        }
    }
}
