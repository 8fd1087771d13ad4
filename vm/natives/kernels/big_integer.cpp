// BigInteger's multiplications. Its magnitudes are ints, the most significant first; these work on 64-bit limbs, the
// least significant first, which takes a quarter of the multiplications.
#include "vm/natives/kernels/big_integer.h"

#include <bit>
#include <memory>

#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/natives/kernels/kernel.h"
#include "vm/objects/allocation.h"

namespace demi {
namespace {

using Wide = __uint128_t;
constexpr int kLimbBits = 64;

void load(std::span<const uint32_t> ints, uint64_t* limb) {
  size_t left = ints.size();
  for (; left >= 2; left -= 2) *limb++ = std::rotl(load_word(&ints[left - 2]), 32);
  if (left == 1) *limb = ints[0];
}

class Limbs : public std::span<uint64_t> {
 public:
  // Zero.
  explicit Limbs(size_t count) {
    if (count > small_.size()) large_ = std::make_unique<uint64_t[]>(count);
    span::operator=({large_ ? large_.get() : small_.data(), count});
    std::fill(begin(), end(), 0);
  }

  explicit Limbs(std::span<uint32_t> ints) : Limbs((ints.size() + 1) / 2) { load(ints, data()); }

  Limbs(const Limbs&) = delete;
  Limbs& operator=(const Limbs&) = delete;

