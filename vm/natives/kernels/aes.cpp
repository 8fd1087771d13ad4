// AES (FIPS 197), alone and in the modes ECB, CBC and CTR (SP 800-38A). No branch and no address depends on a key, a
// counter or the data. The library shares its modes among all its ciphers, so these decline any other.
#include <optional>
#include <utility>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/natives/kernels/vectors.h"

namespace demi {
namespace {

constexpr size_t kBlock = 16;
// An instruction takes several cycles, and so many blocks at once keep the processor busy meanwhile.
constexpr size_t kBatch = 8;

enum class Way : uint8_t { kEncrypt, kDecrypt };

// The library's expanded key: four big-endian words for each round, and four more. The key for decrypting is that of
// the equivalent inverse cipher, with the last round's words moved to the front.
using Keys = std::span<const uint32_t>;

// Empty if it has been given no key.
Keys keys_of(Object* aes) {
  Object* keys = jdk::aes_crypt.round_keys.get(aes);
  return keys != nullptr ? within<uint32_t>(as_array(keys)) : Keys{};
}

Keys keys_of_mode(Object* mode) {
  Object* cipher = jdk::feedback_cipher.embedded_cipher.get(mode);
  return cipher != nullptr && jdk::aes_crypt.is(*cipher->klass) ? keys_of(cipher) : Keys{};
}

template <Way way, size_t count>
[[gnu::target("aes,sse4.1"), gnu::always_inline]] inline void transform(Keys keys, __m128i (&blocks)[count]) {
  const uint32_t* at = keys.data() + (way == Way::kEncrypt ? 0 : 4);
  const uint32_t* end = keys.data() + keys.size() - (way == Way::kEncrypt ? 4 : 0);
  __m128i key = reverse_bytes_of_ints(load_vector(at));
#pragma GCC unroll 8
  for (__m128i& block : blocks) block ^= key;
  for (at += 4; at < end; at += 4) {
    key = reverse_bytes_of_ints(load_vector(at));
#pragma GCC unroll 8
    for (__m128i& block : blocks)
      block = way == Way::kEncrypt ? _mm_aesenc_si128(block, key) : _mm_aesdec_si128(block, key);
  }
  key = reverse_bytes_of_ints(load_vector(way == Way::kEncrypt ? end : keys.data()));
#pragma GCC unroll 8
  for (__m128i& block : blocks)
    block = way == Way::kEncrypt ? _mm_aesenclast_si128(block, key) : _mm_aesdeclast_si128(block, key);
}

// Bytes to read, and as many to write.
struct Transfer {
  const uint8_t* in;
  uint8_t* out;
  size_t size;

  // Nothing unless both ranges are within their arrays.
  static std::optional<Transfer> between(Array* in, int32_t from, Array* out, int32_t to, int32_t count) {
    if (!holds(in, from, count) || !holds(out, to, count)) return std::nullopt;
    return Transfer{in->data<uint8_t>() + from, out->data<uint8_t>() + to, static_cast<size_t>(count)};
  }
  // Whether a write may reach input that is yet to be read, if the last `kept` bytes that were read count as such.
  // The result would then depend on how many blocks are done at once.
  bool overtakes(size_t kept) const { return out + kept > in && out < in + size; }
  Transfer part(Pieces::Piece piece) const { return {in + piece.begin, out + piece.begin, piece.size()}; }
  void skip(size_t count) { *this = part({count, size}); }
};

// Each mode has a `step<count>`, which does that many blocks, and reads them all before it writes any.
template <typename Mode>
[[gnu::target("aes,sse4.1"), gnu::always_inline]] inline void do_blocks(Mode& mode, Transfer& bytes) {
  for (; bytes.size >= Mode::kAtOnce * kBlock; bytes.skip(Mode::kAtOnce * kBlock))
    mode.template step<Mode::kAtOnce>(bytes);
  for (; bytes.size >= kBlock; bytes.skip(kBlock)) mode.template step<1>(bytes);
}

template <size_t count>
[[gnu::always_inline]] inline void load_blocks(__m128i (&blocks)[count], const uint8_t* in) {
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) blocks[i] = load_vector(in + i * kBlock);
}

template <size_t count>
[[gnu::always_inline]] inline void store_blocks(uint8_t* out, const __m128i (&blocks)[count]) {
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) store_vector(out + i * kBlock, blocks[i]);
}

