#include "base/fingerprint.h"

#include <bit>
#include <cstring>
#include <utility>

namespace reckon {
namespace {

static_assert(std::endian::native == std::endian::little, "Hashes and TF's files take words as little-endian.");

constexpr uint64_t kPrime0 = 0xc3a5c85c97cb3127;
constexpr uint64_t kPrime1 = 0xb492b66fbe98f273;
constexpr uint64_t kPrime2 = 0x9ae16a3b2f90404f;
constexpr size_t kBlockSize = 64;

struct Pair {
  uint64_t low = 0;
  uint64_t high = 0;
};

template <class Word = uint64_t>
uint64_t load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

uint64_t mix(uint64_t x) { return x ^ (x >> 47); }

uint64_t fold(Pair pair, uint64_t multiplier) {
  return mix((pair.high ^ mix((pair.low ^ pair.high) * multiplier)) * multiplier) * multiplier;
}

uint64_t multiplier_for(size_t size) { return kPrime2 + 2 * size; }

uint64_t hash_up_to_16(const char* bytes, size_t size) {
  const uint64_t multiplier = multiplier_for(size);
  if (size >= 8) {
    const uint64_t head = load(bytes) + kPrime2, tail = load(bytes + size - 8);
    return fold({std::rotr(tail, 37) * multiplier + head, (std::rotr(head, 25) + tail) * multiplier}, multiplier);
  }
  if (size >= 4) return fold({size + (load<uint32_t>(bytes) << 3), load<uint32_t>(bytes + size - 4)}, multiplier);
  if (size == 0) return kPrime2;
  const uint64_t head = load<uint8_t>(bytes) + (load<uint8_t>(bytes + size / 2) << 8);
  const uint64_t tail = size + (load<uint8_t>(bytes + size - 1) << 2);
  return mix((head * kPrime2) ^ (tail * kPrime0)) * kPrime2;
}

Pair stir(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t salt) {
  return {std::rotr(a + b, 43) + std::rotr(c, 30) + d, a + std::rotr(b + salt, 18) + c};
}

// Stirs the outer 16 bytes at each end, and past 32 bytes the next 16 too.
uint64_t hash_up_to_64(const char* bytes, size_t size) {
  const uint64_t multiplier = multiplier_for(size);
  const char* end = bytes + size;
  const uint64_t head = load(bytes) * (size <= 32 ? kPrime1 : kPrime2);
  const Pair outer = stir(head, load(bytes + 8), load(end - 8) * multiplier, load(end - 16) * kPrime2, kPrime2);
  const uint64_t hash = fold(outer, multiplier);
  if (size <= 32) return hash;
  const Pair inner = stir(load(bytes + 16) * multiplier, load(bytes + 24), (outer.low + load(end - 32)) * multiplier,
                          (hash + load(end - 24)) * multiplier, head);
  return fold(inner, multiplier);
}

Pair absorb_32(const char* bytes, Pair seed) {
  const uint64_t first = seed.low + load(bytes), last = load(bytes + 24);
  const uint64_t sum = first + load(bytes + 8) + load(bytes + 16);
  return {sum + last, std::rotr(seed.high + first + last, 21) + std::rotr(sum, 44) + first};
}

struct BlockState {
  uint64_t x, y, z;
  Pair front, back;  // Of the two halves of the last block.

  void absorb(const char* block, uint64_t multiplier, uint64_t weight) {
    x = (std::rotr(x + y + front.low + load(block + 8), 37) * multiplier) ^ (back.high * weight);
    y = std::rotr(y + front.high + load(block + 48), 42) * multiplier + front.low * weight + load(block + 40);
    z = std::rotr(z + back.low, 33) * multiplier;
    front = absorb_32(block, {front.high * multiplier, x + back.low});
    back = absorb_32(block + 32, {z + back.high, y + load(block + 16)});
    std::swap(x, z);
  }
};

// Out of line, so that short keys do not pay for saving its registers.
[[gnu::noinline]] uint64_t hash_blocks(const char* bytes, size_t size) {
  constexpr uint64_t kSeed = 81, kStart = kSeed * kPrime1 + 113;
  BlockState state{.x = kSeed * kPrime2 + load(bytes), .y = kStart, .z = mix(kStart * kPrime2 + 113) * kPrime2};
  for (size_t at = 0; at + kBlockSize < size; at += kBlockSize) state.absorb(bytes + at, kPrime1, 1);

  // The last block ends with the input, so it may overlap the one before.
  const uint64_t multiplier = kPrime1 + 2 * (state.z & 0xff);
  state.back.low += (size - 1) % kBlockSize;
  state.front.low += state.back.low;
  state.back.low += state.front.low;
  state.absorb(bytes + size - kBlockSize, multiplier, 9);
  return fold({fold({state.front.low, state.back.low}, multiplier) + mix(state.y) * kPrime0 + state.z,
               fold({state.front.high, state.back.high}, multiplier) + state.x},
              multiplier);
}

}  // namespace

uint64_t fingerprint64(std::string_view bytes) {
  if (bytes.size() <= 16) return hash_up_to_16(bytes.data(), bytes.size());
  if (bytes.size() <= kBlockSize) return hash_up_to_64(bytes.data(), bytes.size());
  return hash_blocks(bytes.data(), bytes.size());
}

}  // namespace reckon