 private:
  std::array<uint64_t, 130> small_;
  std::unique_ptr<uint64_t[]> large_;
};

void store(std::span<const uint64_t> limbs, std::span<uint32_t> ints) {
  for (size_t i = 0; i < ints.size() && i < 2 * limbs.size(); ++i)
    ints[ints.size() - 1 - i] = limbs[i / 2] >> i % 2 * 32;
}

// add_multiple() for a row of whole groups of four limbs, at least one. The carry flag serves the additions to `sum`,
// and the overflow flag those between products, so the loop counts with instructions that leave both alone.
uint64_t add_multiple_in_two_chains(uint64_t* sum, std::span<const uint64_t> row, uint64_t factor, uint64_t carry) {
  const uint64_t* limb = row.data();
  size_t groups = row.size() / 4;
  uint64_t low = 0;
  uint64_t high = 0;
  asm volatile(R"(
      xor %k[low], %k[low]
    1:
      .irp at, 0, 16
      mulx \at(%[limb]), %[low], %[high]
      adox %[carry], %[low]
      adcx \at(%[sum]), %[low]
      mov %[low], \at(%[sum])
      mulx \at+8(%[limb]), %[low], %[carry]
      adox %[high], %[low]
      adcx \at+8(%[sum]), %[low]
      mov %[low], \at+8(%[sum])
      .endr
      lea 32(%[limb]), %[limb]
      lea 32(%[sum]), %[sum]
      lea -1(%[groups]), %[groups]
      jrcxz 2f
      jmp 1b
    2:
      adox %[groups], %[carry]
      adcx %[groups], %[carry])"
               : [sum] "+&r"(sum), [limb] "+&r"(limb), [groups] "+&c"(groups), [carry] "+&r"(carry), [low] "=&r"(low),
                 [high] "=&r"(high)
               : "d"(factor)
               : "cc", "memory");
  return carry;
}

// Adds row * factor to as many limbs of `sum`, and returns the carry.
uint64_t add_multiple(uint64_t* sum, std::span<const uint64_t> row, uint64_t factor) {
  static const bool kHasTwoChains = processor_has(feature::kAdx | feature::kBmi2);
  size_t singly = kHasTwoChains ? row.size() % 4 : row.size();
  uint64_t carry = 0;
#pragma GCC unroll 2
  for (uint64_t limb : row.first(singly)) {
    Wide product = Wide{limb} * factor;
    uint64_t low = 0;
    // The carry comes last, so that the loop waits only for its two additions.
    uint64_t high = static_cast<uint64_t>(product >> kLimbBits) +
                    static_cast<uint64_t>(__builtin_add_overflow(static_cast<uint64_t>(product), *sum, &low));
    carry = high + static_cast<uint64_t>(__builtin_add_overflow(low, carry, &low));
    *sum++ = low;
  }
  return singly < row.size() ? add_multiple_in_two_chains(sum, row.subspan(singly), factor, carry) : carry;
}

// These two take a product that is zero.
void multiply(std::span<const uint64_t> x, std::span<const uint64_t> y, std::span<uint64_t> product) {
  if (x.size() > y.size()) std::swap(x, y);
  for (size_t i = 0; i < x.size(); ++i) product[i + y.size()] = add_multiple(&product[i], y, x[i]);
}

// The products of two different limbs are summed once, and then doubled.
void square(std::span<const uint64_t> x, std::span<uint64_t> product) {
  for (size_t i = 0; i < x.size(); ++i)
    product[i + x.size()] = add_multiple(&product[2 * i + 1], x.subspan(i + 1), x[i]);
  Wide carry = 0;
  for (size_t i = 0; i < product.size(); ++i) {
    carry += Wide{product[i]} * 2 + static_cast<uint64_t>(Wide{x[i / 2]} * x[i / 2] >> i % 2 * kLimbBits);
    product[i] = static_cast<uint64_t>(carry);
    carry >>= kLimbBits;
  }
}

// Montgomery's reduction: adds the multiple of the modulus that clears the lower half, and returns the upper half.
std::span<uint64_t> reduce(std::span<uint64_t> product, std::span<const uint64_t> modulus, uint64_t inverse) {
  std::span<uint64_t> upper = product.subspan(modulus.size());
  Wide carry = 0;
  for (size_t i = 0; i < modulus.size(); ++i) {
    carry += Wide{upper[i]} + add_multiple(&product[i], modulus, product[i] * inverse);
    upper[i] = static_cast<uint64_t>(carry);
    carry >>= kLimbBits;
  }
  if (carry == 0 && std::lexicographical_compare(upper.rbegin(), upper.rend(), modulus.rbegin(), modulus.rend())) {
    return upper;
  }
  for (size_t i = 0, borrow = 0; i < upper.size(); ++i) {
    Wide difference = Wide{upper[i]} - modulus[i] - borrow;
    upper[i] = static_cast<uint64_t>(difference);
    borrow = static_cast<size_t>(difference >> kLimbBits) & 1;
  }
  return upper;
}

std::span<uint32_t> magnitude(Array* array, int32_t length) { return within<uint32_t>(array, 0, length); }

void multiply(Array* x, int32_t x_length, Array* y, int32_t y_length, std::span<uint64_t> product) {
  Limbs left(magnitude(x, x_length));
  if (x == y && x_length == y_length) return square(left, product.first(2 * left.size()));
  multiply(left, Limbs(magnitude(y, y_length)), product);
}

// The ints of a piece, which is counted from the least significant.
std::span<uint32_t> ints_of(Pieces::Piece piece, std::span<uint32_t> ints) {
  return ints.subspan(ints.size() - piece.end, piece.size());
}

void load_piece(Pieces& pieces, Array* array, int32_t length, std::span<uint64_t> limbs) {
  std::span<uint32_t> ints = magnitude(array, length);
  Pieces::Piece piece = pieces.next(ints.size(), sizeof(uint32_t));
  load(ints_of(piece, ints), limbs.data() + piece.begin / 2);
}

Array* store_piece(Pieces& pieces, std::span<uint64_t> limbs, Array* array, int32_t length) {
  std::span<uint32_t> ints = magnitude(array, length);
  Pieces::Piece piece = pieces.next(ints.size(), sizeof(uint32_t));
  store(limbs.subspan(piece.begin / 2), ints_of(piece, ints));
  return array;
}

// For any size. The limbs are outside the heap, so the world may stop while they are multiplied.
Array* multiply_to_length(Thread& thread, Handle x, int32_t x_length, Handle y, int32_t y_length, Handle product) {
  int32_t length = x_length + y_length;
  if (!product || product.array()->length < length) {
    product.set(new_array(thread, primitive_array_class(Type::kInt), length));
    if (!product) return nullptr;
  }
  bool is_square = x.get() == y.get() && x_length == y_length;
  begin_blocking(thread);
  Limbs left((x_length + 1) / 2);
  Limbs right((y_length + 1) / 2);
  Limbs limbs(left.size() + right.size());
  end_blocking(thread);
  in_pieces<load_piece>(thread, x.array(), x_length, std::span<uint64_t>(left));
  if (!is_square) in_pieces<load_piece>(thread, y.array(), y_length, std::span<uint64_t>(right));
  begin_blocking(thread);
  is_square ? square(left, limbs) : multiply(left, right, limbs);
  end_blocking(thread);
  return in_pieces<store_piece>(thread, std::span<uint64_t>(limbs), product.array(), length);
}

Array* square_to_length(Thread& thread, Handle x, int32_t length, Handle product) {
  return multiply_to_length(thread, x, length, x, length, product);
}

// The length is even, and the library passes none above 512.
Array* montgomery_multiply(Array* x, Array* y, Array* modulus, int32_t length, int64_t inverse, Array* result) {
  Limbs product(length);
  multiply(x, length, y, length, product);
  store(reduce(product, Limbs(magnitude(modulus, length)), inverse), magnitude(result, length));
  return result;
}

Array* montgomery_square(Array* x, Array* modulus, int32_t length, int64_t inverse, Array* result) {
  return montgomery_multiply(x, x, modulus, length, inverse, result);
}

constexpr BuiltinMethod kMethods[] = {
    builtin<multiply_to_length>("implMultiplyToLen"),
    builtin<square_to_length>("implSquareToLen"),
    kernel<montgomery_multiply, Touch::kWrites, Type::kInt>("implMontgomeryMultiply"),
    kernel<montgomery_square, Touch::kWrites, Type::kInt>("implMontgomerySquare"),
};
const BuiltinTable kTable(jdk::big_integer, kMethods);

}  // namespace

Array* multiply_magnitudes(Array* x, int32_t x_length, Array* y, int32_t y_length, Array* product) {
  Limbs limbs((x_length + 1) / 2 + (y_length + 1) / 2);
  multiply(x, x_length, y, y_length, limbs);
  store(limbs, magnitude(product, x_length + y_length));
  return product;
}

}  // namespace demi