template <Way way>
struct Ecb {
  static constexpr size_t kAtOnce = kBatch;
  static constexpr size_t kKeptBytes = 0;
  Keys keys;

  template <size_t count>
  [[gnu::target("aes,sse4.1"), gnu::always_inline]] void step(const Transfer& bytes) {
    __m128i blocks[count];
    load_blocks(blocks, bytes.in);
    transform<way>(keys, blocks);
    store_blocks(bytes.out, blocks);
  }
  [[gnu::target("aes,sse4.1")]] static void run(Object* /*mode*/, Keys keys, Transfer bytes) {
    Ecb mode{keys};
    do_blocks(mode, bytes);
  }
};

template <Way way>
struct Cbc {
  // To encrypt a block takes the result of the one before.
  static constexpr size_t kAtOnce = way == Way::kEncrypt ? 1 : kBatch;
  // The library reads a block again after it has written its plain text.
  static constexpr size_t kKeptBytes = way == Way::kEncrypt ? 0 : kBlock;
  Keys keys;
  // The last block of cipher text.
  __m128i chain;

  template <size_t count>
  [[gnu::target("aes,sse4.1"), gnu::always_inline]] void step(const Transfer& bytes) {
    __m128i blocks[count];
    load_blocks(blocks, bytes.in);
    if constexpr (way == Way::kEncrypt) {
      blocks[0] ^= chain;
      transform<way>(keys, blocks);
      chain = blocks[0];
    } else {
      transform<way>(keys, blocks);
#pragma GCC unroll 8
      for (size_t i = 0; i < count; ++i) blocks[i] ^= std::exchange(chain, load_vector(bytes.in + i * kBlock));
    }
    store_blocks(bytes.out, blocks);
  }
  [[gnu::target("aes,sse4.1")]] static void run(Object* object, Keys keys, Transfer bytes) {
    auto* chain = as_array(jdk::cipher_block_chaining.chain.get(object))->data<uint8_t>();
    Cbc mode{keys, load_vector(chain)};
    do_blocks(mode, bytes);
    store_vector(chain, mode.chain);
  }
};

struct Ctr {
  static constexpr size_t kAtOnce = kBatch;
  static constexpr size_t kKeptBytes = 0;
  static constexpr size_t kWideBytes = kBatch * sizeof(__m256i);
  Keys keys;
  // The next counter, as a number of 128 bits.
  __m128i counter;

  [[gnu::target("aes,sse4.1"), gnu::always_inline]] __m128i take_counter() {
    __m128i block = reverse_bytes(counter);
    counter += _mm_set_epi64x(0, 1);
    // Where the lower half has become zero, the comparison gives -1.
    counter -= _mm_slli_si128(_mm_cmpeq_epi64(counter, _mm_setzero_si128()), 8);
    return block;
  }
  template <size_t count>
  [[gnu::target("aes,sse4.1"), gnu::always_inline]] void step(const Transfer& bytes) {
    __m128i blocks[count];
#pragma GCC unroll 8
    for (__m128i& block : blocks) block = take_counter();
    transform<Way::kEncrypt>(keys, blocks);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) blocks[i] ^= load_vector(bytes.in + i * kBlock);
    store_blocks(bytes.out, blocks);
  }
  [[gnu::target("avx2")]] __m256i twice(size_t word) const {
    return _mm256_broadcastsi128_si256(reverse_bytes_of_ints(load_vector(&keys[word])));
  }
  // The same with two blocks in each vector, for as long as there is a whole batch of those.
  [[gnu::target("aes,vaes,avx2")]] void wide_steps(Transfer& bytes) {
    __m128i first = reverse_bytes(take_counter());
    __m256i counters = _mm256_set_m128i(counter, first);
    for (; bytes.size >= kWideBytes; bytes.skip(kWideBytes)) {
      __m256i pairs[kBatch];
      __m256i key = twice(0);
#pragma GCC unroll 8
      for (__m256i& pair : pairs) {
        pair = reverse_bytes_of_halves(counters) ^ key;
        counters += _mm256_set_epi64x(0, 2, 0, 2);
        counters -= _mm256_slli_si256(_mm256_cmpeq_epi64(_mm256_srli_epi64(counters, 1), __m256i{}), 8);
      }
      for (size_t word = 4; word < keys.size() - 4; word += 4) {
        key = twice(word);
#pragma GCC unroll 8
        for (__m256i& pair : pairs) pair = _mm256_aesenc_epi128(pair, key);
      }
      key = twice(keys.size() - 4);
#pragma GCC unroll 8
      for (size_t i = 0; i < kBatch; ++i) {
        size_t at = i * sizeof(__m256i);
        store_wide(bytes.out + at, _mm256_aesenclast_epi128(pairs[i], key) ^ load_wide(bytes.in + at));
      }
    }
    counter = _mm256_castsi256_si128(counters);
  }
  // The object keeps the last block of the key stream, and how much of that has been used.
  [[gnu::target("aes,sse4.1")]] static void run(Object* object, Keys keys, Transfer bytes) {
    auto* counter = as_array(jdk::counter_mode.counter.get(object))->data<uint8_t>();
    auto* stream = as_array(jdk::counter_mode.encrypted_counter.get(object))->data<uint8_t>();
    auto used = static_cast<uint32_t>(jdk::counter_mode.used.get(object));
    for (; used < kBlock && bytes.size > 0; bytes.skip(1)) *bytes.out = *bytes.in ^ stream[used++];
    Ctr mode{keys, reverse_bytes(load_vector(counter))};
    if (bytes.size >= kWideBytes && processor_has(feature::kWideAes)) mode.wide_steps(bytes);
    do_blocks(mode, bytes);
    if (bytes.size > 0) {
      __m128i last[1] = {mode.take_counter()};
      transform<Way::kEncrypt>(keys, last);
      store_blocks(stream, last);
      for (used = 0; used < bytes.size; ++used) bytes.out[used] = bytes.in[used] ^ stream[used];
    }
    store_vector(counter, reverse_bytes(mode.counter));
    jdk::counter_mode.used.set(object, static_cast<int32_t>(used));
  }
};

