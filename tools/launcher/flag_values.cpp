#include "tools/launcher/flag_values.h"

#include <charconv>
#include <cstdlib>

#include "runtime/heap/sizing.h"
#include "runtime/threads/lifecycle.h"
#include "vm/options.h"

namespace demi {
namespace {

constexpr size_t kMinStack = 64 * kKiB;

size_t within(size_t bytes, size_t least, size_t most) {
  if (bytes < least) throw UsageError("the least allowed is " + std::to_string(least / kKiB) + "k");
  if (bytes > most) throw UsageError("the most allowed is " + std::to_string(most / kMiB) + "m");
  return bytes;
}

}  // namespace

uint64_t parse_number(std::string_view text, uint64_t least, uint64_t most) {
  uint64_t value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) {
    throw UsageError("expected a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

std::optional<size_t> read_size(std::string_view text) {
  size_t value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  size_t unit = text.end() - end == 1 ? std::string_view("kKmMgGtT").find(*end) : std::string_view::npos;
  size_t shift = unit != std::string_view::npos ? 10 * (unit / 2 + 1) : 0;
  if (error != std::errc() || (end != text.end() && shift == 0) || value > SIZE_MAX >> shift) return std::nullopt;
  return value << shift;
}

size_t parse_size(std::string_view text, size_t least, size_t most) {
  std::optional<size_t> bytes = read_size(text);
  if (!bytes) throw UsageError("expected a size, such as 512k, 64m or 2g");
  return within(*bytes, least, most);
}

std::optional<double> read_real(std::string_view text) {
  double value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

double parse_percentage(std::string_view text) {
  std::optional<double> value = read_real(text);
  if (value >= 0 && value <= 100) return *value;
  throw UsageError("expected a number from 0 to 100");
}

size_t parse_heap_limit(std::string_view text) { return parse_size(text, Sizing::kSmallestHeap); }

size_t parse_stack_size(std::string_view text, size_t unit) {
  size_t bytes = parse_size(text, 0, kMaxStackSize) * unit;
  return bytes == 0 ? VmOptions().stack_bytes : within(bytes, kMinStack, kMaxStackSize);
}

}  // namespace demi
