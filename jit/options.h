// What the command line can say to the JIT. The launcher fills it in before start_jit().
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace demi::jit {

enum class Tier : uint8_t { kQuick, kFull };
enum class Devirtualize : uint8_t { kNone, kFinal, kHierarchy };
enum class CacheMiss : uint8_t { kRebind, kTable };

inline constexpr int kMaxCacheSize = 8;

// This pass has a part in the front end too.
inline constexpr std::string_view kLocksPass = "locks";
// What --disable-pass can turn off besides passes.
inline constexpr std::string_view kJumpTables = "jump-tables";
inline constexpr std::string_view kSavedRegisters = "saved-registers";
inline constexpr std::string_view kLateFrames = "late-frames";
inline constexpr std::string_view kShortJumps = "short-jumps";
inline constexpr std::string_view kIntrinsicsPart = "intrinsics";
inline constexpr std::string_view kBuilderChains = "builder-chains";
inline constexpr std::array kOptionalParts{kJumpTables, kSavedRegisters, kLateFrames,
                                           kShortJumps, kIntrinsicsPart, kBuilderChains};

// --dispatch-at=File.java:21=vtable
struct SiteStrategy {
  std::string file;
  int line;
  std::string strategy;
};

// -XX:CompileCommand=dontinline,Shop.total
struct CompileCommand {
  enum class Kind : uint8_t { kInline, kDontInline, kExclude, kCompileOnly, kBlackhole };

  Kind kind;
  // Each may start and end with a star. The class's name has slashes.
  std::string holder;
  std::string name;
  // How the descriptor starts.
  std::string descriptor;
  bool is_on = true;
};

struct Options {
  // One of strategy_names().
  std::string dispatch = "adaptive";
  std::vector<SiteStrategy> dispatch_at;
  int cache_size = 4;
  CacheMiss cache_miss = CacheMiss::kTable;
  Devirtualize devirtualize = Devirtualize::kHierarchy;
  bool inlining = true;
  std::vector<CompileCommand> commands;
  // Calls before the full compile.
  uint32_t threshold = 4000;
  std::optional<Tier> only_tier;
  bool synchronous = false;
  // Whether profiles and code are taken from the cache, and kept there.
  bool uses_saved_code = false;
  // What they are kept under: it tells programs apart, and whatever else shapes code and is not among these options.
  std::string program;
  // The most threads that compile. Zero leaves it to the number of processors.
  int compiler_count = 0;
  // Each is one of optional_pass_names().
  std::vector<std::string> disabled_passes;
  bool perf_map = false;
  // The seed from which guards fail at random.
  std::optional<uint64_t> deopt_stress;
  // Keep what inspect_code() needs.
  bool keep_listings = false;
  // Keep what positions.h needs. Listings do too.
  bool keep_positions = false;
  // Zero is all of kCodeRegion.
  size_t code_cache_bytes = 0;

  bool is_enabled(std::string_view part) const { return std::ranges::count(disabled_passes, part) == 0; }
};

// Those that start_jit() was given.
const Options& options();

}  // namespace demi::jit