template <Way way>
int32_t crypt_block(Pieces& /*pieces*/, Object* aes, Array* in, int32_t from, Array* out, int32_t to) {
  Keys keys = keys_of(aes);
  std::optional<Transfer> bytes = Transfer::between(in, from, out, to, kBlock);
  if (keys.empty() || !bytes) return kUnfinished;
  Ecb<way>::run(nullptr, keys, *bytes);
  return 0;
}

template <typename Mode>
int32_t crypt(Pieces& pieces, Object* mode, Array* in, int32_t from, int32_t count, Array* out, int32_t to) {
  Keys keys = keys_of_mode(mode);
  std::optional<Transfer> bytes = Transfer::between(in, from, out, to, count);
  if (keys.empty() || !bytes || bytes->overtakes(Mode::kKeptBytes)) return kUnfinished;
  Mode::run(mode, keys, bytes->part(pieces.next(bytes->size)));
  return count;
}

constexpr Features kNeeded = feature::kAes | feature::kSse41;
constexpr std::string_view kOfBlock = "([BI[BI)V";
constexpr std::string_view kOfMode = "([BII[BI)I";

constexpr BuiltinMethod kAesMethods[] = {
    shortcut<crypt_block<Way::kEncrypt>>("implEncryptBlock", kOfBlock).needing(kNeeded),
    shortcut<crypt_block<Way::kDecrypt>>("implDecryptBlock", kOfBlock).needing(kNeeded),
};
const BuiltinTable kAes(jdk::aes_crypt, kAesMethods);

constexpr BuiltinMethod kEcbMethods[] = {
    shortcut<crypt<Ecb<Way::kEncrypt>>>("implECBEncrypt", kOfMode).needing(kNeeded),
    shortcut<crypt<Ecb<Way::kDecrypt>>>("implECBDecrypt", kOfMode).needing(kNeeded),
};
const BuiltinTable kEcb(jdk::electronic_code_book, kEcbMethods);

constexpr BuiltinMethod kCbcMethods[] = {
    shortcut<crypt<Cbc<Way::kEncrypt>>>("implEncrypt", kOfMode).needing(kNeeded),
    shortcut<crypt<Cbc<Way::kDecrypt>>>("implDecrypt", kOfMode).needing(kNeeded),
};
const BuiltinTable kCbc(jdk::cipher_block_chaining, kCbcMethods);

constexpr BuiltinMethod kCtrMethods[] = {shortcut<crypt<Ctr>>("implCrypt", kOfMode).needing(kNeeded)};
const BuiltinTable kCtr(jdk::counter_mode, kCtrMethods);

}  // namespace
}  // namespace demi
